package dev.tessera.nbody.model;

import dev.tessera.random.CounterRandom;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Finds two bodies at one point, by sorting hashes of the positions. */
public final class Coincidence {
  private static final int ROW_BITS = 23;
  private static final long ROW_MASK = (1 << ROW_BITS) - 1;

  /** The most bodies in a frame that is searched. */
  public static final int MOST = 1 << ROW_BITS;

  private Coincidence() {}

  /**
   * The rows of two bodies at one point, of which at least one acts on others; empty if there are
   * none.
   *
   * @param seen a coordinate as the kernels will see it
   */
  public static List<Integer> find(Frame frame, DoubleUnaryOperator seen, IntPredicate acts) {
    long[] keys = new long[frame.bodies()];
    Arrays.setAll(keys, row -> (hash(frame, row, seen) << ROW_BITS) | row);
    Arrays.sort(keys);
    for (int start = 0, end = 0; start < keys.length; start = end) {
      while (end < keys.length && keys[end] >> ROW_BITS == keys[start] >> ROW_BITS) end++;
      if (end - start == 1) continue;
      int[] rows =
          Arrays.stream(keys, start, end).mapToInt(key -> (int) (key & ROW_MASK)).toArray();
      for (int source : IntStream.of(rows).filter(acts).toArray()) {
        for (int row : rows) {
          if (row != source && Arrays.equals(point(frame, row, seen), point(frame, source, seen))) {
            return List.of(Math.min(row, source), Math.max(row, source));
          }
        }
      }
    }
    return List.of();
  }

  /** Adding zero turns -0 into 0. */
  private static double[] point(Frame frame, int row, DoubleUnaryOperator seen) {
    double[] point = new double[3];
    Arrays.setAll(point, axis -> seen.applyAsDouble(frame.get(row, axis)) + 0.0);
    return point;
  }

  /** One that bodies at one point share. */
  public static long hash(Frame frame, int row, DoubleUnaryOperator seen) {
    return hash(point(frame, row, seen));
  }

  /** A hash of every bit of the values. */
  public static long hash(double[] values) {
    long hash = values.length;
    for (double value : values) hash = CounterRandom.mix(hash + Double.doubleToLongBits(value));
    return hash;
  }
}
