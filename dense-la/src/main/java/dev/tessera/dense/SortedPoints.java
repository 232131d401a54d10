package dev.tessera.dense;

import dev.tessera.dense.kernel.KernelSpace;
import dev.tessera.dense.space.Boxes;
import dev.tessera.dense.space.SpatialOrder;
import dev.tessera.error.BadInputException;
import dev.tessera.settings.Setting;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Points in an order in which each tile's lie close together.
 *
 * @param matrix FP64; it is loaded from the driver whenever it is needed
 * @param order for each of its rows, the point as it was given
 * @param boxes those that were known, and then these points'
 */
@SuppressWarnings("ArrayRecordComponent")
record SortedPoints(Matrix matrix, int[] order, Boxes boxes) {
  /** They pass through the driver, and their order travels with each program. */
  static final int MOST = 1 << 21;

  static double[][] collect(Matrix points) {
    if (points.rows() > MOST) {
      throw new BadInputException(
          "Compressed tiles, and a search for parameters, take up to %d points or sites at once, not %d."
              .formatted(MOST, points.rows()));
    }
    return Outputs.toArray(points);
  }

  /**
   * Sorts points for the tile size of some sources.
   *
   * @param known the order, if it was found before
   */
  static SortedPoints of(
      Sources sources, double[][] points, KernelSpace space, Boxes before, int @Nullable [] known) {
    int side = sources.engine().settings().get(Setting.TILE).orElseThrow();
    double[][] places = space.placesOf(points);
    int[] order = known == null ? SpatialOrder.of(places, side) : known;
    try (Matrix matrix =
        sources.of(IntStream.of(order).mapToObj(at -> points[at]).toArray(double[][]::new))) {
      return new SortedPoints(matrix.anonymous(), order, before.followedBy(places, order, side));
    }
  }

  /** A matrix with a row for each point, in this order. */
  Matrix sorted(Matrix given) {
    return Choosing.take(given.anonymous(), IntStream.of(order).asLongStream().toArray());
  }

  double[] sorted(double[] given) {
    return IntStream.of(order).mapToDouble(at -> given[at]).toArray();
  }

  Matrix asGiven(Matrix sorted) {
    long[] places = new long[order.length];
    for (int at = 0; at < order.length; at++) places[order[at]] = at;
    return Choosing.take(sorted.anonymous(), places);
  }
}
