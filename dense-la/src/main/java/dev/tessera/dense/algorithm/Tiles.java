package dev.tessera.dense.algorithm;

import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A matrix, or its transpose, as handles of a graph. */
public final class Tiles {
  private final TaskGraph graph;
  private final Layout layout;
  private final @Nullable Handle[] handles;
  private final boolean transposed;
  private final boolean expendable;

  private Tiles(
      TaskGraph graph,
      Layout layout,
      @Nullable Handle[] handles,
      boolean transposed,
      boolean expendable) {
    this.graph = graph;
    this.layout = layout;
    this.handles = handles;
    this.transposed = transposed && layout.structure() != Structure.SYMMETRIC;
    this.expendable = expendable;
  }

  /** A new matrix of zeros. */
  public static Tiles create(TaskGraph graph, Layout layout) {
    return of(graph, layout, (i, j) -> zeros(graph, layout, i, j));
  }

  /** A matrix that an earlier program kept. */
  public static Tiles input(TaskGraph graph, int input, Layout layout) {
    return input(graph, input, 0, layout);
  }

  /** One whose keys start further on, since it was kept beside others. */
  static Tiles input(TaskGraph graph, int input, long firstKey, Layout layout) {
    return of(
        graph,
        layout,
        (i, j) ->
            graph.input(
                input,
                firstKey + layout.key(i, j),
                layout.types().of(i, j),
                layout.rowsOf(i) * layout.colsOf(j),
                layout.owner(i, j)));
  }

  private static Tiles of(
      TaskGraph graph, Layout layout, BiFunction<Integer, Integer, Handle> handleOf) {
    Handle[] handles = new Handle[layout.tileRows() * layout.tileCols()];
    layout.forEachStored((i, j) -> handles[layout.key(i, j)] = handleOf.apply(i, j));
    return new Tiles(graph, layout, handles, false, false);
  }

  private static Handle zeros(TaskGraph graph, Layout layout, int i, int j) {
    return graph.create(
        layout.types().of(i, j), layout.rowsOf(i) * layout.colsOf(j), layout.owner(i, j));
  }

  public Tiles t() {
    return new Tiles(graph, layout, handles, !transposed, expendable);
  }

  /** This matrix at its last use, where a copy may take its tiles and be written in their place. */
  public Tiles expendable() {
    return new Tiles(graph, layout, handles, transposed, true);
  }

  /** This matrix, for an algorithm that uses it again after a copy. */
  public Tiles lasting() {
    return new Tiles(graph, layout, handles, transposed, false);
  }

  /** The layout as stored, before any transposition. */
  public Layout layout() {
    return layout;
  }

  public long rows() {
    return transposed ? layout.cols() : layout.rows();
  }

  public long cols() {
    return transposed ? layout.rows() : layout.cols();
  }

  int tileHeight() {
    return transposed ? layout.tileWidth() : layout.tileHeight();
  }

  int tileWidth() {
    return transposed ? layout.tileHeight() : layout.tileWidth();
  }

  int rowsOf(int i) {
    return transposed ? layout.colsOf(i) : layout.rowsOf(i);
  }

  public int tileRows() {
    return transposed ? layout.tileCols() : layout.tileRows();
  }

  public int tileCols() {
    return transposed ? layout.tileRows() : layout.tileCols();
  }

  boolean isTransposed() {
    return transposed;
  }

  /** Whether the structure makes a tile zero. */
  public boolean isZero(int i, int j) {
    return layout.structure() == Structure.LOWER && (transposed ? j < i : i < j);
  }

  void dropCopies(int i, int j) {
    if (!isZero(i, j)) graph.dropCopies(tile(i, j).handle());
  }

  /** Frees what using a tile once has left behind: its copies, or the stand-in for a zero tile. */
  void release(int i, int j, Tile used) {
    if (isZero(i, j)) {
      graph.discard(used.handle());
    } else {
      graph.dropCopies(used.handle());
    }
  }

  public Tile tile(int i, int j) {
    return transposed ? stored(j, i).t() : stored(i, j);
  }

  /** What a rectangle, which may reach outside the matrix, covers of each tile that is not zero. */
  public List<Tile> parts(long top, long left, long height, long width) {
    List<Tile> parts = new ArrayList<>();
    long bottom = Math.min(top + height, rows());
    long right = Math.min(left + width, cols());
    for (long col = Math.max(left, 0); col < right; col += tileWidth() - col % tileWidth()) {
      for (long row = Math.max(top, 0); row < bottom; row += tileHeight() - row % tileHeight()) {
        if (!isZero((int) (row / tileHeight()), (int) (col / tileWidth()))) {
          parts.add(partAt(row, col, bottom, right));
        }
      }
    }
    return parts;
  }

  /** The diagonal, as a column for each tile that it crosses. */
  public List<Tile> diagonal() {
    List<Tile> pieces = new ArrayList<>();
    for (long k = 0; k < Math.min(rows(), cols()); k += pieces.get(pieces.size() - 1).rows()) {
      pieces.add(partAt(k, k, rows(), cols()).diagonal());
    }
    return pieces;
  }

  /**
   * Gives a tile's value to a handle, for nothing if neither is written. It must not be a
   * transposed view.
   */
  void copyTile(int i, int j, Handle target) {
    Handle source = tile(i, j).handle();
    graph.copy(source, target);
    if (expendable) discard(i, j);
  }

  public void keep() {
    keep(0);
  }

  void keep(long firstKey) {
    layout.forEachStored((i, j) -> graph.keep(firstKey + layout.key(i, j), stored(i, j).handle()));
  }

  public void discard() {
    layout.forEachStored(this::discard);
  }

  /** One tile, named as it is stored. */
  void discard(int i, int j) {
    Handle handle = handles[layout.key(i, j)];
    if (handle != null) graph.discard(handle);
    handles[layout.key(i, j)] = null;
  }

  /** From an entry to a corner, or as far as the entry's tile goes. */
  private Tile partAt(long row, long col, long bottom, long right) {
    Tile tile = tile((int) (row / tileHeight()), (int) (col / tileWidth()));
    int down = (int) (row - tile.firstRow());
    int across = (int) (col - tile.firstCol());
    return tile.part(
        down,
        across,
        (int) Math.min(tile.rows() - down, bottom - row),
        (int) Math.min(tile.cols() - across, right - col));
  }

  private Tile stored(int i, int j) {
    if (i < j && layout.structure() == Structure.SYMMETRIC) return stored(j, i).t();

    Handle handle =
        layout.stores(i, j)
            ? Objects.requireNonNull(handles[layout.key(i, j)])
            : zeros(graph, layout, i, j);
    return Tile.of(
        handle,
        (long) i * layout.tileHeight(),
        (long) j * layout.tileWidth(),
        layout.rowsOf(i),
        layout.colsOf(j));
  }
}
