package dev.tessera.nbody.gravity;

import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Program;
import dev.tessera.nbody.model.Blocks;
import dev.tessera.nbody.model.FrameLoop;
import dev.tessera.nbody.model.Motion;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * Steps of a fixed length, and the default blocks of all-pairs gravity.
 *
 * @param fused whether whole steps run inside one task, as {@link #fuses} allows
 */
public record GravityLoop(
    Blocks blocks, ForceLaw field, Attraction attraction, Splitting splitting, boolean fused)
    implements Motion, Serializable {
  /** Across ranks, each force evaluation adds a few stages to the lineage. */
  private static final int KICKS_PER_PROGRAM = 256;

  /** Below this size a block's tasks cost more to plan than to run. */
  public static final int SMALLEST_TILE = 256;

  private static final int SMALLEST_MASSLESS_TILE = 1024;

  /** Below this size a pair of blocks does not fill a large card. */
  private static final int SMALLEST_GPU_TILE = 1 << 15;

  /** Each block has a part from every other, so bounding their number keeps memory linear. */
  private static final int MOST_BLOCKS = 64;

  private static final int MOST_GPU_BLOCKS = 16;
  private static final int MOST_MASSLESS_BLOCKS = 1024;

  /** Leapfrog steps of so many bodies with default blocks, for a simulator that needs no data. */
  public static Program ofSize(int bodies, long steps, ElementType precision, boolean gpus) {
    Blocks blocks = blocks(bodies, defaultTile(bodies, gpus), 0, gpus);
    ForceLaw field = new ForceLaw(precision, 1, 0, 1, 1);
    Splitting leapfrog = new Splitting(1, List.of(1.0));
    return new GravityLoop(blocks, field, Attraction.ALL_PAIRS, leapfrog, !gpus && fuses(blocks))
        .advance(0, List.of(steps))
        .asProgram(blocks);
  }

  /** Depends neither on the cluster's size nor on the massless bodies, since the bits follow it. */
  public static int defaultTile(int massive, boolean gpus) {
    int count =
        gpus ? MOST_GPU_BLOCKS : (int) Math.min(MOST_BLOCKS, Math.ceil(Math.sqrt(massive) / 12));
    int evenly = Math.min(count, Blocks.ceilDiv(massive, gpus ? SMALLEST_GPU_TILE : SMALLEST_TILE));
    int tile = Blocks.ceilDiv(Math.max(1, massive), Math.max(1, evenly));
    return Blocks.ceilDiv(tile, ForceLoops.GROUP) * ForceLoops.GROUP;
  }

  public static Blocks blocks(int massive, int tile, int massless, boolean gpus) {
    int count = massive <= SMALLEST_TILE && !gpus ? MOST_MASSLESS_BLOCKS : MOST_BLOCKS;
    int least = gpus ? SMALLEST_GPU_TILE : SMALLEST_MASSLESS_TILE;
    return new Blocks(massive, tile, massless, Math.max(least, Blocks.ceilDiv(massless, count)));
  }

  /** Whether the massive bodies are few enough for {@link FewBodySteps}. */
  public static boolean fuses(Blocks blocks) {
    return blocks.activeBlocks() == 1 && blocks.active() <= SMALLEST_TILE;
  }

  @Override
  public FrameLoop advance(long from, List<Long> stops) {
    return (graph, start) -> {
      Handle[] states = start.get(0);
      if (fused) {
        return FrameLoop.atStops(
            graph,
            states,
            from,
            stops,
            new FewBodySteps(blocks, field, splitting).on(graph, states));
      }
      MovingBodies bodies = attraction.of(graph, blocks, field, states);
      List<Handle[]> frames = new ArrayList<>();
      long step = from;
      for (long stop : stops) {
        while (step < stop) step(bodies, ++step);
        frames.add(bodies.frame());
      }
      bodies.discard();
      return frames;
    };
  }

  @Override
  public long stepsPerProgram(int ranks) {
    return fused || ranks == 1 ? Long.MAX_VALUE : KICKS_PER_PROGRAM / splitting.kicks();
  }

  private void step(MovingBodies bodies, long step) {
    for (int stage = 0; stage < splitting.kicks(); stage++) {
      bodies.drift(splitting.drift(stage), step);
      bodies.kick(splitting.kick(stage));
    }
    bodies.drift(splitting.drift(splitting.kicks()), step);
  }
}
