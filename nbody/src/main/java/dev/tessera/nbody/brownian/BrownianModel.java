package dev.tessera.nbody.brownian;

import static dev.tessera.nbody.model.Frame.WIDTH;

import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.algorithm.Tiles;
import dev.tessera.dense.kernel.BlasKernels;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.nbody.model.Blocks;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.FrameLoop;
import dev.tessera.nbody.model.Model;
import dev.tessera.nbody.model.Motion;
import dev.tessera.runtime.GpuInfo;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Ermak-McCammon steps. The RPY tensor has no divergence, so they need no further drift.
 *
 * @param layout the mobility's, with three rows for each bead
 */
public record BrownianModel(
    Layout layout,
    BlasKernels kernels,
    MobilityTiles mobility,
    NoiseSource noise,
    BeadKernels beadKernels)
    implements Model, Motion, Serializable {
  /** Tiles are odd multiples of 96 rows, as dense-la finds best. */
  private static final int BEADS_PER_UNIT = 32;

  private static final int GPU_BEADS_PER_UNIT = 128;

  /** The beads in a block. It does not depend on the cluster, since the bits follow it. */
  public static int defaultTile(int beads) {
    return BEADS_PER_UNIT * (Math.max(3, Math.min(21, beads / 12 / BEADS_PER_UNIT)) | 1);
  }

  /** As {@link #defaultTile} where GPUs do the work, with rows that are a multiple of theirs. */
  public static int gpuTile(int beads, ElementType type, GpuInfo card) {
    return GPU_BEADS_PER_UNIT
        * Math.max(1, Layout.gpuTile(3L * beads, type, 1, card) / 3 / GPU_BEADS_PER_UNIT);
  }

  /** The beads at these bodies' positions, before their first step. */
  public static Frame start(Frame bodies) {
    double[] beads = new double[bodies.values().length];
    for (int at = 0; at < beads.length; at += WIDTH) {
      System.arraycopy(bodies.values(), at, beads, at, 3);
      System.arraycopy(bodies.values(), at, beads, at + BeadKernels.ORIGIN, 3);
    }
    return new Frame(0, beads);
  }

  @Override
  public Blocks blocks() {
    return new Blocks((int) (layout.rows() / 3), layout.tile() / 3, 0, 1);
  }

  @Override
  public Motion motion() {
    return this;
  }

  @Override
  public FrameLoop advance(long first, List<Long> stops) {
    return (graph, start) -> {
      Handle[] beads = start.get(0);
      Handle table = mobility.table(graph);
      Tiles matrix = Tiles.create(graph, layout);
      return FrameLoop.atStops(
          graph,
          beads,
          first,
          stops,
          (from, to) -> {
            for (long step = from + 1; step <= to; step++) {
              mobility.build(graph, table, beads, matrix);
              step(graph, beads, matrix, step);
            }
          });
    };
  }

  @Override
  public long stepsPerProgram(int ranks) {
    return ranks == 1 ? 10_000 : noise.fixman() ? 2 : 16;
  }

  @Override
  public List<String> quantities() {
    return List.of("meanSquaredDisplacement", "diffusion", "longTimeDiffusion");
  }

  @Override
  public List<double[]> measure(
      List<Frame> frames, Function<FrameLoop, Map<Long, ByteBuffer>> onFrames) {
    return frames.stream().map(this::quantitiesOf).toList();
  }

  private void step(TaskGraph graph, Handle[] beads, Tiles matrix, long step) {
    Vectors vectors = Vectors.beside(graph, kernels, layout);
    Tiles pushed = vectors.create();
    if (!beadKernels.forces().isZero()) {
      Tiles forces = pushed;
      for (int i = 0; i < beads.length; i++) {
        graph.submit(beadKernels.force(beads, i, Vectors.block(forces, i)));
      }
      pushed = vectors.times(matrix, forces);
      forces.discard();
    }
    Tiles jostled = beadKernels.kT() > 0 ? noise.draw(vectors, matrix, step) : vectors.create();
    for (int i = 0; i < beads.length; i++) {
      graph.submit(
          beadKernels.move(
              beads[i],
              Vectors.block(pushed, i),
              Vectors.block(jostled, i),
              step,
              blocks().first(i)));
    }
    pushed.discard();
    jostled.discard();
  }

  private double[] quantitiesOf(Frame frame) {
    double displaced = 0;
    double stepped = 0;
    for (int i = 0; i < frame.bodies(); i++) {
      for (int axis = 0; axis < 3; axis++) {
        displaced += Math.pow(frame.get(i, axis) - frame.get(i, BeadKernels.ORIGIN + axis), 2);
      }
      stepped += frame.get(i, BeadKernels.SQUARED_STEPS);
    }
    double perTime = frame.step() == 0 ? 0 : 1 / (6 * beadKernels.dt() * (double) frame.step());
    displaced /= frame.bodies();
    return new double[] {displaced, stepped / frame.bodies() * perTime, displaced * perTime};
  }
}
