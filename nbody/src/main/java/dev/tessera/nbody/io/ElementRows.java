package dev.tessera.nbody.io;

import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.Orbits;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** Turns snapshots' positions and velocities into elements about each system's heaviest body. */
public final class ElementRows {
  private ElementRows() {}

  /** The primary's own elements are null. The columns ahead of id tell a frame's system. */
  public static Dataset<Row> of(Dataset<Row> snapshots) {
    StructField[] fields = snapshots.schema().fields().clone();
    int id = snapshots.schema().fieldIndex("id");
    int mass = snapshots.schema().fieldIndex("mass");
    int x = snapshots.schema().fieldIndex("x");
    int g = snapshots.schema().fieldIndex("G");
    int width = fields.length;
    for (int i = 0; i < Orbits.ELEMENTS.size(); i++) {
      fields[x + i] =
          DataTypes.createStructField(Orbits.ELEMENTS.get(i), DataTypes.DoubleType, true);
    }
    Dataset<Row> plain = SelectedRows.numbered(snapshots);
    Column[] keys = IntStream.range(0, id).mapToObj(SelectedRows::column).toArray(Column[]::new);
    Column candidate =
        functions.struct(
            Stream.concat(
                    Stream.of(functions.negate(SelectedRows.column(mass)), SelectedRows.column(id)),
                    IntStream.range(x, x + Frame.MASS).mapToObj(SelectedRows::column))
                .toArray(Column[]::new));
    Dataset<Row> joined =
        plain
            .withColumn("position", functions.monotonically_increasing_id())
            .join(
                plain.groupBy(keys).agg(functions.min(candidate).as("primary")),
                Arrays.copyOf(plain.columns(), id))
            .orderBy("position");
    JavaRDD<Row> rows =
        joined
            .javaRDD()
            .map(
                row -> {
                  Row primary = row.getStruct(width + 1);
                  double[] relative =
                      IntStream.range(0, Frame.MASS)
                          .mapToDouble(i -> row.getDouble(x + i) - primary.getDouble(2 + i))
                          .toArray();
                  double[] elements =
                      Orbits.elementsOf(
                          relative,
                          row.getDouble(g) * (row.getDouble(mass) - primary.getDouble(0)));
                  Object[] cells = IntStream.range(0, width).mapToObj(row::get).toArray();
                  for (int i = 0; i < elements.length; i++) {
                    cells[x + i] = row.get(id).equals(primary.get(1)) ? null : elements[i];
                  }
                  return RowFactory.create(cells);
                });
    return snapshots.sparkSession().createDataFrame(rows, DataTypes.createStructType(fields));
  }
}
