package dev.tessera.dense.kernel;

import dev.tessera.blas.Blas.Side;
import dev.tessera.blas.Blas.Triangle;
import dev.tessera.blas.Block;
import dev.tessera.dense.cpu.CpuBlas;
import dev.tessera.dense.kernel.PackedTile.Form;
import dev.tessera.graph.Access;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Operands;
import dev.tessera.graph.TaskGraph;
import dev.tessera.random.CounterRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that make the tiles of a compressed Cholesky factor. Each tile T of the matrix has the
 * products of the earlier columns subtracted, is compressed once, and is then solved against its
 * column's diagonal tile. Products are GEMMs on any device; compressing needs a core.
 */
public final class PackedKernels {
  /** The tiles of two rows of the factor, in a range of columns. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Products(PackedTile[] left, PackedTile[] right, int from, int to) {}

  /** Two blocks of points that lie far apart. */
  public record Far(Covariances covariance, Tile left, Tile right) {}

  // The operands of a task that finishes a tile, after its scratch memory.
  private static final int RESULT = 1;
  private static final int DIAGONAL = 2;
  private static final int PROBES = 3;
  private static final int SOURCE = 4;

  private final TaskGraph graph;
  private final BlasKernels kernels;
  private final int side;
  private final Accuracy accuracy;
  private final Tile probes;

  public PackedKernels(TaskGraph graph, BlasKernels kernels, int side, Accuracy accuracy) {
    this.graph = graph;
    this.kernels = kernels;
    this.side = side;
    this.accuracy = accuracy;
    probes = Tile.create(graph, ElementType.DOUBLE, side, LowRank.probesFor(side), 0);
    graph.submit(Elementwise.generate(new Seeded(CounterRandom.of(side), true), probes));
  }

  /** Subtracts some of a dense tile's products, of which there are so many in all. */
  public void subtract(Products products, int all, Tile target, boolean onDiagonal) {
    double negligible = accuracy.ofEach(all);
    double flops = 0;
    for (int k = products.from; k < products.to; k++) {
      boolean dense = products.left[k].isPlannedDense() && products.right[k].isPlannedDense();
      flops += 2.0 * target.rows() * target.cols() * (dense ? side : PackedTile.USUAL_RANK);
    }
    submit(
        graph,
        kernels.anywhere(
            "subtract compressed",
            onDiagonal ? flops / 2 : flops,
            (blas, call) -> {
              Workbench bench = new Workbench(blas, call);
              Block start = target.block(call, 1);
              SchurSum sum =
                  new SchurSum(bench, start, start.rows(), start.cols(), side, onDiagonal);
              subtractAll(sum, products, call, 2, negligible);
              sum.dense();
            }),
        SchurSum.scratchFor(side),
        withReads(List.of(target.handle().readWrite()), products));
  }

  /** Finishes a dense tile, and spoils it. */
  public void compress(Tile tile, Tile diagonal, PackedTile result) {
    submit(
        graph,
        kernels.onCore(
            "compress",
            (double) tile.rows() * tile.cols() * side,
            (blas, call) -> {
              Workbench bench = new Workbench(blas, call);
              Block start = tile.block(call, SOURCE);
              SchurSum sum = new SchurSum(bench, start, start.rows(), start.cols(), 0, false);
              finish(blas, bench, sum, diagonal, call);
            }),
        LowRank.scratchFor(side),
        finishing(result, diagonal, tile.handle().readWrite()));
  }

  /**
   * Makes a tile without ever forming its entries, unless its rank turns out high.
   *
   * @param entries null if the matrix's tile is zero
   */
  public void compress(@Nullable Far entries, Products products, Tile diagonal, PackedTile result) {
    List<Access> first =
        entries == null
            ? finishing(result, diagonal)
            : finishing(
                result, diagonal, entries.left.handle().read(), entries.right.handle().read());
    int count = products.to - products.from;
    submit(
        graph,
        kernels.onCore(
            "compress far",
            (result.rows() + result.cols()) * (100.0 + count) * 100,
            (blas, call) -> {
              Workbench bench = new Workbench(blas, call);
              SchurSum sum = new SchurSum(bench, null, result.rows(), result.cols(), side, false);
              if (entries != null) {
                double[][] left = entries.left.columns(call, SOURCE);
                double[][] right = entries.right.columns(call, SOURCE + 1);
                new Crosses(entries.covariance, left, right).start(sum, accuracy.error());
              }
              subtractAll(sum, products, call, 1 + first.size(), accuracy.ofEach(count));
              finish(blas, bench, sum, diagonal, call);
            }),
        side * side + SchurSum.scratchFor(side) + LowRank.scratchFor(side),
        withReads(first, products));
  }

  /** Gives a task scratch memory as its operand 0, on the rank of its first other operand. */
  static void submit(TaskGraph graph, Codelet codelet, int words, List<Access> operands) {
    Handle scratch =
        graph.create(ElementType.DOUBLE, words + Workbench.SLACK, operands.get(0).handle().owner());
    List<Access> all = new ArrayList<>(List.of(scratch.write()));
    all.addAll(operands);
    graph.submit(codelet.fillsOutputs().on(all.toArray(Access[]::new)));
    graph.discard(scratch);
  }

  private List<Access> finishing(PackedTile result, Tile diagonal, Access... sources) {
    List<Access> operands =
        new ArrayList<>(
            List.of(result.handle().write(), diagonal.handle().read(), probes.handle().read()));
    operands.addAll(List.of(sources));
    return operands;
  }

  private static List<Access> withReads(List<Access> first, Products products) {
    List<Access> operands = new ArrayList<>(first);
    for (int k = products.from; k < products.to; k++) {
      operands.add(products.left[k].handle().read());
      operands.add(products.right[k].handle().read());
    }
    return operands;
  }

  private static void subtractAll(
      SchurSum sum, Products products, Operands call, int firstOperand, double negligible) {
    for (int k = products.from, operand = firstOperand; k < products.to; k++, operand += 2) {
      sum.subtract(
          products.left[k].in(call, operand), products.right[k].in(call, operand + 1), negligible);
    }
    sum.finish();
  }

  /** L = T inverse(L(j,j)'), in its cheapest form. */
  private void finish(CpuBlas blas, Workbench bench, SchurSum sum, Tile diagonal, CpuCall call) {
    if (sum.isZero()) {
      call.setLength(RESULT, 0);
      return;
    }
    Block triangle = diagonal.block(call, DIAGONAL);
    LowRank low = LowRank.of(blas, bench, sum, probes.block(call, PROBES), accuracy.error());
    if (low == null) {
      Block dense = sum.dense();
      blas.trsm(Side.RIGHT, Triangle.LOWER, triangle.t(), dense);
      storeDense(bench, dense, call);
    } else if (low.u().cols() == 0) {
      call.setLength(RESULT, 0);
    } else {
      blas.trsm(Side.LEFT, Triangle.LOWER, triangle, low.v());
      store(bench, low, sum, call);
    }
  }

  private void store(Workbench bench, LowRank low, SchurSum sum, CpuCall call) {
    int rank = low.u().cols();
    double[] norms = Workbench.squaresOf(low.v());
    for (int k = rank - 2; k >= 0; k--) norms[k] += norms[k + 1];
    Arrays.setAll(norms, k -> Math.sqrt(norms[k]));
    int length = Form.LOW_RANK.length(sum.rows(), sum.cols(), rank);
    if (norms[0] <= accuracy.fp32Norm() && length > Form.FP32.length(sum.rows(), sum.cols(), 0)) {
      bench.blas.gemm(1, low.u(), low.v().t(), 0, sum.start());
      storeDense(bench, sum.start(), call);
      return;
    }
    PackedBlock packed = resize(call, length, sum.rows(), sum.cols());
    bench.apply(Rule.SET, low.u(), packed.u(rank));
    bench.apply(Rule.SET, low.v(), packed.v(rank));
    call.doubles(RESULT).put(packed.normsAt(), norms);
  }

  private void storeDense(Workbench bench, Block dense, CpuCall call) {
    double norm = Workbench.normOf(dense);
    Form form = norm <= accuracy.fp32Norm() ? Form.FP32 : Form.DENSE;
    int length = form.length(dense.rows(), dense.cols(), 0);
    PackedBlock packed = resize(call, length, dense.rows(), dense.cols());
    bench.apply(Rule.SET, dense, packed.entries());
    call.doubles(RESULT).put(packed.normsAt(), norm);
  }

  /** The last two words are cleared, since padding may lie in either. */
  private static PackedBlock resize(CpuCall call, int length, int rows, int cols) {
    call.setLength(RESULT, length);
    call.doubles(RESULT).put(length - 2, 0).put(length - 1, 0);
    return new PackedBlock(call.address(RESULT), length, rows, cols);
  }
}
