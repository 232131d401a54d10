package dev.tessera.nbody.integration;

import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.RealArrays;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a body carries after a frame's values, all of which starts as 0. A system's own figures are
 * in its first body's record. ensemble.cu has the same layout.
 */
public final class BodyRecords {
  /** The system's bodies. */
  static final int SIZE = Frame.WIDTH;

  /** An index of {@link #OUTCOMES}. */
  static final int OUTCOME = SIZE + 1;

  /** The steps that are done, and the time that is left of one that has begun. */
  static final int STEPS = SIZE + 2;

  static final int REMAINING = SIZE + 3;

  /** The least squared distance so far between two bodies, of which one has mass. */
  static final int CLOSEST = SIZE + 4;

  static final int FIRST_ENERGY = SIZE + 5;
  static final int FIRST_POTENTIAL = SIZE + 6;
  public static final int FIXED_WIDTH = SIZE + 7;

  /** The next substep's length. */
  static final int SUBSTEP = FIXED_WIDTH;

  /** For each axis: what rounding took from the position and the velocity, and seven terms. */
  static final int MEMORY = SUBSTEP + 1;

  static final int MEMORY_PER_AXIS = Radau.TERMS + 1;
  static final int ADAPTIVE_WIDTH = MEMORY + 3 * MEMORY_PER_AXIS;

  static final List<String> OUTCOMES = List.of("intact", "collision", "escape");
  static final int COLLISION = 1;
  static final int ESCAPE = 2;

  private BodyRecords() {}

  /** Where the records of a block's systems start. */
  static int[] systemsOf(double[] records, int width) {
    return IntStream.iterate(
            0, at -> at < records.length, at -> at + width * Math.max(1, (int) records[at + SIZE]))
        .toArray();
  }

  /** A system's bodies as a frame has them. */
  static double[] bodiesOf(double[] records, int at, int width) {
    return RealArrays.reshaped(
        Arrays.copyOfRange(records, at, at + width * (int) records[at + SIZE]), width, Frame.WIDTH);
  }
}
