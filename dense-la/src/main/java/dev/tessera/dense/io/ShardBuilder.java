package dev.tessera.dense.io;

import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.kernel.Cells;
import dev.tessera.memory.Datum;
import dev.tessera.memory.HostMemory;
import dev.tessera.memory.NativeMemory;
import dev.tessera.memory.Replica;
import dev.tessera.memory.Traffic;
import dev.tessera.memory.Values;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds one rank's tiles entry by entry. One tile is pinned at a time, so the rest can spill. */
final class ShardBuilder implements AutoCloseable {
  private final Layout layout;
  private final int rank;
  private final Values tiles;
  private @Nullable Replica pinned;
  private @Nullable Cells cells;
  private int pinnedKey = -1;

  /** Starts every tile of the rank at zero. */
  ShardBuilder(Layout layout, int rank, HostMemory memory, Values tiles) {
    this.layout = layout;
    this.rank = rank;
    this.tiles = tiles;
    layout.forEachStored(
        (i, j) -> {
          if (layout.owner(i, j) != rank) return;
          int length = layout.rowsOf(i) * layout.colsOf(j);
          try (Replica tile = memory.create(layout.type(), length, Traffic.IGNORED)) {
            NativeMemory.zero(tile.address(), tile.datum().bytes());
            tiles.add(layout.key(i, j), tile.datum());
          }
        });
  }

  /**
   * Sets an entry, counted from 0, if this rank stores it.
   *
   * @return false if it already had a value other than zero
   */
  boolean set(long row, long col, double value) {
    int side = layout.tile();
    int i = (int) (row / side);
    int j = (int) (col / side);
    if (!layout.stores(i, j) || layout.owner(i, j) != rank) return true;
    Cells tile = cellsOf(i, j);
    int rowInTile = (int) (row - (long) i * side);
    int colInTile = (int) (col - (long) j * side);
    if (tile.get(rowInTile, colInTile) != 0) return false;
    tile.set(rowInTile, colInTile, value);
    return true;
  }

  /** The entries of a tile of this rank, valid until the next call. */
  Cells cellsOf(int i, int j) {
    int key = layout.key(i, j);
    if (cells == null || key != pinnedKey) {
      close();
      pinned =
          Objects.requireNonNull(tiles.get(key)).pinOnHost(Datum.Intent.UPDATE, Traffic.IGNORED);
      pinnedKey = key;
      cells = layout.cells(i, j, pinned.bytes());
    }
    return cells;
  }

  @Override
  public void close() {
    if (pinned != null) pinned.close();
    pinned = null;
    cells = null;
  }
}
