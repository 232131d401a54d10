package dev.tessera.nbody.integration;

import static dev.tessera.nbody.integration.BodyRecords.ADAPTIVE_WIDTH;

import dev.tessera.graph.Access;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Task;
import dev.tessera.nbody.gravity.ForceLaw;
import dev.tessera.nbody.gravity.Splitting;
import dev.tessera.nbody.model.Blocks;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.FrameLoop;
import dev.tessera.nbody.model.Motion;
import dev.tessera.nbody.model.StepFailure;
import java.io.Serializable;
import java.nio.DoubleBuffer;
import java.util.List;
import java.util.stream.Stream;

/**
 * Adaptive steps of one system.
 *
 * @param fused whether substeps run inside one task, as {@link #fuses} allows
 */
public record AdaptiveLoop(Blocks blocks, ForceLaw field, double dt, boolean fused)
    implements Motion, Serializable {
  /** With more pairs, a sweep's tasks cost less than the slower loops of a single one. */
  private static final int MOST_FUSED_PAIRS = 1 << 15;

  /** Each sweep reads a value, which the lineage keeps. */
  private static final int STEPS_PER_PROGRAM = 64;

  public static boolean fuses(Blocks blocks) {
    return blocks.activeBlocks() <= 1
        && (long) blocks.active() * blocks.bodies() <= MOST_FUSED_PAIRS;
  }

  @Override
  public FrameLoop advance(long from, List<Long> stops) {
    return (graph, start) -> {
      Handle[] states = start.get(0);
      FrameLoop.Steps steps =
          fused
              ? (first, last) ->
                  Rounds.untilDone(
                      graph, new Handle[] {states[0]}, (only, more) -> orbit(states, more, last))
              : (first, last) -> new BlockSweeps(graph, this, states).take(first, last);
      return FrameLoop.atStops(graph, states, from, stops, steps);
    };
  }

  @Override
  public long stepsPerProgram(int ranks) {
    return fused ? Long.MAX_VALUE : STEPS_PER_PROGRAM;
  }

  @Override
  public boolean hasFixedWork() {
    return false;
  }

  @Override
  public int width() {
    return ADAPTIVE_WIDTH;
  }

  private Task orbit(Handle[] states, Handle more, long target) {
    return Codelet.named("adaptive orbit")
        .cpu(call -> orbit(call, target))
        .on(
            Stream.concat(Stream.of(states).map(Handle::readWrite), Stream.of(more.write()))
                .toArray(Access[]::new));
  }

  private void orbit(CpuCall call, long target) {
    DoubleBuffer all = DoubleBuffer.allocate(ADAPTIVE_WIDTH * blocks.bodies());
    for (int block = 0; block < blocks.count(); block++) all.put(call.doubles(block));
    double[] records = all.array();
    records[BodyRecords.SIZE] = blocks.bodies();
    SystemPhysics physics =
        new SystemPhysics(
            field.g(),
            field.softening(),
            new Splitting(dt, List.of()),
            0,
            Double.POSITIVE_INFINITY);
    if (SystemRunner.advance(physics, records, target, false)) call.doubles(blocks.count()).put(1);
    if (records[BodyRecords.OUTCOME] != 0) throw collision(records);
    for (int block = 0; block < blocks.count(); block++) {
      call.doubles(block).put(records, ADAPTIVE_WIDTH * blocks.first(block), call.length(block));
    }
  }

  private StepFailure collision(double[] records) {
    double[] bodies = BodyRecords.bodiesOf(records, 0, ADAPTIVE_WIDTH);
    double nearest = SystemWatch.nearest(bodies);
    long step = (long) records[BodyRecords.STEPS] + 1;
    for (int i = 0; i < blocks.active(); i++) {
      for (int j = i + 1; j < blocks.bodies(); j++) {
        if (SystemWatch.apart(bodies, Frame.WIDTH * i, Frame.WIDTH * j) == nearest) {
          return new StepFailure(Substeps.STALLED, step, i, j);
        }
      }
    }
    return StepFailure.notFinite(step, 0, -1, ForceLaw.CURE);
  }
}
