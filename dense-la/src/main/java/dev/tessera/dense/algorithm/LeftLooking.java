package dev.tessera.dense.algorithm;

import dev.tessera.dense.kernel.Accuracy;
import dev.tessera.dense.kernel.BlasKernels;
import dev.tessera.dense.kernel.PackedKernels;
import dev.tessera.dense.kernel.PackedKernels.Far;
import dev.tessera.dense.kernel.PackedKernels.Products;
import dev.tessera.dense.kernel.PackedTile;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.dense.space.Boxes;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.TaskGraph;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes rows of a compressed Cholesky factor, a column at a time. Each tile gathers all its updates
 * at once, so it is compressed once, and the matrix itself is never stored.
 */
final class LeftLooking {
  /** What one task reads, as planned, so that it fits a small GPU. */
  private static final int MOST_WORDS_READ = 1 << 24;

  /** The matrix that is factored, by blocks of points. */
  interface Source {
    /** Fills a tile, which holds zeros. */
    void fill(int i, int j, Tile target);

    /** Whether {@link #far} can stand for a tile whose blocks lie far apart. */
    boolean knowsFar();

    /** Null for a tile of zeros. */
    @Nullable Far far(int i, int j);
  }

  private final TaskGraph graph;
  private final BlasKernels kernels;
  private final PackedKernels packed;
  private final Source source;
  private final Boxes boxes;

  LeftLooking(
      TaskGraph graph,
      BlasKernels kernels,
      int side,
      Accuracy accuracy,
      Boxes boxes,
      Source source) {
    this.graph = graph;
    this.kernels = kernels;
    this.source = source;
    this.boxes = boxes;
    packed = new PackedKernels(graph, kernels, side, accuracy);
  }

  /** Completes rows that have all their tiles left of the first one's block, and no others. */
  void factor(List<FactorRow> rows, List<Tile> diagonal) {
    for (int at = 0; at < rows.size(); at++) {
      FactorRow pivot = rows.get(at);
      Tile tile = dense(pivot, pivot);
      kernels.potrf(graph, tile);
      diagonal.add(tile);
      column(rows.subList(at + 1, rows.size()), pivot, tile);
    }
  }

  /** Gives rows their tiles in the column of a finished one. */
  void column(List<FactorRow> rows, FactorRow pivot, Tile diagonal) {
    int j = pivot.block();
    for (FactorRow row : rows) {
      if (j < row.from()) continue;
      boolean far = boxes.areFar(row.block(), j);
      PackedTile tile = PackedTile.create(graph, row.size(), pivot.size(), row.owner(), !far);
      if (far && source.knowsFar()) {
        Products products = new Products(row.tiles(), pivot.tiles(), row.from(), j);
        packed.compress(source.far(row.block(), j), products, diagonal, tile);
      } else {
        Tile dense = dense(row, pivot);
        packed.compress(dense, diagonal, tile);
        graph.discard(dense.handle());
      }
      row.tiles()[j] = tile;
    }
    pivot.dropCopies(graph, j);
    graph.dropCopies(diagonal.handle());
  }

  /** A(i,j) - sum of L(i,k) L(j,k)' over k < j. */
  private Tile dense(FactorRow row, FactorRow pivot) {
    int j = pivot.block();
    Tile tile =
        Tile.create(graph, ElementType.DOUBLE, row.size(), pivot.size(), row.owner())
            .at(row.firstRow(), pivot.firstRow());
    source.fill(row.block(), j, tile);
    boolean onDiagonal = row.equals(pivot);
    for (int from = row.from(); from < j; ) {
      // The diagonal's last product lies on the critical path, and the others need not.
      int end = onDiagonal && from < j - 1 ? j - 1 : j;
      int to = from;
      for (long words = 0; to < end && words < MOST_WORDS_READ; to++) {
        words += row.tiles()[to].handle().length() + (long) pivot.tiles()[to].handle().length();
      }
      packed.subtract(new Products(row.tiles(), pivot.tiles(), from, to), j, tile, onDiagonal);
      from = to;
    }
    return tile;
  }
}
