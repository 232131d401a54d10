package dev.tessera.dense;

import dev.tessera.dense.error.NotPositiveDefiniteException;
import dev.tessera.error.NumericalException;
import dev.tessera.spark.Engine;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The cached factor L of a Gaussian process's covariances and noise. It may have the points in an
 * order of its own. Its results have no ids.
 */
sealed interface ProcessFactor extends AutoCloseable permits DenseFactor, CompressedFactor {
  /** How many roundings of a point's variance may be left in a pivot that should be zero. */
  double ROUNDINGS = 8;

  /** An action. The points are in FP64. */
  static ProcessFactor of(
      Engine engine, Matrix points, Kernel kernel, Nugget noise, @Nullable Double tolerance) {
    return tolerance == null
        ? DenseFactor.of(engine, points, kernel, noise)
        : CompressedFactor.of(engine, points, kernel, noise, tolerance);
  }

  /** inverse(L) B, in L's order. */
  Matrix whiten(Matrix b);

  /** inverse(L') W, in the points' order. */
  Matrix weights(Matrix whitened);

  /** L's diagonal, as a column in L's order. */
  Matrix pivots();

  /** The diagonal of inverse(L L'), as a column. */
  Matrix inverseDiagonal();

  /** The mean of each whitened column at some sites, and then the variance. */
  Matrix predict(Matrix sites, Matrix whitened);

  /**
   * An action: a root of the sites' conditional covariance, times a matrix with a row for each. It
   * is cached.
   */
  Matrix correlate(Matrix sites, Matrix normals);

  @Override
  void close();

  /** The covariances of some sites, given the points. */
  default Matrix conditional(Sources sources, Matrix points, Matrix sites, Kernel kernel) {
    Matrix whitened = whiten(sources.kernel(points, sites, kernel)).anonymous();
    return Algebra.subtract(
        sources.kernel(sites, sites, kernel).anonymous(), Algebra.multiply(whitened.t(), whitened));
  }

  /**
   * Near sites have a conditional covariance that is singular, and errors leave it indefinite. So a
   * draw tries a jitter, then a hundred times more, and so on.
   */
  static Matrix withJitter(Engine engine, double first, double last, DoubleFunction<Matrix> draw) {
    for (double jitter = first; ; jitter *= 100) {
      try {
        Matrix draws = draw.apply(jitter);
        if (jitter > first) {
          engine
              .history()
              .note(
                  "The sites' covariance was not positive definite, so the draws have independent errors of variance %.2g."
                      .formatted(jitter));
        }
        return draws;
      } catch (NotPositiveDefiniteException e) {
        if (jitter > 0 && jitter * 100 <= last) continue;
        throw new NumericalException(
            "The sites' conditional covariance is not positive definite, even with %.2g on its diagonal. Add noise, or use FP64 and a smaller tolerance."
                .formatted(jitter));
      }
    }
  }
}
