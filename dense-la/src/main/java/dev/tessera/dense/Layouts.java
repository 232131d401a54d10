package dev.tessera.dense;

import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.error.BadInputException;
import dev.tessera.graph.ElementType;
import dev.tessera.runtime.GpuInfo;
import dev.tessera.settings.Setting;
import dev.tessera.settings.Settings;
import dev.tessera.spark.Cluster;
import dev.tessera.spark.Engine;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Chooses the tile size and the grid of new matrices, and refuses those that cannot be held. */
final class Layouts {
  private static final int MOST_AXES_THAT_COMPRESS = 4;

  /** A task's scratch memory is eight tiles. */
  private static final int LARGEST_COMPRESSED_TILE = 2048;

  private Layouts() {}

  /** For a matrix that comes from no other. */
  static Layout fresh(Engine engine, long rows, long cols, Structure structure) {
    if (rows < 0 || cols < 0) {
      throw new BadInputException("A matrix cannot be %d x %d.".formatted(rows, cols));
    }
    Settings settings = engine.settings();
    int tile = settings.get(Setting.TILE).orElseGet(() -> defaultTile(engine, rows, cols));
    return of(engine, rows, cols, tile, settings.get(Setting.PRECISION).type(), structure, 1);
  }

  static Layout of(
      Engine engine,
      long rows,
      long cols,
      int tile,
      ElementType type,
      Structure structure,
      int leastRanks) {
    Settings settings = engine.settings();
    double elements = (double) rows * cols;
    double bytes = elements * type.bytes() / (structure == Structure.GENERAL ? 1 : 2);
    engine.cluster().requireRoom("A %d x %d matrix".formatted(rows, cols), bytes, settings);
    int ranks =
        settings
            .fixedRanks()
            .orElseGet(() -> Math.max(leastRanks, engine.cluster().ranksFor(elements, settings)));
    Setting.Grid grid =
        settings.get(Setting.GRID).orElseGet(() -> Layout.gridFor(ranks, rows, cols, tile));
    return new Layout(rows, cols, tile, type, structure, grid);
  }

  /** For a compressed factor of points with so many columns. Whole rows of tiles go to ranks. */
  static Layout compressed(Engine engine, long order, int columns) {
    Settings settings = engine.settings();
    int usual =
        columns > MOST_AXES_THAT_COMPRESS
            ? defaultTile(engine, order, order)
            : Layout.compressedTile(order);
    int tile = Math.min(settings.get(Setting.TILE).orElse(usual), LARGEST_COMPRESSED_TILE);
    engine.cluster().requireRoom("The factor's diagonal", 8.0 * order * tile, settings);
    int ranks = engine.cluster().ranksFor((double) order * order, settings);
    return new Layout(
        order, order, tile, ElementType.DOUBLE, Structure.LOWER, new Setting.Grid(ranks, 1));
  }

  private static int defaultTile(Engine engine, long rows, long cols) {
    Cluster cluster = engine.cluster();
    Settings settings = engine.settings();
    int ranks = cluster.ranksFor((double) rows * cols, settings);
    long side = Math.max(rows, cols);
    List<GpuInfo> cards = cluster.gpus().ofAnExecutor(settings);
    if (cards.isEmpty()) return Layout.defaultTile(side, ranks * cluster.coresPerExecutor());
    GpuInfo smallest = Collections.min(cards, Comparator.comparingLong(GpuInfo::totalBytes));
    return Layout.gpuTile(
        side, settings.get(Setting.PRECISION).type(), ranks * cards.size(), smallest);
  }
}
