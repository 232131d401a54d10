package dev.tessera.dense.kernel;

import dev.tessera.blas.Block;
import dev.tessera.dense.kernel.PackedTile.Form;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.nio.DoubleBuffer;
import java.util.List;

/** The tasks that use a compressed tile. All other operands are FP64. */
public record PackedProducts(TaskGraph graph, BlasKernels kernels) {
  /** Y += alpha A X, or alpha A' X. */
  public void add(double alpha, PackedTile a, boolean transposed, Tile x, Tile y) {
    x.requireShape(transposed ? a.rows() : a.cols(), y.cols());
    y.requireShape(transposed ? a.cols() : a.rows(), x.cols());
    PackedKernels.submit(
        graph,
        kernels.anywhere(
            "times compressed",
            2.0 * a.handle().length() * y.cols(),
            (blas, call) -> {
              Workbench bench = new Workbench(blas, call);
              Block target = y.block(call, 1);
              PackedBlock tile = a.in(call, 2);
              Block source = x.block(call, 3);
              if (tile.form() == Form.LOW_RANK) {
                Block u = tile.u(tile.rank());
                Block v = tile.v(tile.rank());
                Block between = bench.take(tile.rank(), y.cols());
                blas.gemm(1, (transposed ? u : v).t(), source, 0, between);
                blas.gemm(alpha, transposed ? v : u, between, 1, target);
              } else if (tile.form() != Form.ZERO) {
                Block entries = bench.inFp64(tile.entries());
                blas.gemm(alpha, transposed ? entries.t() : entries, source, 1, target);
              }
            }),
        a.rows() * Math.max(a.cols(), y.cols()),
        List.of(y.handle().readWrite(), a.handle().read(), x.handle().read()));
  }

  /** Adds each row's sum of squares to a total of its own. */
  public void addSquares(PackedTile a, Handle totals) {
    PackedKernels.submit(
        graph,
        kernels.onCore(
            "squares of compressed",
            2.0 * a.handle().length(),
            (blas, call) -> {
              PackedBlock tile = a.in(call, 2);
              if (tile.form() == Form.ZERO) return;
              Block left = tile.form() == Form.LOW_RANK ? tile.u(tile.rank()) : tile.entries();
              Block right = left;
              if (tile.form() == Form.LOW_RANK) {
                Workbench bench = new Workbench(blas, call);
                Block gram = bench.take(tile.rank(), tile.rank());
                right = bench.take(a.rows(), tile.rank());
                blas.gemm(1, tile.v(tile.rank()).t(), tile.v(tile.rank()), 0, gram);
                blas.gemm(1, left, gram, 0, right);
              }
              addRowProducts(left, right, call.doubles(1));
            }),
        a.rows() * a.cols(),
        List.of(totals.readWrite(), a.handle().read()));
  }

  private static void addRowProducts(Block left, Block right, DoubleBuffer totals) {
    HostEntries lefts = Workbench.cells(left);
    HostEntries rights = Workbench.cells(right);
    double[] sums = new double[left.rows()];
    double[] products = new double[sums.length];
    double[] column = new double[sums.length];
    totals.get(0, sums);
    for (int col = 0; col < left.cols(); col++) {
      lefts.read(0, col, products);
      rights.read(0, col, column);
      Rule.MULTIPLY.apply(products, column);
      Rule.ADD.apply(sums, products);
    }
    totals.put(0, sums);
  }
}
