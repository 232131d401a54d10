package dev.tessera.ml;

import dev.tessera.dense.LeastSquares;
import dev.tessera.dense.Linalg;
import dev.tessera.dense.TiledMatrix;
import java.util.stream.IntStream;
import org.apache.spark.ml.Estimator;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.regression.LinearRegressionModel;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWriter;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Ordinary least squares by QR, for any width. Where many coefficients fit equally well, it gives
 * the shortest. Its model is Spark's own, without a summary.
 */
public final class LeastSquaresRegressor extends Estimator<LinearRegressionModel>
    implements MLWritable {
  private static final long serialVersionUID = 1L;

  private final String uid;

  public LeastSquaresRegressor() {
    this(Identifiable.randomUID("leastSquares"));
  }

  public LeastSquaresRegressor(String uid) {
    this.uid = uid;
    setDefault(featuresCol(), "features");
    setDefault(labelCol(), "label");
    setDefault(predictionCol(), "prediction");
    setDefault(fitIntercept(), true);
  }

  public static MLReader<LeastSquaresRegressor> read() {
    return new DefaultParamsReader<>();
  }

  public Param<String> featuresCol() {
    return Stages.featuresCol(this);
  }

  public LeastSquaresRegressor setFeaturesCol(String value) {
    set(featuresCol(), value);
    return this;
  }

  public Param<String> labelCol() {
    return Stages.labelCol(this);
  }

  public LeastSquaresRegressor setLabelCol(String value) {
    set(labelCol(), value);
    return this;
  }

  public Param<String> predictionCol() {
    return Stages.predictionCol(this);
  }

  public LeastSquaresRegressor setPredictionCol(String value) {
    set(predictionCol(), value);
    return this;
  }

  public BooleanParam fitIntercept() {
    return new BooleanParam(this, "fitIntercept", "whether to fit a constant");
  }

  public LeastSquaresRegressor setFitIntercept(boolean value) {
    set(fitIntercept(), value);
    return this;
  }

  @Override
  public LinearRegressionModel fit(Dataset<?> rows) {
    transformSchema(rows.schema());
    try (TiledMatrix both =
        Stages.load(rows, getOrDefault(featuresCol()), getOrDefault(labelCol()))) {
      int width = Math.toIntExact(both.cols() - 1);
      double[] means =
          (boolean) getOrDefault(fitIntercept())
              ? both.columnMeans().toArray()[0]
              : new double[width + 1];
      TiledMatrix centred =
          (boolean) getOrDefault(fitIntercept()) ? both.subtract(both.columnMeans()) : both;
      try (LeastSquares fit = Linalg.lstsq(Stages.allButLast(centred), Stages.last(centred))) {
        double[] slopes = fit.solution().transpose().toArray()[0];
        double intercept =
            means[width]
                - IntStream.range(0, width).mapToDouble(at -> slopes[at] * means[at]).sum();
        LinearRegressionModel model =
            new LinearRegressionModel(uid, new DenseVector(slopes), intercept);
        return copyValues(model, ParamMap.empty()).setParent(this);
      }
    }
  }

  @Override
  public StructType transformSchema(StructType schema) {
    Stages.requireLabel(schema, getOrDefault(labelCol()));
    return Stages.added(
        schema, getOrDefault(featuresCol()), DataTypes.DoubleType, getOrDefault(predictionCol()));
  }

  @Override
  public String uid() {
    return uid;
  }

  @Override
  public LeastSquaresRegressor copy(ParamMap extra) {
    return defaultCopy(extra);
  }

  @Override
  public MLWriter write() {
    return new DefaultParamsWriter(this);
  }
}
