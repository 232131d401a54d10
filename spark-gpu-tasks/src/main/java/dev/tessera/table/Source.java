package dev.tessera.table;

import dev.tessera.error.BadInputException;
import dev.tessera.settings.Setting;
import dev.tessera.spark.CachedResult;
import dev.tessera.spark.Engine;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A DataFrame's cached partitions, and the results that have been computed from them. */
final class Source implements AutoCloseable {
  private final Engine engine;
  private final Schema schema;
  private final CachedResult partitions;
  private final List<Integer> rows;
  private final Queue<CachedResult> results = new ConcurrentLinkedQueue<>();

  Source(Engine engine, JavaRDD<Row> records, Schema schema) {
    this.engine = engine;
    this.schema = schema;
    int count = records.getNumPartitions();
    if (count > Setting.MAX_RANKS) {
      throw new BadInputException(
          "A table has at most %d partitions, and this one has %d. Coalesce it first."
              .formatted(Setting.MAX_RANKS, count));
    }
    partitions =
        engine.load(
            "read a table", Math.max(1, count), count == 0 ? null : records, new RowPacker(schema));
    rows =
        partitions.measure((key, value) -> key == Schema.ROWS_KEY ? value.getInt() : -1).stream()
            .filter(found -> found >= 0)
            .toList();
  }

  TableProgram programOf(List<TableProgram.Stage> stages) {
    return new TableProgram(schema, rows, stages);
  }

  Dataset<Row> compute(TableProgram program, Schema output) {
    CachedResult result =
        engineFor(program).run("table", rows.size(), program, List.of(partitions));
    results.add(result);
    return engine
        .spark()
        .createDataFrame(
            result.mapShards((task, kept) -> RowUnpacker.open(task, kept, output)),
            output.struct());
  }

  String explain(TableProgram program) {
    return engineFor(program).explain(rows.size(), program);
  }

  @Override
  public void close() {
    results.forEach(CachedResult::close);
    partitions.close();
  }

  /** Partitions that need nothing from each other have no reason to run at once. */
  private Engine engineFor(TableProgram program) {
    boolean free = engine.settings().get(Setting.EXCHANGE) == Setting.Exchange.AUTO;
    return free && !program.mayExchange() ? engine.with(Setting.EXCHANGE.key(), "stages") : engine;
  }
}
