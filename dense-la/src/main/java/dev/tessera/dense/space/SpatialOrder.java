package dev.tessera.dense.space;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Orders points so that each block of so many lies close together. */
public final class SpatialOrder {
  /** How many points at the start of a block are spread over it. */
  private static final int SPREAD = 48;

  private SpatialOrder() {}

  /** For each position, its point. A block starts with points that lie as far apart as they can. */
  public static int[] of(double[][] places, int block) {
    int[] order = IntStream.range(0, places.length).toArray();
    split(places, order, 0, order.length, block);
    for (int from = 0; from < order.length && Boxes.canBeFar(places[0].length); from += block) {
      spread(places, order, from, Math.min(from + block, order.length));
    }
    return order;
  }

  /** A k-d tree, whose cuts fall between blocks. */
  static void split(double[][] places, int[] order, int from, int to, int block) {
    int blocks = (to - from + block - 1) / block;
    if (blocks < 2) return;
    Box box = Box.around(places, order, from, to);
    int axis = box.widestAxis();
    double width = Math.max(box.high()[axis] - box.low()[axis], Double.MIN_NORMAL);
    long[] keys = new long[to - from];
    for (int at = from; at < to; at++) {
      double share = (places[order[at]][axis] - box.low()[axis]) / width;
      keys[at - from] = (long) (share * Integer.MAX_VALUE) << Integer.SIZE | order[at];
    }
    Arrays.sort(keys);
    for (int at = from; at < to; at++) order[at] = (int) keys[at - from];
    int middle = from + blocks / 2 * block;
    split(places, order, from, middle, block);
    split(places, order, middle, to, block);
  }

  private static void spread(double[][] places, int[] order, int from, int to) {
    double[] nearest = new double[to - from];
    Arrays.fill(nearest, Double.POSITIVE_INFINITY);
    double[] latest = Box.around(places, order, from, to).centre();
    for (int next = from; next < Math.min(to, from + SPREAD); next++) {
      int farthest = next;
      for (int at = next; at < to; at++) {
        nearest[at - from] =
            Math.min(nearest[at - from], squaredDistance(places[order[at]], latest));
        if (nearest[at - from] > nearest[farthest - from]) farthest = at;
      }
      int chosen = order[farthest];
      order[farthest] = order[next];
      order[next] = chosen;
      nearest[farthest - from] = nearest[next - from];
      latest = places[chosen];
    }
  }

  static double squaredDistance(double[] a, double[] b) {
    double sum = 0;
    for (int axis = 0; axis < a.length; axis++) sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
    return sum;
  }
}
