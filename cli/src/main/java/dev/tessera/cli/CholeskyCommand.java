package dev.tessera.cli;

import dev.tessera.dense.Cholesky;
import dev.tessera.dense.TiledMatrix;
import dev.tessera.spark.Engine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "cholesky", description = "Factor a positive definite matrix as L L'.")
final class CholeskyCommand extends MatrixCommand {
  /** LAPACK's threshold for its test ratios. */
  static final double PASSING_RESIDUAL = 30;

  @Option(
      names = "--check",
      description = "Compute LAPACK's residual ratio, which should be under 30.")
  private boolean check;

  @Override
  String usage() {
    return "cholesky (FILE | --size N) [--check]";
  }

  @Override
  boolean takesFiles(int count) {
    return count == 1;
  }

  @Override
  void compute(Engine engine, Summary summary) {
    TiledMatrix a = input(engine, 0, n -> TiledMatrix.positiveDefinite(engine, n, seed)).cache();
    Timed<Cholesky> timed =
        time(engine, Math.pow((double) a.rows(), 3) / 3, a::cholesky, Cholesky::close);
    double logDet = timed.result().logDet();
    summary.field("n", a.rows()).field("logDet", logDet);
    summary.line("Cholesky of %d x %d", a.rows(), a.rows()).line("  ln det    %.12g", logDet);
    if (check) reportResidual(timed.result().residual(), summary);
    finish(engine, timed, timed.result().lower(), summary);
  }

  static void reportResidual(double residual, Summary summary) {
    boolean passed = residual < PASSING_RESIDUAL;
    summary.field("residual", residual).field("checkPassed", passed);
    summary.line(
        "  residual  %.3g (%s)", residual, passed ? "passed" : "FAILED: it should be under 30");
  }
}
