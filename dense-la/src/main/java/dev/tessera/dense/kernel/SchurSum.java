package dev.tessera.dense.kernel;

import dev.tessera.blas.Block;
import dev.tessera.dense.kernel.PackedTile.Form;
import dev.tessera.graph.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * A tile from which products of compressed tiles are subtracted, held as D - P Q'. Low-rank
 * products are stacked in P and Q, so that many make one GEMM. D is left out while it is zero.
 */
final class SchurSum {
  /** Of a tile on the diagonal, whose upper triangle is mostly spared. */
  private static final int STRIPS = 6;

  private final Workbench bench;
  private final Block d;
  private final Block p;
  private final Block q;
  private final boolean onDiagonal;
  private boolean hasD;
  private int stacked;
  private @Nullable Block inFp32;

  /**
   * Starts as a tile that it updates, or else as zero.
   *
   * @param capacity the columns of P and Q
   */
  SchurSum(
      Workbench bench,
      @Nullable Block start,
      int rows,
      int cols,
      int capacity,
      boolean onDiagonal) {
    this.bench = bench;
    this.onDiagonal = onDiagonal;
    hasD = start != null;
    p = bench.take(rows, capacity);
    q = bench.take(cols, capacity);
    d = start == null ? bench.take(rows, cols) : start;
  }

  /** The scratch memory that it needs beside D, among tiles of this side. */
  static int scratchFor(int side) {
    return 3 * side * side + (side * side + 1) / 2;
  }

  int rows() {
    return d.rows();
  }

  int cols() {
    return d.cols();
  }

  boolean isZero() {
    return !hasD && stacked == 0;
  }

  boolean isStacked() {
    return !hasD;
  }

  /** Subtracts A B'. A core leaves out as much of it as stays under a norm. */
  void subtract(PackedBlock a, PackedBlock b, double negligible) {
    if (a.form() == Form.ZERO || b.form() == Form.ZERO) return;
    if (bench.isOnCore() && a.norm() * b.norm() <= negligible) return;
    if (a.form() == Form.FP32 && b.form() == Form.FP32) {
      double beta = inFp32 == null ? 0 : 1;
      if (inFp32 == null) inFp32 = bench.take(ElementType.FLOAT, rows(), cols());
      bench.blas.gemm(1, a.entries(), b.entries().t(), beta, inFp32);
    } else {
      bench.briefly(() -> subtractInFp64(a, b, negligible / 4));
    }
  }

  /** Adds the product of a column and a row, on a core. */
  void addCross(double[] column, double[] row) {
    int at = reserve(1);
    Rule.affine(-1, 0).apply(column, column);
    Workbench.cells(p).write(0, at, column);
    Workbench.cells(q).write(0, at, row);
  }

  /** D, for the caller to fill, of a sum that is still zero. */
  Block start() {
    hasD = true;
    return d;
  }

  /** Must follow the last product. */
  void finish() {
    if (inFp32 == null) return;
    bench.apply(hasD ? Rule.linear(1, -1) : Rule.SET, inFp32, d);
    if (!hasD) bench.apply(Rule.affine(-1, 0), d, d);
    hasD = true;
  }

  /** The whole sum as one block. It must not be zero. */
  Block dense() {
    if (stacked > 0) subtractDense(columns(p, 0, stacked), columns(q, 0, stacked));
    stacked = 0;
    return d;
  }

  /** Y = T X, or T' X. */
  void times(boolean transposed, Block x, Block y) {
    if (hasD) bench.blas.gemm(1, transposed ? d.t() : d, x, 0, y);
    if (stacked == 0) return;
    bench.briefly(
        () -> {
          Block between = bench.take(stacked, x.cols());
          bench.blas.gemm(1, columns(transposed ? p : q, 0, stacked).t(), x, 0, between);
          bench.blas.gemm(-1, columns(transposed ? q : p, 0, stacked), between, hasD ? 1 : 0, y);
        });
  }

  private void subtractInFp64(PackedBlock a, PackedBlock b, double negligible) {
    if (a.form() != Form.LOW_RANK && b.form() != Form.LOW_RANK) {
      subtractDense(bench.inFp64(a.entries()), bench.inFp64(b.entries()));
    } else if (a.form() != Form.LOW_RANK) {
      int rank = columnsOf(b, a, negligible);
      stack(p, bench.inFp64(a.entries()), b.v(rank), q, b.u(rank));
    } else if (b.form() != Form.LOW_RANK) {
      int rank = columnsOf(a, b, negligible);
      stack(q, bench.inFp64(b.entries()), a.v(rank), p, a.u(rank));
    } else {
      Block core = bench.take(columnsOf(a, b, negligible), columnsOf(b, a, negligible));
      bench.blas.gemm(1, a.v(core.rows()).t(), b.v(core.cols()), 0, core);
      if (bench.isOnCore()) core = trimmed(core, negligible);
      if (core.rows() <= core.cols()) {
        stack(q, b.u(core.cols()), core.t(), p, a.u(core.rows()));
      } else {
        stack(p, a.u(core.rows()), core, q, b.u(core.cols()));
      }
    }
  }

  private int columnsOf(PackedBlock tile, PackedBlock other, double negligible) {
    return bench.isOnCore() ? Math.max(1, tile.columnsFor(negligible / other.norm())) : tile.rank();
  }

  /** Without its last rows and columns, as far as each of the two stay under a norm. */
  private static Block trimmed(Block core, double negligible) {
    HostEntries cells = Workbench.cells(core);
    double[] ofRows = new double[core.rows()];
    double[] ofCols = new double[core.cols()];
    double[] column = new double[core.rows()];
    for (int col = 0; col < ofCols.length; col++) {
      cells.read(0, col, column);
      for (int row = 0; row < column.length; row++) {
        ofRows[row] += column[row] * column[row];
        ofCols[col] += column[row] * column[row];
      }
    }
    return core.part(
        0, 0, LowRank.leading(ofRows, negligible), LowRank.leading(ofCols, negligible));
  }

  /** Puts a product on one stack, and a copy on the other. */
  private void stack(Block ofProducts, Block left, Block right, Block ofCopies, Block copied) {
    int count = copied.cols();
    if (count == 0 || left.cols() == 0) return;
    int at = reserve(count);
    bench.blas.gemm(1, left, right, 0, columns(ofProducts, at, count));
    bench.apply(Rule.SET, copied, columns(ofCopies, at, count));
  }

  private int reserve(int count) {
    if (stacked + count > p.cols()) dense();
    stacked += count;
    return stacked - count;
  }

  private void subtractDense(Block left, Block right) {
    int width = onDiagonal ? Math.max(64, cols() / STRIPS) : cols();
    for (int col = 0; col < cols(); col += width) {
      int count = Math.min(width, cols() - col);
      int top = onDiagonal ? col : 0;
      bench.blas.gemm(
          -1,
          left.part(top, 0, rows() - top, left.cols()),
          right.part(col, 0, count, right.cols()).t(),
          hasD ? 1 : 0,
          d.part(top, col, rows() - top, count));
    }
    hasD = true;
  }

  static Block columns(Block block, int first, int count) {
    return block.part(0, first, block.rows(), count);
  }
}
