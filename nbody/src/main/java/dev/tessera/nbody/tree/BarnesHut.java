package dev.tessera.nbody.tree;

import dev.tessera.cuda.CudaText;
import dev.tessera.graph.CudaKernel;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.nbody.gravity.Attraction;
import dev.tessera.nbody.gravity.ForceLaw;
import dev.tessera.nbody.gravity.MovingBodies;
import dev.tessera.nbody.model.Blocks;

/**
 * Forces by a tree.
 *
 * @param tolerance the relative error that 99% of the bodies' forces keep
 * @param gpus whether walks may run on GPUs
 */
public record BarnesHut(double tolerance, boolean gpus) implements Attraction {
  public static final CudaKernel CUDA =
      new CudaKernel(CudaText.of(BarnesHut.class, "tree.cu"), "walk");

  /** In a smaller region, joining the others' trees would take much of the time. */
  private static final int SMALLEST_TILE = 1 << 14;

  private static final int MOST_REGIONS = 1000;

  /** The mean bodies in a region. Each region reads all the others, so they are few. */
  public static int defaultTile(int bodies) {
    int regions = (int) Math.min(MOST_REGIONS, Math.sqrt(bodies) / 20);
    return Blocks.ceilDiv(bodies, Math.max(1, Math.min(regions, bodies / SMALLEST_TILE)));
  }

  /** Roughly, as a Plummer sphere has it, with a cell counted as two bodies. */
  public double interactionsPerBody(int massive) {
    return Math.min(massive, 1500 * Math.pow(1e-2 / tolerance, 0.4));
  }

  @Override
  public MovingBodies of(TaskGraph graph, Blocks blocks, ForceLaw field, Handle[] states) {
    return new TreeSystem(graph, blocks, field, states, this);
  }
}
