package dev.tessera.dense.algorithm;

import dev.tessera.blas.Blas;
import dev.tessera.dense.kernel.BlasKernels;
import dev.tessera.dense.kernel.Elementwise;
import dev.tessera.dense.kernel.PackedProducts;
import dev.tessera.dense.kernel.PackedTile;
import dev.tessera.dense.kernel.Rule;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.dense.kernel.Update;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.util.ArrayList;
import java.util.List;

/**
 * A lower triangle whose diagonal tiles are dense FP64, and whose others are compressed. Its layout
 * deals whole rows of tiles to ranks.
 */
public final class CompressedTiles {
  private final TaskGraph graph;
  private final Layout layout;
  final List<FactorRow> rows = new ArrayList<>();
  final List<Tile> diagonal = new ArrayList<>();

  /** With no tiles yet. */
  CompressedTiles(TaskGraph graph, Layout layout) {
    this.graph = graph;
    this.layout = layout;
    for (int i = 0; i < layout.tileRows(); i++) {
      long first = (long) i * layout.tile();
      rows.add(new FactorRow(i, first, layout.rowsOf(i), layout.owner(i, 0), 0, new PackedTile[i]));
    }
  }

  /** What an earlier program kept. */
  public static CompressedTiles input(TaskGraph graph, int input, Layout layout) {
    CompressedTiles l = new CompressedTiles(graph, layout);
    layout.forEachStored(
        (i, j) -> {
          FactorRow row = l.rows.get(i);
          int cols = layout.colsOf(j);
          int length = i == j ? cols * cols : PackedTile.usualLength(row.size(), cols);
          Handle handle =
              graph.input(input, layout.key(i, j), ElementType.DOUBLE, length, row.owner());
          if (i == j) {
            l.diagonal.add(Tile.of(handle, row.firstRow(), row.firstRow(), cols, cols));
          } else {
            row.tiles()[j] = new PackedTile(handle, row.size(), cols);
          }
        });
    return l;
  }

  public void keep() {
    layout.forEachStored((i, j) -> graph.keep(layout.key(i, j), handle(i, j)));
  }

  public void discard() {
    layout.forEachStored((i, j) -> graph.discard(handle(i, j)));
  }

  int side() {
    return layout.tile();
  }

  /** The diagonal, as a column. */
  public Tiles pivots(Layout result) {
    Tiles pivots = Tiles.create(graph, result);
    for (int i = 0; i < rows.size(); i++) {
      graph.submit(Elementwise.apply(Rule.SET, diagonal.get(i).diagonal(), pivots.tile(i, 0)));
    }
    return pivots;
  }

  /** The X of L X = B, or of L' X = B. */
  public Tiles solve(BlasKernels kernels, boolean transposed, Tiles b, Layout result) {
    Tiles x = Copying.copy(graph, b, layout.reshaped(b.rows(), b.cols()));
    for (int step = 0; step < rows.size(); step++) {
      int k = transposed ? rows.size() - 1 - step : step;
      for (int j = 0; j < x.tileCols(); j++) {
        kernels.trsm(
            graph, Blas.Side.LEFT, Blas.Triangle.LOWER, pivot(k, transposed), x.tile(k, j));
      }
      spread(kernels, -1, transposed, k, x, x);
    }
    return moved(x, result);
  }

  /** L B, or L' B. */
  public Tiles times(BlasKernels kernels, boolean transposed, Tiles b, Layout result) {
    Tiles y = Tiles.create(graph, layout.reshaped(b.rows(), b.cols()));
    for (int k = 0; k < rows.size(); k++) {
      for (int j = 0; j < y.tileCols(); j++) {
        kernels.gemm(graph, 1, pivot(k, transposed), b.tile(k, j), y.tile(k, j), Update.ADD);
      }
      spread(kernels, 1, transposed, k, b, y);
    }
    return moved(y, result);
  }

  /**
   * Adds a row of X's tiles, times the triangle's column of that number, to the other rows of Y.
   */
  private void spread(
      BlasKernels kernels, double alpha, boolean transposed, int k, Tiles x, Tiles y) {
    PackedProducts products = new PackedProducts(graph, kernels);
    for (int i = transposed ? 0 : k + 1; i < (transposed ? k : rows.size()); i++) {
      PackedTile tile = transposed ? rows.get(k).tiles()[i] : rows.get(i).tiles()[k];
      for (int j = 0; j < x.tileCols(); j++) {
        products.add(alpha, tile, transposed, x.tile(k, j), y.tile(i, j));
      }
      graph.dropCopies(tile.handle());
    }
    for (int j = 0; j < x.tileCols(); j++) x.dropCopies(k, j);
  }

  private Tiles moved(Tiles work, Layout result) {
    Tiles copy = Copying.copy(graph, work.expendable(), result);
    work.discard();
    return copy;
  }

  private Tile pivot(int k, boolean transposed) {
    return transposed ? diagonal.get(k).t() : diagonal.get(k);
  }

  private Handle handle(int i, int j) {
    return i == j ? diagonal.get(i).handle() : rows.get(i).tiles()[j].handle();
  }
}
