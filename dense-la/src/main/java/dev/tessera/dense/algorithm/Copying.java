package dev.tessera.dense.algorithm;

import dev.tessera.dense.kernel.Elementwise;
import dev.tessera.dense.kernel.Rule;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.graph.TaskGraph;
import java.util.ArrayList;
import java.util.List;

/** Copies a matrix into another layout. */
public final class Copying {
  private Copying() {}

  /** The target's structure decides which tiles are copied. */
  public static Tiles copy(TaskGraph graph, Tiles source, Layout layout) {
    if (source.tileHeight() != layout.tileHeight() || source.tileWidth() != layout.tileWidth()) {
      return slice(graph, source, 0, 0, layout);
    }
    Tiles target = Tiles.create(graph, layout);
    // Tasks go first, since a plain copy may use a symmetric matrix's tile up.
    List<Runnable> plainCopies = new ArrayList<>();
    layout.forEachStored(
        (i, j) -> {
          if (source.isZero(i, j)) return;
          Tile from = source.tile(i, j);
          Tile to = target.tile(i, j);
          if (from.type() != to.type()) {
            graph.submit(Elementwise.apply(Rule.SET, from, to));
          } else if (from.transposed()) {
            graph.submit(Elementwise.transpose(from, to));
          } else {
            plainCopies.add(() -> source.copyTile(i, j, to.handle()));
          }
        });
    plainCopies.forEach(Runnable::run);
    return target;
  }

  /** The part of a matrix that starts at an entry and has the layout's shape. */
  public static Tiles slice(TaskGraph graph, Tiles source, long top, long left, Layout layout) {
    Tiles target = Tiles.create(graph, layout);
    layout.forEachStored(
        (i, j) -> {
          Tile tile = target.tile(i, j);
          gather(graph, Rule.SET, source, top + tile.firstRow(), left + tile.firstCol(), tile);
        });
    return target;
  }

  /** Matrices of equal height, side by side. */
  public static Tiles beside(TaskGraph graph, List<Tiles> sources, Layout layout) {
    return beside(graph, sources, Tiles.create(graph, layout));
  }

  public static Tiles beside(TaskGraph graph, List<Tiles> sources, Tiles target) {
    for (Tile tile : target.parts(0, 0, target.rows(), target.cols())) {
      long left = tile.firstCol();
      for (Tiles source : sources) {
        gather(graph, Rule.SET, source, tile.firstRow(), left, tile);
        left -= source.cols();
      }
    }
    return target;
  }

  /**
   * Lays a view over a matrix at an entry, which may be outside it, and applies a rule to what they
   * share, but for tiles that are zero.
   */
  static void gather(TaskGraph graph, Rule rule, Tiles source, long top, long left, Tile target) {
    for (Tile from : source.parts(top, left, target.rows(), target.cols())) {
      int row = (int) (from.firstRow() - top);
      int col = (int) (from.firstCol() - left);
      graph.submit(Elementwise.apply(rule, from, target.part(row, col, from.rows(), from.cols())));
    }
  }

  /** Gives a matrix a tile's entries, from a place on, and discards the tile. */
  static void store(TaskGraph graph, Tile values, Tiles target, long top, long left) {
    for (Tile to : target.parts(top, left, values.rows(), values.cols())) {
      int row = (int) (to.firstRow() - top);
      int col = (int) (to.firstCol() - left);
      graph.submit(Elementwise.apply(Rule.SET, values.part(row, col, to.rows(), to.cols()), to));
    }
    graph.discard(values.handle());
  }
}
