package dev.tessera.dense.algorithm;

import dev.tessera.dense.kernel.BlasKernels;
import dev.tessera.dense.kernel.Fold;
import dev.tessera.dense.kernel.Rule;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.dense.kernel.Update;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;

/**
 * What a likelihood needs of the whitened columns [X Y], of which p are covariates. The result is
 * one FP64 tile. Its first p rows are X' [X Y]. Its last starts with the sum of the logarithms of
 * the factor's pivots, and the sum of Y's squares.
 */
public final class LikelihoodSums {
  private final TaskGraph graph;
  private final BlasKernels kernels;
  private final int covariates;
  private final Tile products;
  private final Handle logs;
  private final Handle squares;

  LikelihoodSums(TaskGraph graph, BlasKernels kernels, int covariates, int columns) {
    this.graph = graph;
    this.kernels = kernels;
    this.covariates = covariates;
    products = Tile.create(graph, ElementType.DOUBLE, covariates, columns, 0);
    logs = graph.create(ElementType.DOUBLE, 1, 0);
    squares = graph.create(ElementType.DOUBLE, 1, 0);
  }

  public static Layout layoutFor(int covariates, int columns) {
    return new Layout(
        covariates + 1L,
        columns + 1L,
        columns + 1,
        ElementType.DOUBLE,
        Layout.Structure.GENERAL,
        Layout.SCALAR.grid());
  }

  /** Of the whitened columns, and a column of pivots. */
  public static Operation of(int covariates) {
    return (graph, kernels, operands, layout) -> {
      Tiles whitened = operands.get(0);
      int columns = (int) whitened.cols();
      LikelihoodSums sums = new LikelihoodSums(graph, kernels, covariates, columns);
      for (int i = 0; i < whitened.tileRows(); i++) {
        Tile first = whitened.tile(i, 0);
        Tile rows = Tile.create(graph, ElementType.DOUBLE, first.rows(), columns, first.owner());
        Copying.gather(graph, Rule.SET, whitened, first.firstRow(), 0, rows);
        sums.add(rows);
        graph.discard(rows.handle());
      }
      operands.get(1).parts(0, 0, whitened.rows(), 1).forEach(sums::addPivots);
      return sums.finish(layout);
    };
  }

  void add(Tile rows) {
    graph.submit(Fold.SQUARES.all(rows.cols(covariates, rows.cols() - covariates), squares));
    if (covariates > 0) {
      kernels.gemm(graph, 1, rows.cols(0, covariates).t(), rows, products, Update.REDUCE);
    }
  }

  void addPivots(Tile pivots) {
    graph.submit(Fold.LOG_SUM.all(pivots, logs));
  }

  Tiles finish(Layout layout) {
    Tiles result = Tiles.create(graph, layout);
    Copying.store(graph, products, result, 0, 0);
    Copying.store(graph, Tile.column(logs), result, covariates, 0);
    Copying.store(graph, Tile.column(squares), result, covariates, 1);
    return result;
  }
}
