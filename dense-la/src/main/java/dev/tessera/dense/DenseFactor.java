package dev.tessera.dense;

import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.algorithm.Operation;
import dev.tessera.dense.algorithm.Posterior;
import dev.tessera.dense.error.NotPositiveDefiniteException;
import dev.tessera.dense.frame.AxisLabels;
import dev.tessera.dense.kernel.Fold;
import dev.tessera.spark.Engine;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** A Gaussian process's factor in dense tiles, with the points in their own order. */
record DenseFactor(Cholesky cholesky, Matrix points, Kernel kernel) implements ProcessFactor {
  /** The first jitter of a draw, in roundings of the largest variance. */
  private static final double FIRST_JITTER = 100;

  static DenseFactor of(Engine engine, Matrix points, Kernel kernel, Nugget noise) {
    Matrix covariance = noise.addTo(new Sources(engine).kernel(points, points, kernel));
    double[] nuggets = noise.of(points);
    DenseFactor factor = new DenseFactor(Cholesky.of(covariance, 0), points, kernel);
    try {
      factor.requireRealPivots(nuggets);
      return factor;
    } catch (RuntimeException e) {
      factor.close();
      throw e;
    }
  }

  /**
   * Streams sites past the points, and past L if it follows the columns. It stores no covariances,
   * unless they are precomputed.
   */
  static Matrix stream(Kernel kernel, Matrix points, Matrix sites, Matrix... fitted) {
    Matrix columns = fitted[0];
    Engine engine = columns.engine();
    if (kernel.isPrecomputed()) return fromStored(kernel, points, sites, fitted);
    Matrix[] operands =
        Stream.concat(Stream.of(points, sites), Stream.of(fitted)).toArray(Matrix[]::new);
    return Derivation.into(
            "predict", engine, columns.layout().tile(), columns.layout().type(), operands)
        .spreadFor((double) points.rows() * sites.rows())
        .matrix(
            new Posterior(kernel.between(points, sites), Derivation.workersPerRank(engine)),
            AxisLabels.free(sites.rows()),
            AxisLabels.free(columns.cols() + fitted.length - 1),
            Structure.GENERAL);
  }

  @Override
  public Matrix whiten(Matrix b) {
    return Algebra.solveTriangular(lower(), Reshaping.like(lower(), b.anonymous()));
  }

  @Override
  public Matrix weights(Matrix whitened) {
    return Algebra.solveTriangular(lower().t(), whitened);
  }

  @Override
  public Matrix pivots() {
    return Statistics.diagonal(lower());
  }

  @Override
  public Matrix inverseDiagonal() {
    Matrix inverse =
        Derivation.of("invert", lower())
            .matrix(
                Operation.triangularInverse(),
                lower().rowAxis(),
                lower().colAxis(),
                Structure.LOWER);
    return Statistics.ofColumns(inverse, Fold.SQUARES).t();
  }

  @Override
  public Matrix predict(Matrix sites, Matrix whitened) {
    return stream(kernel, points, sites, whitened, lower());
  }

  @Override
  public Matrix correlate(Matrix sites, Matrix normals) {
    Sources sources = Sources.like(lower());
    double largest = Math.max(largestVariance(sites), Float.MIN_NORMAL);
    try (Matrix covariance = conditional(sources, points, sites, kernel).cache()) {
      return ProcessFactor.withJitter(
          covariance.engine(),
          FIRST_JITTER * lower().epsilon() * largest,
          Math.pow(lower().epsilon(), 0.4) * largest,
          jitter ->
              Algebra.multiply(
                      Algebra.factor(Algebra.addDiagonal(covariance, jitter)),
                      Reshaping.like(covariance, normals))
                  .cache());
    }
  }

  @Override
  public void close() {
    cholesky.close();
  }

  Matrix lower() {
    return cholesky.lower().matrix().anonymous();
  }

  private static Matrix fromStored(Kernel kernel, Matrix points, Matrix sites, Matrix... fitted) {
    Sources sources = Sources.like(fitted[0]);
    Matrix between = sources.kernel(points, sites, kernel).anonymous();
    if (fitted.length == 1) return Algebra.multiply(between.t(), fitted[0].anonymous());
    Matrix whitened = Algebra.solveTriangular(fitted[1], between);
    Matrix left =
        Algebra.subtract(
            sources.variances(sites, kernel).anonymous().t(),
            Statistics.ofColumns(whitened, Fold.SQUARES));
    Matrix means = Algebra.multiply(fitted[0].anonymous().t(), whitened);
    return Choosing.stack(List.of(means, Algebra.notNegative(left))).t();
  }

  private double largestVariance(Matrix at) {
    return Statistics.ofAll(Sources.like(lower()).variances(at, kernel), Fold.MAX_ABS);
  }

  /**
   * Rounding may leave a repeated point a pivot above zero, and every answer then rests on that.
   */
  private void requireRealPivots(double[] noise) {
    double lost = ROUNDINGS * lower().epsilon();
    double ample = lost * kernel.node().largestVariance();
    if (DoubleStream.of(noise).allMatch(each -> each > ample)) return;
    double[] roots = Outputs.column(pivots());
    double[] deviations = Outputs.toArray(Statistics.ofColumns(lower().t(), Fold.NORM))[0];
    for (int row = 0; row < noise.length; row++) {
      double rounding = lost * deviations[row] * deviations[row];
      if (noise[row] <= rounding && roots[row] * roots[row] <= rounding * Math.sqrt(row + 1)) {
        throw points.withRowId(new NotPositiveDefiniteException(row + 1));
      }
    }
  }
}
