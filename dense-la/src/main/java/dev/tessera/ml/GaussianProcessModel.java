package dev.tessera.ml;

import dev.tessera.Tessera;
import dev.tessera.dense.GaussianProcess;
import dev.tessera.dense.TiledMatrix;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.fs.Path;
import org.apache.spark.annotation.DeveloperApi;
import org.apache.spark.ml.Model;
import org.apache.spark.ml.functions;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWriter;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A fitted {@link GaussianProcessRegressor}. Its copies share the factor, which closing frees. */
public final class GaussianProcessModel extends Model<GaussianProcessModel>
    implements MLWritable, AutoCloseable {
  private static final long serialVersionUID = 1L;
  private static final String PROCESS = "process";

  private final String uid;
  private final transient @Nullable GaussianProcess process;

  /** For Spark's reader of parameters. It has no process. */
  @DeveloperApi
  public GaussianProcessModel(String uid) {
    this(uid, null);
  }

  GaussianProcessModel(String uid, @Nullable GaussianProcess process) {
    this.uid = uid;
    this.process = process;
    setDefault(featuresCol(), "features");
    setDefault(predictionCol(), "prediction");
    setDefault(varianceCol(), "");
  }

  public static MLReader<GaussianProcessModel> read() {
    return new MLReader<>() {
      @Override
      public GaussianProcessModel load(String path) {
        GaussianProcessModel bare =
            new DefaultParamsReader<GaussianProcessModel>().session(sparkSession()).load(path);
        GaussianProcess process =
            GaussianProcess.load(Tessera.of(sparkSession()), new Path(path, PROCESS).toString());
        return bare.copyValues(new GaussianProcessModel(bare.uid, process), ParamMap.empty());
      }
    };
  }

  /** With the fitted parameters, and all else that a process can do. */
  public GaussianProcess process() {
    return Objects.requireNonNull(process, "This model was neither fitted nor loaded");
  }

  public Param<String> featuresCol() {
    return Stages.featuresCol(this);
  }

  public GaussianProcessModel setFeaturesCol(String value) {
    set(featuresCol(), value);
    return this;
  }

  public Param<String> predictionCol() {
    return Stages.predictionCol(this);
  }

  public GaussianProcessModel setPredictionCol(String value) {
    set(predictionCol(), value);
    return this;
  }

  public Param<String> varianceCol() {
    return Stages.varianceCol(this);
  }

  public GaussianProcessModel setVarianceCol(String value) {
    set(varianceCol(), value);
    return this;
  }

  /**
   * An action. Predictions are joined to the rows by their features, since a frame may give its
   * rows in another order each time.
   */
  @Override
  public Dataset<Row> transform(Dataset<?> rows) {
    transformSchema(rows.schema());
    String features = getOrDefault(featuresCol());
    Column given = rows.col("`" + features.replace("`", "``") + "`");
    Column site =
        rows.schema().apply(features).dataType().equals(SQLDataTypes.VectorType())
            ? functions.vector_to_array(given, "float64")
            : given;
    String key = uid + "_site";
    Dataset<Row> keyed = rows.withColumn(key, site);
    Dataset<Row> predicted = predict(keyed.select(key).na().drop().distinct(), key);
    return keyed.join(predicted, key, "left").drop(key);
  }

  @Override
  public StructType transformSchema(StructType schema) {
    return Stages.added(
        schema,
        getOrDefault(featuresCol()),
        DataTypes.DoubleType,
        getOrDefault(predictionCol()),
        getOrDefault(varianceCol()));
  }

  @Override
  public String uid() {
    return uid;
  }

  @Override
  public GaussianProcessModel copy(ParamMap extra) {
    return copyValues(new GaussianProcessModel(uid, process), extra).setParent(parent());
  }

  @Override
  public MLWriter write() {
    return new MLWriter() {
      @Override
      public void saveImpl(String path) {
        new DefaultParamsWriter(GaussianProcessModel.this).saveImpl(path);
        process().save(new Path(path, PROCESS).toString());
      }
    };
  }

  @Override
  public void close() {
    process().close();
  }

  private Dataset<Row> predict(Dataset<Row> sites, String key) {
    String variance = getOrDefault(varianceCol());
    String[] names =
        variance.isEmpty()
            ? new String[] {key, getOrDefault(predictionCol())}
            : new String[] {key, getOrDefault(predictionCol()), variance};
    if (sites.isEmpty()) {
      StructType schema =
          Stages.added(
              sites.schema(),
              key,
              DataTypes.DoubleType,
              Arrays.copyOfRange(names, 1, names.length));
      return sites.sparkSession().createDataFrame(List.<Row>of(), schema);
    }
    Tessera tessera = Tessera.of(sites.sparkSession()).with("precision", "fp64");
    try (TiledMatrix at =
        TiledMatrix.fromRows(tessera, sites.withColumn("at", sites.col(key)), key, "at")) {
      return (variance.isEmpty() ? process().predictMean(at) : process().predict(at))
          .toDataFrame()
          .toDF(names);
    }
  }
}
