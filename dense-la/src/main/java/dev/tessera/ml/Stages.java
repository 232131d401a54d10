package dev.tessera.ml;

import dev.tessera.Tessera;
import dev.tessera.dense.Rows;
import dev.tessera.dense.TiledMatrix;
import dev.tessera.error.BadInputException;
import dev.tessera.text.TextTable;
import java.util.List;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.Params;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;

/** What the stages share. A parameter equals any other of its stage and name. */
final class Stages {
  private Stages() {}

  /** For Python, as are the next two. Py4J calls public methods of a class that is not. */
  public static Params named(String name, String uid) {
    return switch (name) {
      case "PCA" -> new PCA(uid);
      case "LeastSquaresRegressor" -> new LeastSquaresRegressor(uid);
      default -> new GaussianProcessRegressor(uid);
    };
  }

  public static void set(Params stage, String name, String json) {
    Param<Object> param = stage.getParam(name);
    stage.set(param, param.jsonDecode(json));
  }

  public static Params copy(Params stage) {
    return stage.copy(ParamMap.empty());
  }

  static Param<String> featuresCol(Params stage) {
    return new Param<>(stage, "featuresCol", "the column of features: vectors or arrays");
  }

  static Param<String> labelCol(Params stage) {
    return new Param<>(stage, "labelCol", "the column of values");
  }

  static Param<String> predictionCol(Params stage) {
    return new Param<>(stage, "predictionCol", "the column of predictions");
  }

  static Param<String> varianceCol(Params stage) {
    return new Param<>(
        stage, "varianceCol", "the column of variances without the noise; none if empty");
  }

  /**
   * Cached, in FP64. It is one matrix, since a frame may give its rows in another order each time.
   */
  static TiledMatrix load(Dataset<?> rows, String... columns) {
    Tessera tessera = Tessera.of(rows.sparkSession()).with("precision", "fp64");
    return TiledMatrix.fromRows(tessera, Rows.of(rows.toDF()).columns(columns));
  }

  static TiledMatrix allButLast(TiledMatrix matrix) {
    return matrix.slice(0, matrix.rows(), 0, matrix.cols() - 1);
  }

  static TiledMatrix last(TiledMatrix matrix) {
    return matrix.slice(0, matrix.rows(), matrix.cols() - 1, matrix.cols());
  }

  /** An output with no name is left out. */
  static StructType added(StructType schema, String input, DataType type, String... outputs) {
    List<String> known = List.of(schema.fieldNames());
    if (!known.contains(input)) {
      throw new BadInputException(
          "There is no column %s among %s.".formatted(TextTable.quote(input), known));
    }
    StructType result = schema;
    for (String output : outputs) {
      if (known.contains(output)) {
        throw new BadInputException(
            "There is already a column %s.".formatted(TextTable.quote(output)));
      }
      if (!output.isEmpty()) result = result.add(output, type);
    }
    return result;
  }

  /** The label is a number, so it is the matrix's last column. */
  static void requireLabel(StructType schema, String label) {
    added(schema, label, DataTypes.DoubleType);
    if (!(schema.apply(label).dataType() instanceof NumericType)) {
      throw new BadInputException(
          "The column %s must hold numbers.".formatted(TextTable.quote(label)));
    }
  }
}
