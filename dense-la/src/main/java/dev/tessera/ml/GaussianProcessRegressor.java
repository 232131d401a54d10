package dev.tessera.ml;

import dev.tessera.Tessera;
import dev.tessera.dense.GaussianProcess;
import dev.tessera.dense.Kernel;
import dev.tessera.dense.ProcessOptions;
import dev.tessera.dense.TiledMatrix;
import org.apache.spark.ml.Estimator;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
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
 * A {@link GaussianProcess} as a stage of a pipeline. It takes the session's settings, and FP64.
 */
public final class GaussianProcessRegressor extends Estimator<GaussianProcessModel>
    implements MLWritable {
  private static final long serialVersionUID = 1L;

  private final String uid;

  public GaussianProcessRegressor() {
    this(Identifiable.randomUID("gaussianProcess"));
  }

  public GaussianProcessRegressor(String uid) {
    this.uid = uid;
    setDefault(featuresCol(), "features");
    setDefault(labelCol(), "label");
    setDefault(predictionCol(), "prediction");
    setDefault(varianceCol(), "");
    setDefault(kernel(), Kernel.matern(1.5, 1, 1));
    setDefault(noise(), 0.1);
    setDefault(mean(), "constant");
    setDefault(tolerance(), 0.0);
    setDefault(optimize(), true);
    setDefault(reml(), false);
    setDefault(maxIter(), 2000);
  }

  public static MLReader<GaussianProcessRegressor> read() {
    return new DefaultParamsReader<>();
  }

  public Param<String> featuresCol() {
    return Stages.featuresCol(this);
  }

  public GaussianProcessRegressor setFeaturesCol(String value) {
    set(featuresCol(), value);
    return this;
  }

  public Param<String> labelCol() {
    return Stages.labelCol(this);
  }

  public GaussianProcessRegressor setLabelCol(String value) {
    set(labelCol(), value);
    return this;
  }

  public Param<String> predictionCol() {
    return Stages.predictionCol(this);
  }

  public GaussianProcessRegressor setPredictionCol(String value) {
    set(predictionCol(), value);
    return this;
  }

  public Param<String> varianceCol() {
    return Stages.varianceCol(this);
  }

  public GaussianProcessRegressor setVarianceCol(String value) {
    set(varianceCol(), value);
    return this;
  }

  public Param<Kernel> kernel() {
    return new KernelParam(this);
  }

  public GaussianProcessRegressor setKernel(Kernel value) {
    set(kernel(), value);
    return this;
  }

  public DoubleParam noise() {
    return new DoubleParam(this, "noise", "the variance of each value's error");
  }

  public GaussianProcessRegressor setNoise(double value) {
    set(noise(), value);
    return this;
  }

  public Param<String> mean() {
    return new Param<>(this, "mean", "zero, constant or linear");
  }

  public GaussianProcessRegressor setMean(String value) {
    set(mean(), value);
    return this;
  }

  public DoubleParam tolerance() {
    return new DoubleParam(this, "tolerance", "of compressed tiles; 0 for dense ones");
  }

  public GaussianProcessRegressor setTolerance(double value) {
    set(tolerance(), value);
    return this;
  }

  public BooleanParam optimize() {
    return new BooleanParam(
        this, "optimize", "whether the kernel and the noise only start a search");
  }

  public GaussianProcessRegressor setOptimize(boolean value) {
    set(optimize(), value);
    return this;
  }

  public BooleanParam reml() {
    return new BooleanParam(this, "reml", "whether a search uses the restricted likelihood");
  }

  public GaussianProcessRegressor setReml(boolean value) {
    set(reml(), value);
    return this;
  }

  public IntParam maxIter() {
    return new IntParam(this, "maxIter", "the most evaluations of each likelihood");
  }

  public GaussianProcessRegressor setMaxIter(int value) {
    set(maxIter(), value);
    return this;
  }

  @Override
  public GaussianProcessModel fit(Dataset<?> rows) {
    transformSchema(rows.schema());
    ProcessOptions options =
        ProcessOptions.defaults()
            .noise((double) getOrDefault(noise()))
            .mean(getOrDefault(mean()))
            .maxEvaluations((int) getOrDefault(maxIter()));
    double error = (double) getOrDefault(tolerance());
    if (error != 0) options = options.tolerance(error);
    if ((boolean) getOrDefault(reml())) options = options.reml();
    Tessera tessera = Tessera.of(rows.sparkSession()).with("precision", "fp64");
    Kernel start = getOrDefault(kernel());
    try (TiledMatrix both =
        Stages.load(rows, getOrDefault(featuresCol()), getOrDefault(labelCol()))) {
      TiledMatrix points = Stages.allButLast(both);
      GaussianProcess process =
          (boolean) getOrDefault(optimize())
              ? GaussianProcess.optimize(tessera, points, Stages.last(both), start, options)
              : GaussianProcess.fit(tessera, points, Stages.last(both), start, options);
      return copyValues(new GaussianProcessModel(uid, process), ParamMap.empty()).setParent(this);
    }
  }

  @Override
  public StructType transformSchema(StructType schema) {
    Stages.requireLabel(schema, getOrDefault(labelCol()));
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
  public GaussianProcessRegressor copy(ParamMap extra) {
    return defaultCopy(extra);
  }

  @Override
  public MLWriter write() {
    return new DefaultParamsWriter(this);
  }

  private static final class KernelParam extends Param<Kernel> {
    private static final long serialVersionUID = 1L;

    KernelParam(Identifiable stage) {
      super(stage, "kernel", "the covariance function");
    }

    @Override
    public String jsonEncode(Kernel kernel) {
      return kernel.toJson();
    }

    @Override
    public Kernel jsonDecode(String json) {
      return Kernel.fromJson(json);
    }
  }
}
