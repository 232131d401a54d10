package dev.tessera.nbody;

import dev.tessera.Tessera;
import dev.tessera.error.BadInputException;
import dev.tessera.nbody.io.BodyColumns;
import dev.tessera.nbody.io.BodyHeader;
import dev.tessera.nbody.io.BodyIds;
import dev.tessera.nbody.io.BodySource;
import dev.tessera.nbody.io.BodyTable;
import dev.tessera.nbody.io.PlummerSphere;
import dev.tessera.nbody.io.SparkBodies;
import dev.tessera.nbody.io.SpreadBodies;
import dev.tessera.nbody.model.InitialConditions;
import dev.tessera.text.TextOptions;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The start of a simulation: each body's id and position and, for gravity, its mass and velocity.
 * Immutable. Over 262,144 bodies of a DataFrame, Parquet or a sphere stay on the executors.
 * Whatever cannot be read is a {@link BadInputException}.
 */
public final class Bodies {
  private static final String SYSTEM = "system";

  private final BodySource source;

  Bodies(BodySource source) {
    this.source = source;
  }

  /**
   * From the columns x, y, z and, where present, id, mass, vx, vy and vz, in the order of the ids.
   * Of several snapshots, the last is taken. Columns G, softening, box and radius give a run's
   * defaults. In place of a position and a velocity, a body may have the orbital elements a, e,
   * inc, node, peri and f.
   */
  public static Bodies of(Dataset<Row> frame) {
    return new Bodies(SparkBodies.of("The DataFrame", frame, null, SpreadBodies.RUN));
  }

  /**
   * An ensemble: the bodies that share a value of the column are a system, apart from all others.
   */
  public static Bodies of(Dataset<Row> frame, String systemColumn) {
    return new Bodies(SparkBodies.of("The DataFrame", frame, systemColumn, SpreadBodies.RUN));
  }

  /** From a text table or Parquet, on any Hadoop file system. */
  public static Bodies read(Tessera tessera, String path) {
    return read(tessera, path, Map.of());
  }

  /**
   * The same, for a text table that leaves something open.
   *
   * @param options {@code header}: true or false; {@code labels}: 1 if the first column has the
   *     ids, 0 if none has; {@code separator}: a mark, tab or space; {@code encoding}: a charset's
   *     name; {@code system}: the column of an ensemble's systems, also in Parquet
   */
  public static Bodies read(Tessera tessera, String path, Map<String, String> options) {
    Map<String, String> ofText = new HashMap<>(options);
    String system = ofText.remove(SYSTEM);
    return new Bodies(SparkBodies.read(tessera.engine(), path, TextOptions.of(ofText), system));
  }

  /** A Plummer sphere of equal masses that add up to 1. With G = 1 its energy is near -1/4. */
  public static Bodies plummer(int count, long seed) {
    return new Bodies(PlummerSphere.of(count, seed));
  }

  /** Beads scattered over a cube around the origin, with no overlap where there is room. */
  public static Bodies beads(int count, double side, double radius, long seed) {
    String name = "The cube of beads";
    BodyTable.requireCount(name, count);
    Arguments.positive("The radius", radius);
    Arguments.positive("The cube's side", side);
    BodyHeader header =
        BodyHeader.named(name, BodyColumns.VALUES.subList(3, BodyColumns.VALUES.size()));
    return new Bodies(
        new BodyTable(
            header,
            BodyIds.counting(count),
            InitialConditions.beads(count, side, radius, seed),
            null));
  }

  public int size() {
    return source.size();
  }

  BodySource source() {
    return source;
  }

  BodyTable table() {
    return source.collect();
  }
}
