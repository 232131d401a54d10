package dev.tessera.dense.space;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Groups of points for Vecchia's likelihood, each with the nearest of the points before it. Coarse
 * random levels come first, so that long distances count too.
 */
public final class Neighbourhoods {
  /** How many times as many points a level has as all before it. */
  private static final int GROWTH = 3;

  /** Neighbours are chosen among so many of the nearest earlier groups. */
  private static final int CANDIDATES = 16;

  private Neighbourhoods() {}

  /**
   * The points of all neighbourhoods, end to end. Each has this size, but for the last. The first
   * is all its own, and every other one starts with half its size of neighbours.
   *
   * @param every 1 for all, and more for a sample of them
   */
  public static int[] of(double[][] places, int size, int every) {
    int count = places.length;
    if (count <= size) return IntStream.range(0, count).toArray();
    int group = size / 2;
    int[] order = inLevels(places, size);
    IntStream.Builder all = IntStream.builder();
    List<Box> boxes = new ArrayList<>();
    for (int from = 0; from < count; from += group) {
      int to = Math.min(from + group, count);
      Box box = Box.around(places, order, from, to);
      boolean isTaken = from < size || boxes.size() % every == 0;
      if (isTaken && from >= size) {
        double[][] own =
            Arrays.stream(order, from, to).mapToObj(at -> places[at]).toArray(double[][]::new);
        int[] candidates =
            nearest(IntStream.range(0, boxes.size()), at -> apart(boxes.get(at), box), CANDIDATES)
                .flatMap(at -> Arrays.stream(order, at * group, (at + 1) * group))
                .toArray();
        nearest(IntStream.of(candidates), point -> apart(places[point], own), group).forEach(all);
      }
      if (isTaken) Arrays.stream(order, from, to).forEach(all);
      boxes.add(box);
    }
    return all.build().toArray();
  }

  private static int[] inLevels(double[][] places, int size) {
    List<Integer> shuffled = IntStream.range(0, places.length).boxed().collect(Collectors.toList());
    Collections.shuffle(shuffled, new Random(1));
    int[] order = shuffled.stream().mapToInt(Integer::intValue).toArray();
    for (long from = 0, to = size; from < order.length; from = to, to *= GROWTH + 1) {
      // A last level that is thinner than those before it would make wide groups.
      if (2 * to > order.length && from > 0) to = order.length;
      SpatialOrder.split(places, order, (int) from, (int) to, size / 2);
    }
    return order;
  }

  private static IntStream nearest(IntStream among, IntToDoubleFunction distance, int count) {
    return among
        .mapToLong(
            at ->
                (long) Float.floatToIntBits((float) distance.applyAsDouble(at)) << Integer.SIZE
                    | at)
        .sorted()
        .limit(count)
        .mapToInt(key -> (int) key);
  }

  /** In many dimensions all boxes touch, so their centres settle ties. */
  private static double apart(Box a, Box b) {
    double centres = Math.sqrt(SpatialOrder.squaredDistance(a.centre(), b.centre()));
    return a.distance(b, 0, a.low().length) + centres / 1000;
  }

  private static double apart(double[] place, double[][] others) {
    double least = Double.POSITIVE_INFINITY;
    for (double[] other : others) {
      least = Math.min(least, SpatialOrder.squaredDistance(place, other));
    }
    return least;
  }
}
