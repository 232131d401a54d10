package dev.tessera.nbody;

import dev.tessera.error.BadInputException;
import dev.tessera.nbody.io.BodyOutput;
import dev.tessera.nbody.io.ElementRows;
import dev.tessera.nbody.io.Progress;
import dev.tessera.nbody.io.Sample;
import dev.tessera.nbody.io.SnapshotRows;
import dev.tessera.nbody.io.TrajectoryPage;
import dev.tessera.nbody.model.Model;
import dev.tessera.spark.Engine;
import dev.tessera.spark.HadoopFiles;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** A finished simulation. It holds none of the executors' memory, and need not be closed. */
public final class Trajectory {
  /**
   * What this call did, without any earlier run that it resumed.
   *
   * @param seconds the driver's wall time for the steps, from bodies cached on the executors to
   *     frames cached there; measuring and saving are not in it
   */
  public record Effort(long steps, double seconds, int ranks) {}

  record Run(
      FrameKeeper keeper, Model model, Progress progress, SnapshotRows shape, Effort effort) {}

  private final Engine engine;
  private final Run run;
  private final Progress progress;
  private final List<String> quantities;
  private final boolean inElements;

  Trajectory(Engine engine, Run run, boolean inElements) {
    this.engine = engine;
    this.run = run;
    this.inElements = inElements;
    progress = run.progress;
    quantities = run.model.quantities();
  }

  /** A row for each body in each snapshot: step, time, id, its values and the run's constants. */
  public Dataset<Row> snapshots() {
    return shown(run.keeper.snapshots(progress, run.shape));
  }

  /** The last snapshot alone. */
  public Dataset<Row> finalState() {
    return shown(run.keeper.finalState(progress, run.shape));
  }

  /**
   * A row for each system of an ensemble: its name, the time that it reached, its outcome (intact,
   * collision or escape), its relative energyError and its closestApproach.
   */
  public Dataset<Row> systems() {
    if (run.shape.ensemble() == null) {
      throw new BadInputException(
          "This run is no ensemble. Name the bodies' system column to make it one.");
    }
    Dataset<Row> state = run.keeper.finalState(progress, run.shape);
    Column system = state.col("`" + state.columns()[2].replace("`", "``") + "`");
    Stream<Column> facts = Stream.of(SnapshotRows.FACTS.fieldNames()).map(state::col);
    return state
        .select(Stream.concat(Stream.of(system, state.col("time")), facts).toArray(Column[]::new))
        .distinct()
        .orderBy(system);
  }

  /**
   * This run, with orbital elements for positions and velocities in its snapshots and files: a, e,
   * inc, node, peri and f, in radians, about the heaviest body of each system, whose own are null.
   */
  public Trajectory inElements() {
    if (!run.shape.constants().containsKey("G")) {
      throw new BadInputException("Only gravity has orbital elements.");
    }
    return new Trajectory(engine, run, true);
  }

  /** A row for each measured step, with the columns of {@link #first}. */
  public Dataset<Row> history() {
    StructType schema = new StructType().add("step", DataTypes.LongType, false);
    schema = schema.add("time", DataTypes.DoubleType, false);
    for (String name : quantities) schema = schema.add(name, DataTypes.DoubleType, false);
    List<Row> rows =
        progress.samples().stream()
            .map(sample -> RowFactory.create(fieldsOf(sample).values().toArray()))
            .toList();
    return engine.spark().createDataFrame(rows, schema);
  }

  /** The rows of {@link #history}, with no Spark job. */
  public List<Map<String, Number>> measurements() {
    return progress.samples().stream().map(this::fieldsOf).toList();
  }

  /**
   * A quantity at step 0. Gravity has energy, kinetic, potential, momentum as px, py, pz, and
   * angular momentum about the origin as lx, ly, lz. An ensemble has their sums, its systems, and
   * how many have collided, escaped and drifted. Brownian dynamics has meanSquaredDisplacement,
   * diffusion and longTimeDiffusion.
   */
  public double first(String quantity) {
    return progress.samples().get(0).quantity(indexOf(quantity));
  }

  /** A quantity at the last step; see {@link #first}. */
  public double last(String quantity) {
    return progress.samples().get(progress.samples().size() - 1).quantity(indexOf(quantity));
  }

  /** All that the paths depend on, defaults and the tile included. */
  public Map<String, Object> settings() {
    return Collections.unmodifiableMap(progress.settings());
  }

  public Effort effort() {
    return run.effort;
  }

  /**
   * Writes the final state if the path ends in .csv, and else a Parquet folder of all snapshots. An
   * earlier output is replaced, and any other folder is refused.
   */
  public void write(String path) {
    BodyOutput output = new BodyOutput(path, engine.hadoopConf());
    if (output.isCsv()) {
      output.writeCsv(finalState());
    } else {
      output.writeParquet(snapshots(), settings());
    }
  }

  /** A page that stands alone, with the history as plots and the bodies' paths. */
  public String toHtml() {
    List<Object> ids = run.keeper.firstIds(TrajectoryPage.MOST_NAMED);
    return new TrajectoryPage(progress, run.model.blocks().bodies(), ids, quantities, run.shape)
        .render();
  }

  /** Writes {@link #toHtml} to any Hadoop file system. */
  public void writeHtml(String path) {
    HadoopFiles.write(
        HadoopFiles.writable(path, engine.hadoopConf()),
        engine.hadoopConf(),
        out -> out.write(toHtml().getBytes(StandardCharsets.UTF_8)));
  }

  private Dataset<Row> shown(Dataset<Row> rows) {
    return inElements ? ElementRows.of(rows) : rows;
  }

  private Map<String, Number> fieldsOf(Sample sample) {
    Map<String, Number> fields = new LinkedHashMap<>();
    fields.put("step", sample.step());
    fields.put("time", run.shape.timeOf(sample.step()));
    for (int i = 0; i < quantities.size(); i++) fields.put(quantities.get(i), sample.quantity(i));
    return fields;
  }

  private int indexOf(String quantity) {
    if (quantities.contains(quantity)) return quantities.indexOf(quantity);
    throw new BadInputException(
        "There is no quantity '%s'. This run has %s."
            .formatted(quantity, String.join(", ", quantities)));
  }
}
