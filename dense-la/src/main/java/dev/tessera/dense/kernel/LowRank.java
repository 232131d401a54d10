package dev.tessera.dense.kernel;

import static dev.tessera.dense.kernel.SchurSum.columns;

import dev.tessera.blas.Block;
import dev.tessera.dense.cpu.CpuBlas;
import org.jspecify.annotations.Nullable;

/**
 * A tile as U V', with an orthonormal U. Random samples find its range, some at a time, and each
 * batch first measures what those before it have missed. An SVD then cuts the rank to the least.
 */
record LowRank(Block u, Block v) {
  /** With sixteen, the measure is under a third of the truth less than once in 100,000 times. */
  private static final int SAMPLES = 16;

  /** The shares of the error that the range, by that measure, and the SVD may have. */
  private static final double OF_RANGE = 1.0 / 6;

  private static final double OF_SVD = 0.5;

  /** Nearer than this to the size of a dense tile, finding the rank would not pay. */
  private static final double MOST_OF_DENSE = 0.8;

  /** The normal numbers that it needs have a row for each of a tile's columns, and this many. */
  static int probesFor(int side) {
    return side / 2 + 2 * SAMPLES;
  }

  static int scratchFor(int side) {
    return (6 * side + probesFor(side)) * probesFor(side);
  }

  /** Null if the rank is too high. The error is in Frobenius's norm. */
  static @Nullable LowRank of(
      CpuBlas blas, Workbench bench, SchurSum tile, Block probes, double error) {
    int rows = tile.rows();
    int most = (int) (MOST_OF_DENSE * (rows * tile.cols() - 1) / (rows + tile.cols() + 1));
    // A dense tile is read once for each batch.
    int batch = tile.isStacked() ? SAMPLES : 2 * SAMPLES;
    Block range = bench.take(rows, most + batch);
    double[] scales = new double[most];
    double missedBefore = Double.POSITIVE_INFINITY;
    for (int rank = 0; ; ) {
      Block samples = columns(range, rank, batch);
      tile.times(false, probes.part(0, rank, tile.cols(), batch), samples);
      if (rank > 0) blas.ormqr(columns(range, 0, rank), scales, samples);
      Block unexplained = samples.part(rank, 0, rows - rank, batch);
      double missed = Workbench.normOf(unexplained) / Math.sqrt(batch);
      if (missed <= OF_RANGE * error) {
        return cut(blas, bench, tile, columns(range, 0, rank), scales, OF_SVD * error);
      }
      // Singular values fall ever more slowly, so this is the least that is still to come.
      double toCome =
          batch * Math.log(missed / (OF_RANGE * error)) / Math.log(missedBefore / missed);
      if (rank == most || !(toCome >= 0 && rank + toCome <= most + batch)) return null;
      int count = Math.min(batch, most - rank);
      System.arraycopy(blas.geqrf(columns(unexplained, 0, count)), 0, scales, rank, count);
      rank += count;
      missedBefore = missed;
    }
  }

  /** How many of some squares to keep, so that the root of the sum of the rest is at most this. */
  static int leading(double[] squares, double error) {
    int count = squares.length;
    double rest = 0;
    while (count > 0 && rest + squares[count - 1] <= error * error) rest += squares[--count];
    return count;
  }

  private static @Nullable LowRank cut(
      CpuBlas blas, Workbench bench, SchurSum tile, Block range, double[] scales, double error) {
    int found = range.cols();
    Block weights = bench.take(tile.cols(), found);
    if (found == 0) return new LowRank(range, weights);
    blas.orgqr(range, scales);
    tile.times(true, range, weights);
    Block spoiled = bench.take(tile.cols(), found);
    bench.apply(Rule.SET, weights, spoiled);
    double[] values = new double[found];
    Block turn = bench.take(found, found);
    if (blas.gesvd(spoiled, values, turn) != 0) return null;
    Rule.MULTIPLY.apply(values, values);
    int rank = leading(values, error);
    LowRank cut = new LowRank(bench.take(tile.rows(), rank), columns(spoiled, 0, rank));
    if (rank > 0) {
      blas.gemm(1, range, columns(turn.t(), 0, rank), 0, cut.u);
      blas.gemm(1, weights, columns(turn.t(), 0, rank), 0, cut.v);
    }
    return cut;
  }
}
