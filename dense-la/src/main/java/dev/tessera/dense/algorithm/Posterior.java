package dev.tessera.dense.algorithm;

import dev.tessera.blas.Blas;
import dev.tessera.dense.kernel.BlasKernels;
import dev.tessera.dense.kernel.Covariances;
import dev.tessera.dense.kernel.Fold;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.dense.kernel.Update;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Gaussian process at new sites, a block of them at a time, so that their covariance with the
 * data is never stored. The operands are the data's points, the sites and some columns; for
 * variances, the factor L too. With L, a column is inverse(L) y, and without it the weights
 * inverse(L L') y. The result has the means of each column and, with L, then the variances.
 *
 * @param workers the most cores and GPUs that a rank has to keep busy
 */
public record Posterior(Covariances covariance, int workers) implements Operation {
  /** Ranks that hold the whole factor need no messages, so it is split only as far as this. */
  private static final double FACTOR_BYTES_PER_RANK = 1L << 31;

  @Override
  public Tiles submit(TaskGraph graph, BlasKernels kernels, List<Tiles> operands, Layout layout) {
    Tiles sites = operands.get(1);
    Tiles columns = operands.get(2);
    Tiles l = operands.size() > 3 ? operands.get(3) : null;
    int side = layout.tile();
    KernelMatrix maker = new KernelMatrix(graph, covariance);
    List<Tile> data = maker.blocksOf(operands.get(0), side);
    Setting.Grid grid = gridFor(graph.ranks(), l);
    // Two blocks of sites, so that the second is made while the first is solved.
    int inFlight = 2 * Math.max(workers, (data.size() + grid.rows() - 1) / grid.rows());
    ScratchTiles scratch =
        new ScratchTiles(
            graph,
            layout.type(),
            (int) (Math.min(side, columns.rows()) * Math.min(side, sites.rows())),
            inFlight);
    Tiles result = Tiles.create(graph, layout);
    for (int j = 0; j < layout.tileRows(); j++) {
      int home = Layout.owner(grid, 0, j);
      Tile block = maker.block(sites, (long) j * side, side, home);
      List<Tile> v = new ArrayList<>();
      for (int i = 0; i < data.size(); i++) {
        v.add(
            scratch.next(
                Layout.owner(grid, i, j),
                data.get(i).firstRow(),
                block.firstRow(),
                data.get(i).rows(),
                block.rows()));
        maker.fill(data.get(i), block, v.get(i));
      }
      if (l != null) {
        Handle variance = graph.create(ElementType.DOUBLE, block.rows(), home);
        solve(graph, kernels, l, v);
        v.forEach(tile -> graph.submit(Fold.SQUARES.columns(tile, variance)));
        maker.remainingVariance(block, variance);
        Copying.store(graph, Tile.column(variance), result, block.firstRow(), columns.cols());
      }
      for (int col = 0; col < columns.tileCols(); col++) {
        Tile first = columns.tile(0, col);
        Tile means = Tile.create(graph, layout.type(), block.rows(), first.cols(), home);
        for (int i = 0; i < v.size(); i++) {
          kernels.gemm(graph, 1, v.get(i).t(), columns.tile(i, col), means, Update.REDUCE);
        }
        Copying.store(graph, means, result, block.firstRow(), first.firstCol());
      }
      graph.discard(block.handle());
    }
    return result;
  }

  /**
   * V = inverse(L) V. Unlike a lone solve, it leaves L's copies where they are for the next block.
   */
  private static void solve(TaskGraph graph, BlasKernels kernels, Tiles l, List<Tile> v) {
    for (int k = 0; k < v.size(); k++) {
      kernels.trsm(graph, Blas.Side.LEFT, Blas.Triangle.LOWER, l.tile(k, k), v.get(k));
      for (int i = k + 1; i < v.size(); i++) {
        kernels.gemm(graph, -1, l.tile(i, k), v.get(k), v.get(i), Update.ADD);
      }
    }
  }

  private static Setting.Grid gridFor(int ranks, @Nullable Tiles l) {
    double bytes = l == null ? 0 : (double) l.rows() * l.rows() / 2 * l.layout().type().bytes();
    int down = (int) Math.min(ranks, Math.max(1, Math.ceil(bytes / FACTOR_BYTES_PER_RANK)));
    while (ranks % down != 0) down++;
    return new Setting.Grid(down, ranks / down);
  }
}
