package dev.tessera.dense;

import dev.tessera.dense.frame.AxisLabels;
import dev.tessera.dense.kernel.Fold;
import dev.tessera.dense.kernel.Seeded;
import dev.tessera.random.CounterRandom;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a Gaussian process says of sites, once it has seen its values. The mean's coefficients are
 * uncertain too: where the points carry the basis X to a site badly, by a misfit R, that adds R G
 * R' to the covariance, where G is the coefficients'.
 */
final class Conditioning implements AutoCloseable {
  final Matrix points;
  final Kernel kernel;
  final Trend trend;
  final ProcessFactor factor;

  /** The trend's columns, times inverse(L). */
  private final Matrix whitened;

  private @Nullable Likelihood likelihood;

  /** An action. It takes over the factor. */
  Conditioning(Matrix points, Kernel kernel, Trend trend, ProcessFactor factor) {
    this.points = points;
    this.kernel = kernel;
    this.trend = trend;
    this.factor = factor;
    whitened = factor.whiten(trend.columns).anonymous();
    try {
      whitened.cache();
      if (trend.terms() > 0) likelihood();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  synchronized Likelihood likelihood() {
    if (likelihood == null) {
      likelihood = Likelihood.of("log-likelihood", whitened, factor.pivots(), trend.terms());
    }
    return likelihood;
  }

  /** Sites are FP64, and end with their covariates. */
  Matrix predict(Matrix sites) {
    Matrix raw = factor.predict(coordinatesOf(sites), whitened);
    if (trend.terms() > 0) {
      Matrix variance = columnsOf(raw, raw.cols() - 1, raw.cols());
      raw =
          beside(means(sites, raw), Algebra.add(variance, squaresOfRows(uncertainty(sites, raw))));
    }
    return named(raw, sites.rowAxis(), "mean", "variance");
  }

  Matrix predictMean(Matrix sites) {
    return named(means(sites, rawMeans(sites)), sites.rowAxis(), "mean");
  }

  Matrix covariance(Matrix sites) {
    Matrix covariance =
        factor.conditional(Sources.like(whitened), points, coordinatesOf(sites), kernel);
    if (trend.terms() > 0) {
      Matrix root = uncertainty(sites, rawMeans(sites));
      covariance = Algebra.add(covariance, Algebra.multiply(root, root.t()));
    }
    return covariance.withAxes(sites.rowAxis(), sites.rowAxis());
  }

  /** An action: so many columns for each series, one series after another. It is cached. */
  Matrix sample(Matrix sites, int count, long seed) {
    long draws = (long) count * trend.series();
    Sources sources = Sources.like(whitened);
    Matrix normals =
        sources.generate(
            trend.terms() + sites.rows(), draws, new Seeded(CounterRandom.of(seed), true));
    Matrix ofSites = Reshaping.slice(normals, trend.terms(), normals.rows(), 0, draws);
    Matrix raw = rawMeans(sites);
    Matrix result =
        Choosing.take(
                means(sites, raw).t(), LongStream.range(0, draws).map(at -> at / count).toArray())
            .t();
    if (trend.terms() > 0) {
      Matrix ofTerms = Reshaping.slice(normals, 0, trend.terms(), 0, draws);
      result = Algebra.add(result, Algebra.multiply(uncertainty(sites, raw), ofTerms));
    }
    try (Matrix deviations = factor.correlate(coordinatesOf(sites), ofSites)) {
      return Algebra.add(result, deviations)
          .withAxes(sites.rowAxis(), AxisLabels.free(draws))
          .cache();
    }
  }

  /**
   * With P the inverse covariance less what the mean takes: P y over P's diagonal, and its inverse.
   */
  Matrix leaveOneOut() {
    Matrix weights = factor.weights(whitened).anonymous();
    Matrix precisions = factor.inverseDiagonal().anonymous();
    if (trend.terms() > 0) {
      Matrix ofTerms = columnsOf(weights, 0, trend.terms());
      Matrix lost = squaresOfRows(trend.times(ofTerms, likelihood().root));
      precisions = Algebra.notNegative(Algebra.subtract(precisions, lost));
      weights =
          Algebra.subtract(
              columnsOf(weights, trend.terms(), weights.cols()),
              trend.times(ofTerms, likelihood().coefficients));
    }
    Matrix ones = Sources.like(weights).generate(weights.rows(), 1, (row, col) -> 1);
    Matrix both = Algebra.divideEntries(beside(weights, ones), precisions);
    return named(both, trend.columns.rowAxis(), "residual", "variance");
  }

  @Override
  public void close() {
    whitened.close();
    factor.close();
  }

  private Matrix coordinatesOf(Matrix sites) {
    return trend.coordinatesOf(sites, points, kernel);
  }

  /** The trend's columns, carried to the sites. */
  private Matrix rawMeans(Matrix sites) {
    Matrix weights = Reshaping.like(whitened, factor.weights(whitened));
    return DenseFactor.stream(kernel, points, coordinatesOf(sites), weights).anonymous();
  }

  private Matrix means(Matrix sites, Matrix raw) {
    if (trend.terms() == 0) return raw;
    return Algebra.add(
        columnsOf(raw, trend.terms(), whitened.cols()),
        Algebra.add(
            trend.times(misfit(sites, raw), likelihood().coefficients),
            trend.times(trend.basisAt(sites), trend.ordinaryFit)));
  }

  /** A root of R G R'. */
  private Matrix uncertainty(Matrix sites, Matrix raw) {
    return trend.times(misfit(sites, raw), likelihood().root);
  }

  private Matrix misfit(Matrix sites, Matrix raw) {
    return Algebra.subtract(trend.basisAt(sites), columnsOf(raw, 0, trend.terms()));
  }

  /** Several series are told apart by their names, or else by numbers from 0. */
  private Matrix named(Matrix result, AxisLabels rows, String ofEach, String... last) {
    List<String> given = trend.values.colAxis().names();
    Stream<String> names =
        trend.series() == 1
            ? Stream.of(ofEach)
            : IntStream.range(0, trend.series())
                .mapToObj(
                    at -> ofEach + "_" + (given.size() == trend.series() ? given.get(at) : at));
    return result.withAxes(
        rows, new AxisLabels.Names(Stream.concat(names, Stream.of(last)).toList()));
  }

  private static Matrix columnsOf(Matrix a, long from, long to) {
    return Reshaping.slice(a.anonymous(), 0, a.rows(), from, to);
  }

  private static Matrix beside(Matrix left, Matrix right) {
    return Choosing.stack(List.of(left.anonymous().t(), right.anonymous().t())).t();
  }

  private static Matrix squaresOfRows(Matrix a) {
    return Statistics.ofColumns(a.t(), Fold.SQUARES).t();
  }
}
