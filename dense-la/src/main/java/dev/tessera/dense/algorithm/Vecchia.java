package dev.tessera.dense.algorithm;

import dev.tessera.blas.Blas;
import dev.tessera.dense.kernel.BlasKernels;
import dev.tessera.dense.kernel.Covariances;
import dev.tessera.dense.kernel.Rule;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.TaskGraph;
import java.util.List;

/**
 * The {@link LikelihoodSums} of Vecchia's approximation, in which a group of points depends only on
 * its neighbours. The operand has a row of tiles for each neighbourhood; all but the first start
 * with half a tile of neighbours. Its columns are a point's own, its noise, the covariates and the
 * values.
 *
 * @param noise what the column of noise is multiplied by
 * @param workers the most cores and GPUs that a rank has to keep busy
 */
public record Vecchia(Covariances covariance, double noise, int covariates, int workers)
    implements Operation {
  @Override
  public Tiles submit(TaskGraph graph, BlasKernels kernels, List<Tiles> operands, Layout layout) {
    Tiles data = operands.get(0);
    int side = data.tileHeight();
    int columns = (int) data.cols() - covariance.columns() - 1;
    KernelMatrix maker = new KernelMatrix(graph, covariance);
    LikelihoodSums sums = new LikelihoodSums(graph, kernels, covariates, columns);
    ScratchTiles scratch = new ScratchTiles(graph, ElementType.DOUBLE, side * side, 2 * workers);
    for (int i = 0; i < data.tileRows(); i++) {
      long first = (long) i * side;
      int owner = data.tile(i, 0).owner();
      Tile points = maker.block(data, first, side, owner);
      int size = points.rows();
      Tile l = scratch.next(owner, 0, 0, size, size);
      maker.fill(points, points, l);
      Copying.gather(graph, Rule.linear(1, noise), data, first, covariance.columns(), l.diagonal());
      kernels.potrf(graph, l);
      Tile whitened = Tile.create(graph, ElementType.DOUBLE, size, columns, owner);
      Copying.gather(graph, Rule.SET, data, first, covariance.columns() + 1L, whitened);
      kernels.trsm(graph, Blas.Side.LEFT, Blas.Triangle.LOWER, l, whitened);
      int neighbours = i == 0 ? 0 : side / 2;
      sums.add(whitened.rows(neighbours, size - neighbours));
      sums.addPivots(l.diagonal().rows(neighbours, size - neighbours));
      graph.discard(points.handle());
      graph.discard(whitened.handle());
    }
    return sums.finish(layout);
  }
}
