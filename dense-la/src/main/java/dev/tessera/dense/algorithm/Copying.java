package dev.tessera.dense.algorithm;

import dev.tessera.dense.kernel.Elementwise;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.graph.TaskGraph;

/** Copies a matrix into another layout. */
public final class Copying {
  private Copying() {}

  /** The target's structure decides which tiles are copied. */
  public static Tiles copy(TaskGraph graph, Tiles source, Layout layout) {
    Tiles target = Tiles.create(graph, layout);
    Layout from = source.layout();
    if (from.tile() != layout.tile() || from.type() != layout.type()) {
      layout.forEachStored((i, j) -> gather(graph, source, target.tile(i, j)));
      return target;
    }
    // Transposes go first, since a plain copy may use a symmetric matrix's tile up.
    layout.forEachStored(
        (i, j) -> {
          if (!source.isZero(i, j) && source.isTransposedView(i, j)) {
            graph.submit(Elementwise.transpose(source.tile(i, j), target.tile(i, j)));
          }
        });
    layout.forEachStored(
        (i, j) -> {
          if (!source.isZero(i, j) && !source.isTransposedView(i, j)) {
            source.copyTile(i, j, target.tile(i, j).handle());
          }
        });
    return target;
  }

  /** A - B. */
  public static Tiles difference(TaskGraph graph, Tiles a, Tiles b, Layout layout) {
    Tiles result = copy(graph, b, layout);
    layout.forEachStored(
        (i, j) -> graph.submit(Elementwise.subtractFrom(a.tile(i, j), result.tile(i, j))));
    return result;
  }

  private static void gather(TaskGraph graph, Tiles source, Tile target) {
    int side = source.layout().tile();
    int lastRow = (int) ((target.firstRow() + target.rows() - 1) / side);
    int lastCol = (int) ((target.firstCol() + target.cols() - 1) / side);
    for (int j = (int) (target.firstCol() / side); j <= lastCol; j++) {
      for (int i = (int) (target.firstRow() / side); i <= lastRow; i++) {
        if (!source.isZero(i, j)) graph.submit(Elementwise.copyOverlap(source.tile(i, j), target));
      }
    }
  }
}
