package dev.tessera.nbody.tree;

import dev.tessera.nbody.model.Blocks;
import dev.tessera.random.CounterRandom;
import java.util.Comparator;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Space as so many boxes of about equal numbers of bodies, cut at quantiles of a sample. Which
 * bodies are sampled goes by their slots, so the cuts move with the flow and few bodies change
 * region. A cut is known by the first region beyond it.
 */
final class Regions {
  /** A sampled body is x, y, z and its slot. */
  static final int SAMPLE_WIDTH = 4;

  /**
   * A cut has an axis, a coordinate, a slot for ties, and the next cut on each side; 0 for none.
   */
  static final int CUT_WIDTH = 5;

  private static final int BELOW = 3;
  private static final int BEYOND = 4;
  private static final int SAMPLES_PER_REGION = 128;

  /** Axes take turns, unless another is longer by this factor. Near ties would swap every step. */
  private static final double CLEARLY = 1.5;

  private Regions() {}

  static boolean isSampled(int slot, int bodies, int regions) {
    return (CounterRandom.mix(slot) >>> 33) * bodies < SAMPLES_PER_REGION * (1L << 31) * regions;
  }

  static double[] cuts(List<double[]> sample, int regions) {
    double[] cuts = new double[CUT_WIDTH * regions];
    cuts[BEYOND] = cut(sample, 0, regions, 0, cuts);
    return cuts;
  }

  /** The cut that follows one on a side. The first of all lies beyond cut 0. */
  static int next(double[] cuts, int cut, boolean beyond) {
    return (int) cuts[CUT_WIDTH * cut + (beyond ? BEYOND : BELOW)];
  }

  static int regionOf(double[] cuts, double[] bodies, int at, double slot) {
    int region = 0;
    for (int cut = next(cuts, 0, true); cut > 0; ) {
      double past = bodies[at + (int) cuts[CUT_WIDTH * cut]] - cuts[CUT_WIDTH * cut + 1];
      boolean beyond = past > 0 || (past == 0 && slot >= cuts[CUT_WIDTH * cut + 2]);
      if (beyond) region = cut;
      cut = next(cuts, cut, beyond);
    }
    return region;
  }

  /**
   * Cuts as near to the middle of the space as whole regions allow. Medians would give every outer
   * region a share of a halo, and walks would have to open them all.
   */
  private static int cut(List<double[]> sample, int from, int to, int turn, double[] cuts) {
    int count = to - from;
    if (count == 1) return 0;
    double[][] sorted =
        IntStream.range(0, 3)
            .mapToObj(axis -> sample.stream().mapToDouble(body -> body[axis]).sorted().toArray())
            .toArray(double[][]::new);
    double[] spreads =
        Stream.of(sorted)
            .mapToDouble(along -> along.length == 0 ? 0 : along[along.length - 1] - along[0])
            .toArray();
    spreads[turn] *= CLEARLY;
    int axis = IntStream.range(0, 3).reduce(turn, (a, b) -> spreads[b] > spreads[a] ? b : a);
    int regionsBelow = spreads[axis] == 0 ? count / 2 : nearestToMiddle(sorted[axis], count);
    sample.sort(
        Comparator.<double[]>comparingDouble(body -> body[axis])
            .thenComparingDouble(body -> body[3]));
    int below = (int) ((long) sample.size() * regionsBelow / count);
    int cut = from + regionsBelow;
    if (below < sample.size()) {
      cuts[CUT_WIDTH * cut] = axis;
      cuts[CUT_WIDTH * cut + 1] = sample.get(below)[axis];
      cuts[CUT_WIDTH * cut + 2] = sample.get(below)[3];
    }
    cuts[CUT_WIDTH * cut + BELOW] = cut(sample.subList(0, below), from, cut, (axis + 1) % 3, cuts);
    cuts[CUT_WIDTH * cut + BEYOND] =
        cut(sample.subList(below, sample.size()), cut, to, (axis + 1) % 3, cuts);
    return cut;
  }

  /** Each side gets a 32nd of the regions or more, which bounds the depth. */
  private static int nearestToMiddle(double[] sorted, int regions) {
    double middle = sorted[0] / 2 + sorted[sorted.length - 1] / 2;
    long below =
        Math.round(
            (double) DoubleStream.of(sorted).filter(x -> x < middle).count()
                * regions
                / sorted.length);
    int least = Blocks.ceilDiv(regions, 32);
    return (int) Math.max(least, Math.min(regions - least, below));
  }
}
