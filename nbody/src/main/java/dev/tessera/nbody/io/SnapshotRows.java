package dev.tessera.nbody.io;

import dev.tessera.nbody.integration.EnsembleModel;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The rows that show frames: step, time, an ensemble's system, id, a body's values, and the
 * constants without which those cannot be understood.
 *
 * @param values names from {@link BodyColumns#VALUES}
 * @param ensemble which also knows each system's own time, and its facts
 */
public record SnapshotRows(
    double dt, List<String> values, Map<String, Double> constants, @Nullable EnsembleModel ensemble)
    implements Serializable {
  /** What an ensemble's rows say of each system, besides its time. */
  public static final StructType FACTS =
      new StructType()
          .add("outcome", DataTypes.StringType, false)
          .add("energyError", DataTypes.DoubleType, false)
          .add("closestApproach", DataTypes.DoubleType, false);

  private static final long FORMAT_VERSION = 1;

  /** For bodies with the ids and systems of a table. */
  public StructType schema(BodyTable like) {
    Metadata version = new MetadataBuilder().putLong("tessera.snapshots", FORMAT_VERSION).build();
    StructType schema =
        new StructType()
            .add("step", DataTypes.LongType, false, version)
            .add("time", DataTypes.DoubleType, false);
    if (like.systems() != null) {
      schema = schema.add(like.header().system(), like.systems().type(), false);
    }
    schema = schema.add("id", like.ids().type(), false);
    for (String name : values) schema = schema.add(name, DataTypes.DoubleType, false);
    for (String name : constants.keySet()) schema = schema.add(name, DataTypes.DoubleType, false);
    for (StructField fact : ensemble == null ? new StructField[0] : FACTS.fields()) {
      schema = schema.add(fact);
    }
    return schema;
  }

  /** The records, of any width, that some bodies have at a step. */
  public Iterator<Row> rowsOf(long step, double[] records, BodyIds ids, @Nullable BodyIds systems) {
    int width = records.length / ids.size();
    int[] fields = values.stream().mapToInt(BodyColumns.VALUES::indexOf).toArray();
    List<List<Object>> facts =
        ensemble == null
            ? Collections.nCopies(ids.size(), List.<Object>of(timeOf(step)))
            : ensemble.describe(records);
    return IntStream.range(0, ids.size())
        .mapToObj(
            body -> {
              List<Object> cells = new ArrayList<>(List.of(step, facts.get(body).get(0)));
              if (systems != null) cells.add(systems.get(body));
              cells.add(ids.get(body));
              for (int field : fields) cells.add(records[width * body + field]);
              cells.addAll(constants.values());
              cells.addAll(facts.get(body).subList(1, facts.get(body).size()));
              return RowFactory.create(cells.toArray());
            })
        .iterator();
  }

  /** Adding zero keeps a backward run from starting at -0. */
  public double timeOf(long step) {
    return dt * (double) step + 0.0;
  }
}
