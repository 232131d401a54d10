package dev.tessera.nbody.io;

import dev.tessera.error.BadInputException;
import dev.tessera.nbody.model.Frame;
import dev.tessera.text.RowLabels;
import dev.tessera.text.TextTable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a DataFrame that bodies need, and how their rows become a table. A row has a
 * frame's values, the id, the system, and then other cells.
 *
 * @param others the frame's columns for those: clocks, constants, and text that may name a total
 */
record SelectedRows(String name, BodyColumns columns, List<Integer> others)
    implements Serializable {
  static final int ID = Frame.WIDTH;
  static final int SYSTEM = ID + 1;

  private static final List<DataType> WHOLE_TYPES =
      List.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);

  static SelectedRows of(String name, Dataset<Row> frame, @Nullable String system) {
    BodyColumns columns = BodyColumns.of(name, List.of(frame.columns()), system);
    List<Integer> others = new ArrayList<>(new BodyRows<>(name, columns, true).otherColumns());
    StructField[] fields = frame.schema().fields();
    IntStream.range(0, fields.length)
        .filter(
            at ->
                at != columns.id()
                    && at != columns.system()
                    && fields[at].dataType() instanceof StringType)
        .forEach(others::add);
    return new SelectedRows(name, columns, others);
  }

  /** A selected column, by its place. */
  static Column column(int place) {
    return functions.col("s" + place);
  }

  /** That of a clock or a constant. */
  Column column(String meaning) {
    return column(SYSTEM + 1 + others.indexOf(columns.of(meaning)));
  }

  Dataset<Row> select(Dataset<Row> frame) {
    StructField[] fields = frame.schema().fields();
    List<Column> wanted = new ArrayList<>();
    for (String value : BodyColumns.VALUES) {
      int at = columns.of(value);
      if (at >= 0 && !(fields[at].dataType() instanceof NumericType)) {
        throw new BadInputException(
            "%s: the column %s is of type %s. Cast it to double."
                .formatted(
                    name,
                    TextTable.quote(fields[at].name()),
                    fields[at].dataType().simpleString()));
      }
      wanted.add(at < 0 ? functions.lit(0.0) : column(at).cast("double"));
    }
    for (int at : new int[] {columns.id(), columns.system()}) {
      boolean whole = at >= 0 && WHOLE_TYPES.contains(fields[at].dataType());
      wanted.add((at < 0 ? functions.lit(null) : column(at)).cast(whole ? "long" : "string"));
    }
    for (int at : others) {
      wanted.add(
          column(at).cast(fields[at].dataType() instanceof NumericType ? "double" : "string"));
    }
    // Users' names may hold dots, or differ only in case.
    return numbered(numbered(frame).select(wanted.toArray(Column[]::new)));
  }

  /**
   * Puts rows in the order of their systems and ids, so that partitioning changes nothing.
   *
   * @param first the table's first row, if these are not all
   */
  BodyTable toTable(List<Row> rows, @Nullable Row first, boolean named) {
    BodyRows<Object> bodies = new BodyRows<>(name, columns, first == null);
    refuseTotals(rows, first == null ? rows.get(0) : first);
    if (named) sortBy(ID, "an id", rows);
    if (columns.system() >= 0) sortBy(SYSTEM, "a system", rows);
    for (int i = 0; i < rows.size(); i++) {
      // The heap need not hold a row twice.
      Row row = rows.set(i, Row.empty());
      bodies.add(
          valuesOf(Objects.requireNonNullElse(row.get(ID), i), row),
          row.get(ID),
          row.get(SYSTEM),
          0,
          column -> Objects.requireNonNullElse(row.get(SYSTEM + 1 + others.indexOf(column)), ""));
    }
    return bodies.toTable(BodyIds::of);
  }

  static Dataset<Row> numbered(Dataset<Row> frame) {
    return frame.toDF(
        IntStream.range(0, frame.columns().length).mapToObj(i -> "s" + i).toArray(String[]::new));
  }

  /** A word that all rows have sets none apart. */
  private void refuseTotals(List<Row> rows, Row first) {
    for (int at = ID; at <= SYSTEM + others.size(); at++) {
      boolean varies = false;
      for (Row row : rows) {
        if (Objects.equals(row.get(at), first.get(at))) continue;
        varies = true;
        refuseTotal(row.get(at));
      }
      if (varies) refuseTotal(first.get(at));
    }
  }

  private void refuseTotal(Object cell) {
    if (cell instanceof String label
        && (RowLabels.isTotal(label) || TextBodies.AVERAGE.matcher(label).matches())) {
      throw new BadInputException(
          "%s: the row %s may sum up the others. Filter it out or, if it is a body, rename it."
              .formatted(name, TextTable.quote(label)));
    }
  }

  private double[] valuesOf(Object id, Row row) {
    ElementColumns elements = columns.elements();
    double[] values = new double[Frame.WIDTH];
    Arrays.setAll(values, field -> row.isNullAt(field) ? Double.NaN : row.getDouble(field));
    boolean primary = elements != null && Double.isNaN(values[0]);
    for (int field = 0; field < values.length; field++) {
      if (primary && field != Frame.MASS && Double.isNaN(values[field])) values[field] = 0;
      if (!Double.isFinite(values[field]) || (field == Frame.MASS && values[field] < 0)) {
        throw new BadInputException(
            "%s: the %s of body %s is %s. Give it a finite number%s."
                .formatted(
                    name,
                    columns.nameOf(field),
                    describe(id, row),
                    row.get(field),
                    field == Frame.MASS ? " that is not negative" : ""));
      }
    }
    String fault = elements == null ? null : elements.convert(values);
    if (fault != null) {
      throw new BadInputException("%s, body %s: %s".formatted(name, describe(id, row), fault));
    }
    return values;
  }

  private static String describe(Object id, Row row) {
    return TextTable.quote(id.toString())
        + (row.isNullAt(SYSTEM) ? "" : " of system " + TextTable.quote(row.get(SYSTEM).toString()));
  }

  private void sortBy(int key, String what, List<Row> rows) {
    if (rows.stream().anyMatch(row -> row.isNullAt(key))) {
      throw new BadInputException(
          "%s: %s is null. Give each body one, or drop the column.".formatted(name, what));
    }
    rows.sort(
        rows.get(0).get(key) instanceof Long
            ? Comparator.<Row>comparingLong(row -> row.getLong(key))
            : Comparator.<Row, String>comparing(row -> row.getString(key)));
  }
}
