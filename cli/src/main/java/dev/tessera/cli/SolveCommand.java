package dev.tessera.cli;

import dev.tessera.dense.Cholesky;
import dev.tessera.dense.TiledMatrix;
import dev.tessera.error.BadInputException;
import dev.tessera.settings.Setting;
import dev.tessera.spark.Engine;
import picocli.CommandLine.Command;

@Command(
    name = "solve",
    description = "Solve A X = B for a positive definite A. B is a column of ones by default.")
final class SolveCommand extends MatrixCommand {
  private record Solution(Cholesky factor, TiledMatrix x) {
    void close() {
      x.close();
      factor.close();
    }
  }

  @Override
  String usage() {
    return "solve (A [B] | --size N)";
  }

  @Override
  boolean takesFiles(int count) {
    return count == 1 || count == 2;
  }

  @Override
  void compute(Engine engine, Summary summary) {
    TiledMatrix a = input(engine, 0, n -> TiledMatrix.positiveDefinite(engine, n, seed)).cache();
    Engine alike = engine.with(Setting.TILE.key(), String.valueOf(a.tileSize()));
    TiledMatrix b =
        files.size() == 2
            ? TiledMatrix.read(alike, files.get(1))
            : TiledMatrix.generate(alike, a.rows(), 1, (row, col) -> 1).cache();
    if (b.rows() != a.rows()) {
      throw new BadInputException(
          "A has %d rows and B has %d; they must agree.".formatted(a.rows(), b.rows()));
    }
    double n = (double) a.rows();
    Timed<Solution> timed =
        time(engine, n * n * (n / 3 + 2.0 * b.cols()), () -> solve(a, b), Solution::close);
    TiledMatrix x = timed.result().x;
    double norm = finiteNorm(x);
    summary.field("n", a.rows()).field("frobeniusNorm", norm);
    summary
        .line("Solution of %d x %d", x.rows(), x.cols())
        .line("  norm      %.12g (Frobenius)", norm);
    CholeskyCommand.reportResidual(timed.result().factor.residual(x, b), summary);
    finish(engine, timed, x, summary);
  }

  private static Solution solve(TiledMatrix a, TiledMatrix b) {
    Cholesky factor = a.cholesky();
    return new Solution(factor, factor.solve(b).cache());
  }
}
