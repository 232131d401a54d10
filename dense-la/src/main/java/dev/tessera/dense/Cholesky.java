package dev.tessera.dense;

import dev.tessera.Tessera;
import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.algorithm.NormEstimate;
import dev.tessera.dense.algorithm.Operation;
import dev.tessera.dense.error.NotPositiveDefiniteException;
import dev.tessera.dense.frame.Manifest;
import dev.tessera.dense.frame.SavedMatrix;
import dev.tessera.dense.kernel.Fold;
import dev.tessera.error.BadInputException;
import dev.tessera.spark.Engine;
import org.jspecify.annotations.Nullable;

/**
 * The factorization A = L L' of a positive definite matrix. L stays cached until this is closed.
 */
public final class Cholesky implements AutoCloseable {
  /** Jitter starts this many powers of ten under its limit. */
  private static final int JITTER_DECADES = 6;

  /** Null for a factor that was loaded. */
  private final @Nullable Matrix matrix;

  private final Matrix lower;
  private final double jitter;

  private Cholesky(@Nullable Matrix matrix, Matrix lower, double jitter) {
    this.matrix = matrix;
    this.lower = lower;
    this.jitter = jitter;
  }

  static Cholesky of(Matrix a, double jitterLimit) {
    if (!(jitterLimit >= 0 && Double.isFinite(jitterLimit))) {
      throw new BadInputException(
          "A limit of jitter must be finite and not negative, not " + jitterLimit + ".");
    }
    double jitter = 0;
    for (int decades = JITTER_DECADES; ; decades--) {
      Matrix shifted = jitter == 0 ? a : Algebra.addDiagonal(a, jitter);
      try {
        Cholesky factor = new Cholesky(shifted, Algebra.factor(shifted).cache(), jitter);
        if (jitter > 0) {
          a.engine()
              .history()
              .note(
                  "A jitter of "
                      + jitter
                      + " was added to the diagonal, to make it positive definite.");
        }
        return factor;
      } catch (NotPositiveDefiniteException e) {
        if (jitter == jitterLimit) throw e;
        jitter = jitterLimit / Math.pow(10, decades);
      }
    }
  }

  /**
   * Caches what {@link #save} wrote.
   *
   * @throws BadInputException if the path holds something else
   */
  public static Cholesky load(Tessera tessera, String path) {
    return load(tessera.engine(), path);
  }

  static Cholesky load(Engine engine, String path) {
    Manifest manifest = new SavedMatrix(engine, path).manifest();
    if (manifest.pivoting() != null) {
      throw new BadInputException(path + " holds LU factors. Use Lu.load.");
    }
    Double jitter = manifest.jitter();
    if (jitter == null) {
      throw new BadInputException(path + " holds a matrix, not a factor. Use TiledMatrix.load.");
    }
    return new Cholesky(null, new Sources(engine).load(path), jitter);
  }

  /** L, which stores one triangle. Products and solves with it skip the zero tiles. */
  public TiledMatrix lower() {
    return new TiledMatrix(lower.view());
  }

  /** What {@link TiledMatrix#choleskyWithJitter} added to the diagonal. A includes it. */
  public double jitter() {
    return jitter;
  }

  /** An action: the natural logarithm of A's determinant. */
  public double logDet() {
    return 2 * Statistics.ofDiagonal("log-determinant", lower, Fold.LOG_SUM);
  }

  /** The X of A X = B. */
  public TiledMatrix solve(TiledMatrix b) {
    return new TiledMatrix(Algebra.solveFactored(lower, b.matrix()));
  }

  /** The inverse of A. It costs two factorizations; to solve, {@link #solve} is better. */
  public TiledMatrix inverse() {
    Matrix inverse =
        Derivation.of("invert", lower)
            .matrix(
                Operation.triangularInverse(), lower.rowAxis(), lower.colAxis(), Structure.LOWER);
    return new TiledMatrix(Algebra.multiply(inverse.t(), inverse));
  }

  /**
   * An action: estimates norm1(A) norm1(inverse(A)) from a few solves, as LAPACK does. It is never
   * too high, and seldom under a third of the truth.
   */
  public double conditionEstimate() {
    Derivation estimate = Derivation.of("estimate a norm", lower);
    double norm =
        matrix != null
            ? Statistics.norm1(matrix)
            : estimate.scalar(
                (graph, kernels, on, layout) -> NormEstimate.ofProduct(graph, kernels, on.get(0)));
    return norm
        * estimate.scalar(
            (graph, kernels, on, layout) -> NormEstimate.ofInverse(graph, kernels, on.get(0)));
  }

  /**
   * An action: LAPACK's test ratio, norm1(L L' - A) / (n norm1(A) eps). Under 30 is right. It costs
   * as much as the factorization.
   *
   * @throws BadInputException for a loaded factor, which has no A
   */
  public double residual() {
    return Soundness.ratioOfProduct(original(), Algebra.multiply(lower, lower.t()));
  }

  /**
   * An action: the test ratio of a solution, norm1(B - A X) / (n norm1(A) norm1(X) eps). Under 30
   * is right.
   *
   * @throws BadInputException for a loaded factor, which has no A
   */
  public double residual(TiledMatrix x, TiledMatrix b) {
    return residual(original().withAxes(lower.rowAxis(), lower.colAxis()), x.matrix(), b.matrix());
  }

  static double residual(Matrix a, Matrix x, Matrix b) {
    double error = Statistics.norm1(Algebra.subtract(b, Algebra.multiply(a, x)));
    return error == 0
        ? 0
        : error / Statistics.norm1(a) / Statistics.norm1(x) / (double) a.rows() / a.epsilon();
  }

  /** An action: writes L as {@link TiledMatrix#save} does, and the jitter. */
  public void save(String path) {
    Outputs.save(lower, path, jitter);
  }

  @Override
  public void close() {
    lower.close();
  }

  @Override
  public String toString() {
    return "Cholesky[" + lower.describe() + (jitter > 0 ? ", jitter " + jitter : "") + "]";
  }

  private Matrix original() {
    if (matrix == null) {
      throw new BadInputException("A loaded factor has no matrix to take a residual against.");
    }
    return matrix;
  }
}
