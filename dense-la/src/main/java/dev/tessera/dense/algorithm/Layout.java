package dev.tessera.dense.algorithm;

import dev.tessera.dense.kernel.HostEntries;
import dev.tessera.error.BadInputException;
import dev.tessera.graph.ElementType;
import dev.tessera.runtime.GpuInfo;
import dev.tessera.settings.Setting.Grid;
import java.io.Serializable;
import java.nio.ByteBuffer;

/**
 * A matrix's shape, how it is cut into tiles, how each is represented, and how they are dealt
 * block-cyclically to ranks. Only a general matrix may have tiles that are not square.
 */
public record Layout(
    long rows,
    long cols,
    int tileHeight,
    int tileWidth,
    TileTypes types,
    Structure structure,
    Grid grid)
    implements Serializable {
  /** Every rank keeps a few words for each tile of a matrix. */
  public static final int MAX_TILES = 1 << 22;

  /** One double, on rank 0. */
  public static final Layout SCALAR =
      new Layout(1, 1, 1, ElementType.DOUBLE, Structure.GENERAL, new Grid(1, 1));

  /**
   * Default tiles start as odd multiples of this. It is a multiple of every register block in
   * OpenBLAS, and keeps a column's stride far from a power of two, whose columns evict each other
   * from cache.
   */
  private static final int TILE_UNIT = 96;

  private static final int FEWEST_UNITS = 3;
  private static final int MOST_UNITS = 21;
  private static final int FEW_TILES = 8;

  /** cuBLAS works in blocks of this side. */
  private static final int GPU_TILE_UNIT = 128;

  /** From here on cuBLAS is near its full rate. */
  private static final int GOOD_GPU_TILE = 2048;

  private static final int LARGEST_GPU_TILE = 4096;

  /** With fewer tiles than this in a card's memory, it would use each too little between copies. */
  private static final int TILES_IN_GPU_MEMORY = 128;

  /** Which tiles are stored. Those on the diagonal always hold all their entries. */
  public enum Structure {
    GENERAL,
    /** Tiles above the diagonal are the transposes of those below. */
    SYMMETRIC,
    /** Tiles above the diagonal are zero. */
    LOWER
  }

  /** Is given a tile's row and column in the grid of tiles. */
  @FunctionalInterface
  public interface TileAction {
    void on(int i, int j);
  }

  /** Gives the precision of the tile in a row and column of the grid of tiles. */
  @FunctionalInterface
  public interface TileTypes extends Serializable {
    ElementType of(int i, int j);
  }

  /** The same for every tile. */
  public record Uniform(ElementType type) implements TileTypes {
    @Override
    public ElementType of(int i, int j) {
      return type;
    }
  }

  public Layout {
    double tiles =
        Math.max(1, Math.ceil((double) rows / tileHeight))
            * Math.max(1, Math.ceil((double) cols / tileWidth));
    if (tiles > MAX_TILES) {
      throw new BadInputException(
          "A %d x %d matrix has %.0f tiles of %d, and the most is %d. Raise spark.tessera.tile."
              .formatted(rows, cols, tiles, tileHeight, MAX_TILES));
    }
    if (structure != Structure.GENERAL) requireSquare(tileHeight, tileWidth);
  }

  /** In square tiles of one precision. */
  public Layout(long rows, long cols, int tile, ElementType type, Structure structure, Grid grid) {
    this(rows, cols, tile, tile, new Uniform(type), structure, grid);
  }

  /** As large as leaves every core several tiles of a factorization's last steps. */
  public static int defaultTile(long longestSide, int cores) {
    double tilesAlong = Math.max(8, 4 * Math.sqrt(cores));
    int units = (int) Math.min(longestSide / tilesAlong / TILE_UNIT, MOST_UNITS);
    return withoutSliver(TILE_UNIT * (Math.max(units, FEWEST_UNITS) | 1), longestSide);
  }

  /**
   * The work on tiles near the diagonal grows with this, and that on far ones with their number.
   */
  public static int compressedTile(long order) {
    int units = (int) (3.1 * Math.sqrt((double) order) / TILE_UNIT);
    return TILE_UNIT * (Math.min(Math.max(units, FEWEST_UNITS), MOST_UNITS) | 1);
  }

  /**
   * The default where GPUs do the work: as large as leaves a factorization's chain of diagonal
   * tiles short beside the rest, and with a block for every multiprocessor if the memory allows.
   */
  public static int gpuTile(long longestSide, ElementType type, int gpus, GpuInfo card) {
    double filling = GPU_TILE_UNIT * Math.ceil(Math.sqrt(card.multiprocessors()));
    double fitting = Math.sqrt((double) card.totalBytes() / type.bytes() / TILES_IN_GPU_MEMORY);
    double share = longestSide / Math.sqrt(gpus);
    double wanted = Math.max(filling, Math.max(share / 12, Math.min(share / 8, GOOD_GPU_TILE)));
    double units =
        Math.max(
            1, Math.floor(Math.min(wanted, Math.min(fitting, LARGEST_GPU_TILE)) / GPU_TILE_UNIT));
    // The same number of tiles, made as even as they can be.
    double count = Math.ceil(longestSide / (units * GPU_TILE_UNIT));
    if (count > 1) units = Math.ceil(longestSide / count / GPU_TILE_UNIT);
    return (int) (units * GPU_TILE_UNIT);
  }

  /** BLAS is slow on thin tiles. Among few tiles that shows, so the others take a thin edge in. */
  private static int withoutSliver(int tile, long side) {
    long whole = side / tile;
    long edge = side % tile;
    int wider = tile + TILE_UNIT / 2;
    return edge > 0 && whole <= FEW_TILES && edge < tile / 4 && whole * wider >= side
        ? wider
        : tile;
  }

  /** The grid of this many ranks that gives each the shortest border, and so the least traffic. */
  public static Grid gridFor(int ranks, long rows, long cols, int tile) {
    Grid best = new Grid(ranks, 1);
    for (int across = 2; across <= ranks; across++) {
      Grid grid = new Grid(ranks / across, across);
      if (grid.ranks() == ranks
          && border(grid, rows, cols, tile) < border(best, rows, cols, tile)) {
        best = grid;
      }
    }
    return best;
  }

  /** A general matrix of another shape, tiled and dealt in the same way. */
  Layout reshaped(long newRows, long newCols) {
    return new Layout(
        newRows, newCols, tileHeight, tileWidth, new Uniform(type()), Structure.GENERAL, grid);
  }

  /** The same tiles, in one precision. */
  public Layout in(ElementType type) {
    return new Layout(rows, cols, tileHeight, tileWidth, new Uniform(type), structure, grid);
  }

  /** The side of a tile, for what works on square ones only. */
  public int tile() {
    requireSquare(tileHeight, tileWidth);
    return tileHeight;
  }

  /** The matrix's precision, which is FP64 if its tiles differ. */
  public ElementType type() {
    return types instanceof Uniform uniform ? uniform.type : ElementType.DOUBLE;
  }

  public int tileRows() {
    return (int) ((rows + tileHeight - 1) / tileHeight);
  }

  public int tileCols() {
    return (int) ((cols + tileWidth - 1) / tileWidth);
  }

  public int rowsOf(int i) {
    return (int) Math.min(tileHeight, rows - (long) i * tileHeight);
  }

  public int colsOf(int j) {
    return (int) Math.min(tileWidth, cols - (long) j * tileWidth);
  }

  public boolean stores(int i, int j) {
    return structure == Structure.GENERAL || i >= j;
  }

  public int owner(int i, int j) {
    return owner(grid, i, j);
  }

  static int owner(Grid grid, int i, int j) {
    return i % grid.rows() * grid.cols() + j % grid.cols();
  }

  /** A tile's key in a result. */
  public int key(int i, int j) {
    return i + j * tileRows();
  }

  public int tileRowOf(long key) {
    return (int) (key % tileRows());
  }

  public int tileColOf(long key) {
    return (int) (key / tileRows());
  }

  public HostEntries cells(int i, int j, ByteBuffer bytes) {
    return new HostEntries(bytes, types.of(i, j), rowsOf(i), colsOf(j), false);
  }

  public void forEachStored(TileAction action) {
    for (int j = 0; j < tileCols(); j++) {
      for (int i = structure == Structure.GENERAL ? 0 : j; i < tileRows(); i++) action.on(i, j);
    }
  }

  private static void requireSquare(int height, int width) {
    if (height != width) {
      throw new IllegalArgumentException(
          "Tiles of %d x %d are not square.".formatted(height, width));
    }
  }

  private static double border(Grid grid, long rows, long cols, int tile) {
    return Math.ceil((double) rows / tile / grid.rows())
        + Math.ceil((double) cols / tile / grid.cols());
  }
}
