package dev.tessera.dense;

import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.algorithm.LikelihoodSums;
import dev.tessera.dense.algorithm.Operation;
import dev.tessera.dense.io.LocalArrays;
import dev.tessera.error.NumericalException;
import dev.tessera.graph.ElementType;
import java.util.stream.IntStream;
import org.apache.commons.math3.linear.CholeskyDecomposition;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.NonPositiveDefiniteMatrixException;
import org.apache.commons.math3.linear.RealMatrix;

/**
 * A Gaussian likelihood, with the mean at its best by generalized least squares. Each series of
 * values has a mean of its own.
 */
final class Likelihood {
  /** Of the {@link Trend}'s basis: a row for each term, and a column for each series. */
  final double[][] coefficients;

  /** Times its transpose, it is the covariance of a column of coefficients. */
  final double[][] root;

  private final long points;
  private final int series;
  private final double logDet;
  private final double logDetOfTerms;
  private final double squares;

  /** From {@link LikelihoodSums}. */
  Likelihood(long points, double[][] sums) {
    this.points = points;
    int terms = sums.length - 1;
    series = sums[0].length - 1 - terms;
    logDet = 2 * sums[terms][0];
    if (terms == 0) {
      coefficients = new double[0][];
      root = coefficients;
      logDetOfTerms = 0;
      squares = sums[0][1];
      return;
    }
    RealMatrix all = MatrixUtils.createRealMatrix(sums);
    RealMatrix lower = factorOf(all.getSubMatrix(0, terms - 1, 0, terms - 1));
    RealMatrix inverse = new LUDecomposition(lower, 0).getSolver().getInverse();
    RealMatrix explained =
        inverse.multiply(all.getSubMatrix(0, terms - 1, terms, terms + series - 1));
    root = inverse.transpose().getData();
    coefficients = inverse.transpose().multiply(explained).getData();
    logDetOfTerms =
        IntStream.range(0, terms).mapToDouble(k -> 2 * Math.log(lower.getEntry(k, k))).sum();
    squares = Math.max(0, sums[terms][1] - Math.pow(explained.getFrobeniusNorm(), 2));
  }

  /** An action, whose jobs have this name. */
  static Likelihood of(String name, Matrix whitened, Matrix pivots, int terms) {
    Derivation sums =
        Derivation.into(name, whitened.engine(), 1, ElementType.DOUBLE, whitened, pivots);
    return new Likelihood(
        whitened.rows(), run(sums, LikelihoodSums.of(terms), terms, whitened.cols()));
  }

  static double[][] run(Derivation sums, Operation operation, int terms, long columns) {
    Layout layout = LikelihoodSums.layoutFor(terms, Math.toIntExact(columns));
    return sums.value(operation, layout).withData(data -> LocalArrays.collect(data, layout, false));
  }

  /** Its logarithm, were the covariances multiplied by a scale. */
  double logarithm(boolean restricted, double scale) {
    double ofEach =
        freedom(restricted) * Math.log(2 * Math.PI * scale)
            + logDet
            + (restricted ? logDetOfTerms : 0);
    return -(series * ofEach + squares / scale) / 2;
  }

  double bestScale(boolean restricted) {
    return squares / series / freedom(restricted);
  }

  private double freedom(boolean restricted) {
    return (double) points - (restricted ? root.length : 0);
  }

  private static RealMatrix factorOf(RealMatrix gram) {
    try {
      return new CholeskyDecomposition(gram.add(gram.transpose()).scalarMultiply(0.5), 0, 0).getL();
    } catch (NonPositiveDefiniteMatrixException e) {
      throw new NumericalException(
          "Under these covariances, the mean's terms cannot be told apart. Add noise, or leave a term out.");
    }
  }
}
