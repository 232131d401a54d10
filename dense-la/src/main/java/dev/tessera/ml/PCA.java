package dev.tessera.ml;

import dev.tessera.dense.Linalg;
import dev.tessera.dense.Pca;
import dev.tessera.dense.TiledMatrix;
import dev.tessera.error.BadInputException;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.spark.ml.Estimator;
import org.apache.spark.ml.feature.PCAModel;
import org.apache.spark.ml.linalg.DenseMatrix;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.linalg.SQLDataTypes;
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
import org.apache.spark.sql.types.StructType;

/**
 * Spark's PCA for any width. It gives Spark's own model, which does not centre the rows that it
 * transforms.
 */
public final class PCA extends Estimator<PCAModel> implements MLWritable {
  private static final long serialVersionUID = 1L;

  private final String uid;

  public PCA() {
    this(Identifiable.randomUID("pca"));
  }

  public PCA(String uid) {
    this.uid = uid;
    setDefault(inputCol(), "features");
    setDefault(outputCol(), uid + "__output");
  }

  public static MLReader<PCA> read() {
    return new DefaultParamsReader<>();
  }

  public IntParam k() {
    return new IntParam(this, "k", "the number of components");
  }

  public PCA setK(int value) {
    set(k(), value);
    return this;
  }

  public Param<String> inputCol() {
    return new Param<>(this, "inputCol", "the column of vectors");
  }

  public PCA setInputCol(String value) {
    set(inputCol(), value);
    return this;
  }

  public Param<String> outputCol() {
    return new Param<>(this, "outputCol", "the column of scores");
  }

  public PCA setOutputCol(String value) {
    set(outputCol(), value);
    return this;
  }

  @Override
  public PCAModel fit(Dataset<?> rows) {
    transformSchema(rows.schema());
    if (!isDefined(k())) throw new BadInputException("Set k, the number of components.");
    int count = (int) getOrDefault(k());
    try (TiledMatrix matrix = Stages.load(rows, getOrDefault(inputCol()));
        Pca pca = Linalg.pca(matrix, count)) {
      double[] entries =
          Stream.of(pca.components().transpose().toArray())
              .flatMapToDouble(Arrays::stream)
              .toArray();
      DenseMatrix components = new DenseMatrix(Math.toIntExact(matrix.cols()), count, entries);
      PCAModel model = new PCAModel(uid, components, new DenseVector(pca.explainedVariance()));
      return copyValues(model, ParamMap.empty()).setParent(this);
    }
  }

  @Override
  public StructType transformSchema(StructType schema) {
    return Stages.added(
        schema, getOrDefault(inputCol()), SQLDataTypes.VectorType(), getOrDefault(outputCol()));
  }

  @Override
  public String uid() {
    return uid;
  }

  @Override
  public PCA copy(ParamMap extra) {
    return defaultCopy(extra);
  }

  @Override
  public MLWriter write() {
    return new DefaultParamsWriter(this);
  }
}
