package dev.tessera.dense;

import dev.tessera.dense.algorithm.Operation;

/**
 * The factorization A = L L' of a positive definite matrix. L stays cached until this is closed.
 */
public final class Cholesky implements AutoCloseable {
  private final TiledMatrix matrix;
  private final TiledMatrix lower;

  Cholesky(TiledMatrix matrix, TiledMatrix lower) {
    this.matrix = matrix;
    this.lower = lower;
  }

  /** L, which stores one triangle. */
  public TiledMatrix lower() {
    return lower;
  }

  /** An action: the natural logarithm of A's determinant. */
  public double logDet() {
    return new Derivation("log-determinant", lower).scalar(Operation.logDet());
  }

  /** The X of A X = B. */
  public TiledMatrix solve(TiledMatrix b) {
    return lower.transpose().solveTriangular(lower.solveTriangular(b));
  }

  /**
   * An action: LAPACK's test ratio, norm1(L L' - A) / (n norm1(A) eps). Under 30 is right. It costs
   * as much as the factorization.
   */
  public double residual() {
    double error = matrix.subtract(lower.multiply(lower.transpose())).norm1();
    return error == 0 ? 0 : error / matrix.norm1() / (double) matrix.rows() / matrix.epsilon();
  }

  /**
   * An action: the test ratio of a solution, norm1(B - A X) / (n norm1(A) norm1(X) eps). Under 30
   * is right.
   */
  public double residual(TiledMatrix x, TiledMatrix b) {
    double error = b.subtract(matrix.multiply(x)).norm1();
    return error == 0
        ? 0
        : error / matrix.norm1() / x.norm1() / (double) matrix.rows() / matrix.epsilon();
  }

  @Override
  public void close() {
    lower.close();
  }
}
