package dev.tessera.nbody.tree;

import dev.tessera.random.CounterRandom;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Space as so many boxes of about equal numbers of bodies, cut by medians of a sample. Which bodies
 * are sampled goes by their slots, so the cuts move with the flow and few bodies change region.
 */
final class Regions {
  /** A sampled body is x, y, z and its slot. A cut is an axis, a coordinate and a slot. */
  static final int SAMPLE_WIDTH = 4;

  static final int CUT_WIDTH = 3;
  private static final int SAMPLES_PER_REGION = 128;

  /** Axes take turns, unless another is longer by this factor. Near ties would swap every step. */
  private static final double CLEARLY = 1.5;

  private Regions() {}

  static boolean isSampled(int slot, int bodies, int regions) {
    return (CounterRandom.mix(slot) >>> 33) * bodies < ((long) SAMPLES_PER_REGION * regions << 31);
  }

  /** The cut ahead of each region but the first. */
  static double[] cuts(List<double[]> sample, int regions) {
    double[] cuts = new double[CUT_WIDTH * regions];
    cut(sample, 0, regions, 0, cuts);
    return cuts;
  }

  static int regionOf(double[] cuts, double[] bodies, int at, double slot) {
    int from = 0;
    for (int to = cuts.length / CUT_WIDTH; to - from > 1; ) {
      int middle = (from + to) >>> 1;
      double beyond = bodies[at + (int) cuts[CUT_WIDTH * middle]] - cuts[CUT_WIDTH * middle + 1];
      if (beyond < 0 || (beyond == 0 && slot < cuts[CUT_WIDTH * middle + 2])) {
        to = middle;
      } else {
        from = middle;
      }
    }
    return from;
  }

  private static void cut(List<double[]> sample, int from, int to, int turn, double[] cuts) {
    if (to - from == 1 || sample.isEmpty()) return;
    double[] spreads = IntStream.range(0, 3).mapToDouble(axis -> spread(sample, axis)).toArray();
    spreads[turn] *= CLEARLY;
    int axis = IntStream.range(0, 3).reduce(turn, (a, b) -> spreads[b] > spreads[a] ? b : a);
    sample.sort(
        Comparator.<double[]>comparingDouble(body -> body[axis])
            .thenComparingDouble(body -> body[3]));
    int middle = (from + to) >>> 1;
    int below = (int) ((long) sample.size() * (middle - from) / (to - from));
    cuts[CUT_WIDTH * middle] = axis;
    cuts[CUT_WIDTH * middle + 1] = sample.get(below)[axis];
    cuts[CUT_WIDTH * middle + 2] = sample.get(below)[3];
    cut(sample.subList(0, below), from, middle, (axis + 1) % 3, cuts);
    cut(sample.subList(below, sample.size()), middle, to, (axis + 1) % 3, cuts);
  }

  /** Without the outliers. */
  private static double spread(List<double[]> sample, int axis) {
    double[] sorted = sample.stream().mapToDouble(body -> body[axis]).sorted().toArray();
    return sorted[sorted.length - 1 - sorted.length / 8] - sorted[sorted.length / 8];
  }
}
