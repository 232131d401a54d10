package dev.tessera.nbody.io;

import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.countDistinct;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.monotonically_increasing_id;

import dev.tessera.error.BadInputException;
import dev.tessera.spark.Engine;
import dev.tessera.spark.HadoopFiles;
import dev.tessera.spark.ParquetFolder;
import dev.tessera.text.TextOptions;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Takes bodies from a DataFrame or from any Hadoop file system. Only few come to the driver. */
public final class SparkBodies {
  /** The most frames that a large table may hold, if they are not a run's own snapshots. */
  private static final int MAX_READINGS = 100_000;

  private SparkBodies() {}

  /** A folder or a .parquet file is Parquet. All else is text, which may be compressed. */
  public static BodySource read(
      Engine engine, String name, TextOptions options, @Nullable String system) {
    SparkSession spark = engine.spark();
    Configuration conf = spark.sparkContext().hadoopConfiguration();
    Path path = HadoopFiles.resolve(name, conf);
    try {
      FileSystem files = HadoopFiles.fileSystem(path, conf);
      if (files.getFileStatus(path).isDirectory()
          || name.toLowerCase(Locale.ROOT).endsWith(".parquet")) {
        options.requireOnly(TextOptions.NONE, name);
        return of(name, parquet(spark, name, path), system, SpreadBodies.RUN);
      }
      CompressionCodec codec = HadoopFiles.codecOf(path, conf);
      InputStream in = files.open(path);
      return TextBodies.read(
          name,
          codec == null ? in : codec.createInputStream(in),
          options,
          system,
          engine.history()::record);
    } catch (FileNotFoundException e) {
      throw new BadInputException(
          "Cannot read " + name + ": there is no such file, or no permission.", e);
    } catch (IOException e) {
      throw new BadInputException("Cannot read " + name + ": " + e.getMessage() + ".", e);
    }
  }

  /**
   * Of several snapshots, the last is taken.
   *
   * @param run more rows than this stay on the executors, in runs of about as many
   */
  public static BodyRuns of(String name, Dataset<Row> frame, @Nullable String system, int run) {
    SelectedRows reader = SelectedRows.of(name, frame, system);
    Dataset<Row> rows = reader.select(frame);
    if (system == null) rows = withoutEarlySnapshots(reader, rows);
    long count = rows.count();
    if (count > run && system == null && !FrameChoice.clocksOf(reader.columns()).isEmpty()) {
      rows = lastFrame(reader, rows, count);
      count = rows.count();
    }
    if (count < 1 || count > BodySource.MAX_BODIES) BodyTable.requireCount(name, count);
    return count <= run
        ? reader.toTable(new ArrayList<>(rows.collectAsList()), null, reader.columns().id() >= 0)
        : spread(reader, rows, count, run);
  }

  /** A run's snapshots may be far more than its bodies. */
  private static Dataset<Row> withoutEarlySnapshots(SelectedRows reader, Dataset<Row> rows) {
    if (reader.columns().of("step") < 0 || reader.columns().of("time") < 0) return rows;
    Column step = reader.column("step");
    Column time = reader.column("time");
    if (!(rows.select(step).schema().fields()[0].dataType() instanceof NumericType)) return rows;
    Row ends =
        rows.agg(
                max(step),
                max(time),
                countDistinct(SelectedRows.column(SelectedRows.ID)),
                count(lit(1)))
            .head();
    // Bodies that all have their own names may have their own steps too.
    if (ends.getLong(2) == ends.getLong(3)) return rows;
    return rows.where(step.isNull().or(step.equalTo(ends.get(0))).or(time.equalTo(ends.get(1))));
  }

  private static Dataset<Row> lastFrame(SelectedRows reader, Dataset<Row> rows, long count) {
    List<String> clocks = FrameChoice.clocksOf(reader.columns());
    Map<List<Object>, Long> readings = new HashMap<>();
    for (Row group :
        rows.groupBy(clocks.stream().map(reader::column).toArray(Column[]::new))
            .count()
            .takeAsList(MAX_READINGS + 1)) {
      readings.put(
          IntStream.range(0, clocks.size())
              .mapToObj(i -> Objects.requireNonNullElse(group.get(i), (Object) ""))
              .toList(),
          group.getLong(clocks.size()));
    }
    if (readings.size() == 1) return rows;
    long names = rows.agg(countDistinct(SelectedRows.column(SelectedRows.ID))).head().getLong(0);
    FrameChoice choice = new FrameChoice(reader.name(), reader.columns(), readings);
    if (readings.size() > MAX_READINGS && names == count) return rows;
    if (readings.size() > MAX_READINGS) throw choice.unclear(clocks.get(0));
    return choice
        .last(names)
        .map(tick -> rows.where(reader.column(clocks.get(tick.clock())).equalTo(tick.value())))
        .orElse(rows);
  }

  private static SpreadBodies spread(
      SelectedRows reader, Dataset<Row> selected, long count, int run) {
    boolean ensemble = reader.columns().system() >= 0;
    Column id = SelectedRows.column(SelectedRows.ID);
    Dataset<Row> rows = selected;
    boolean named = reader.columns().id() >= 0 && !isConstant(selected, id);
    if (!named && !ensemble) rows = withPositions(rows);
    if (!named && ensemble) rows = rows.withColumn("s" + SelectedRows.ID, lit(null).cast("string"));

    Row first = rows.head();
    int runs =
        ensemble
            ? runsOfAnEnsemble(rows.sparkSession(), count, run)
            : (int) ((count - 1) / run + 1);
    Column key = ensemble ? SelectedRows.column(SelectedRows.SYSTEM) : id;
    Dataset<Row> dealt =
        rows.withColumn("position", monotonically_increasing_id()).repartitionByRange(runs, key);
    return SpreadBodies.of(
        dealt.javaRDD(),
        (partition, own) -> {
          // A shuffle's order is by chance, and bodies with no ids keep theirs.
          own.sort(Comparator.comparingLong(row -> row.getLong(row.size() - 1)));
          return reader.toTable(own, first, named || !ensemble);
        });
  }

  /**
   * A few for each core, since systems differ in cost; and enough systems in each to fill lanes.
   */
  public static int runsOfAnEnsemble(SparkSession spark, long bodies, int run) {
    return (int)
        Math.max(
            (bodies - 1) / run + 1,
            Math.min(bodies / 128, 4L * spark.sparkContext().defaultParallelism()));
  }

  private static boolean isConstant(Dataset<Row> rows, Column id) {
    Row ends = rows.agg(min(id), max(id), count(id), count(lit(1))).head();
    return ends.getLong(2) == ends.getLong(3) && ends.get(0).equals(ends.get(1));
  }

  /** With each row's position for its id. */
  private static Dataset<Row> withPositions(Dataset<Row> rows) {
    StructField[] fields = rows.schema().fields().clone();
    fields[SelectedRows.ID] =
        DataTypes.createStructField(fields[SelectedRows.ID].name(), DataTypes.LongType, false);
    return rows.sparkSession()
        .createDataFrame(
            rows.javaRDD()
                .zipWithIndex()
                .map(
                    each ->
                        RowFactory.create(
                            IntStream.range(0, each._1().size())
                                .mapToObj(
                                    at -> at == SelectedRows.ID ? each._2() : each._1().get(at))
                                .toArray())),
            DataTypes.createStructType(fields));
  }

  private static Dataset<Row> parquet(SparkSession spark, String name, Path path) {
    try {
      return ParquetFolder.read(spark, path, path);
    } catch (Exception e) { // Scala throws checked exceptions unannounced.
      throw new BadInputException(
          "Cannot read %s as Parquet: %s"
              .formatted(name, ExceptionUtils.getRootCause(e).getMessage()),
          e);
    }
  }
}
