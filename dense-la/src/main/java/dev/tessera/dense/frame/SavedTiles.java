package dev.tessera.dense.frame;

import dev.tessera.dense.algorithm.Layout;
import dev.tessera.error.BadInputException;
import dev.tessera.graph.ElementType;
import dev.tessera.memory.Datum;
import dev.tessera.memory.Replica;
import dev.tessera.memory.Traffic;
import dev.tessera.spark.CachedResult;
import dev.tessera.spark.Engine;
import dev.tessera.spark.Loader;
import dev.tessera.spark.ParquetFolder;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** A triangle of tiles of any lengths as Parquet, in pieces. See docs/formats.md. */
public final class SavedTiles {
  /** Spark reads 4,096 rows at a time. */
  private static final int PIECE_BYTES = 4096;

  private static final StructType SCHEMA =
      new StructType()
          .add("tile", DataTypes.LongType, false)
          .add("length", DataTypes.IntegerType, false)
          .add("offset", DataTypes.IntegerType, false)
          .add("bytes", DataTypes.BinaryType, false);

  @SuppressWarnings("ArrayRecordComponent")
  private record Fragment(long key, int length, int offset, byte[] bytes) implements Serializable {}

  private SavedTiles() {}

  public static void write(SparkSession spark, CachedResult tiles, String path) {
    JavaRDD<Row> rows =
        tiles.toRdd(
            (key, bytes) ->
                IntStream.iterate(
                        0, at -> at == 0 || at < bytes.remaining(), at -> at + PIECE_BYTES)
                    .mapToObj(
                        at -> {
                          byte[] piece = new byte[Math.min(PIECE_BYTES, bytes.remaining() - at)];
                          bytes.get(at, piece);
                          return RowFactory.create(key, bytes.remaining(), at, piece);
                        })
                    .iterator());
    spark
        .createDataFrame(rows, SCHEMA)
        .write()
        .option("parquet.enable.dictionary", false)
        .option("parquet.block.size", 16 << 20)
        .parquet(path);
  }

  /** The layout deals them to ranks, of which there may be another number than were saved. */
  public static Supplier<CachedResult> loader(Engine engine, Path path, Layout layout) {
    Dataset<Row> frame = DataFrames.analysed(() -> ParquetFolder.read(engine.spark(), path, path));
    String name = path.toString();
    int ranks = layout.grid().ranks();
    JavaRDD<Object> source =
        PieceShuffle.deliver(
            PieceShuffle.pack(
                frame.select("tile", "length", "offset", "bytes").toJavaRDD(),
                outbox ->
                    row ->
                        outbox.send(
                            layout.owner(layout.tileRowOf(row.getLong(0)), 0),
                            new Fragment(
                                row.getLong(0),
                                row.getInt(1),
                                row.getInt(2),
                                (byte[]) row.get(3)))),
            ranks);
    return () -> engine.load("load a factor", ranks, source, assembler(layout, name));
  }

  private static Loader<Object> assembler(Layout layout, String name) {
    return (rank, fragments, memory, kept) -> {
      Map<Long, Integer> missing = new HashMap<>();
      fragments.forEachRemaining(
          each -> {
            Fragment fragment = (Fragment) each;
            Datum known = kept.get(fragment.key);
            try (Replica tile =
                known == null
                    ? memory.create(
                        ElementType.DOUBLE, fragment.length / Double.BYTES, Traffic.IGNORED)
                    : known.pinOnHost(Datum.Intent.UPDATE, Traffic.IGNORED)) {
              if (known == null) kept.add(fragment.key, tile.datum());
              tile.bytes().put(fragment.offset, fragment.bytes);
            }
            missing.put(
                fragment.key,
                missing.getOrDefault(fragment.key, fragment.length) - fragment.bytes.length);
          });
      layout.forEachStored(
          (i, j) -> {
            if (layout.owner(i, j) != rank) return;
            long key = layout.key(i, j);
            Datum tile = kept.get(key);
            if (tile == null
                || missing.getOrDefault(key, 0) != 0
                || (i == j && tile.length() != layout.rowsOf(i) * layout.colsOf(j))) {
              throw new BadInputException(
                  "%s is damaged: tile (%d, %d) is not whole.".formatted(name, i, j));
            }
          });
    };
  }
}
