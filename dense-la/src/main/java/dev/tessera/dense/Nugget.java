package dev.tessera.dense;

import dev.tessera.error.BadInputException;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** The variance of the values' errors: one number, or a column with each point's own. */
record Nugget(double variance, @Nullable Matrix column) {
  static Nugget of(ProcessOptions options) {
    return new Nugget(options.noise == null ? 0 : options.noise, options.noiseOfEach);
  }

  Matrix addTo(Matrix covariance) {
    return column == null
        ? Algebra.addDiagonal(covariance, variance)
        : Algebra.addDiagonal(covariance, column);
  }

  /** Checked. */
  double[] of(Matrix points) {
    if (column != null) {
      Algebra.meet(
          points.rowAxis(),
          column.rowAxis(),
          column.cols() == 1,
          () ->
              "add %s to the diagonal: that takes one column of %d"
                  .formatted(column.shape(), points.rows()));
    }
    double[] each =
        column == null
            ? DoubleStream.generate(() -> variance).limit(points.rows()).toArray()
            : Outputs.column(column);
    for (int row = 0; row < each.length; row++) {
      if (!(each[row] >= 0 && Double.isFinite(each[row]))) {
        throw new BadInputException(
            "The noise is a variance, so it cannot be %s, as it is at point %s."
                .formatted(each[row], points.rowName(row)));
      }
    }
    return each;
  }
}
