package dev.tessera.dense;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tessera.Tessera;
import dev.tessera.dense.error.NotPositiveDefiniteException;
import dev.tessera.formula.Formula;
import dev.tessera.ml.GaussianProcessModel;
import dev.tessera.ml.GaussianProcessRegressor;
import dev.tessera.testing.Sparks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.evaluation.RegressionEvaluator;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.tuning.CrossValidator;
import org.apache.spark.ml.tuning.CrossValidatorModel;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Gaussian processes beyond one dense factor. Python's tests hold them against NumPy. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ProcessTest {
  private static final Kernel KERNEL = Kernel.matern(1.5, 0.2, 2);
  private static final ProcessOptions DENSE =
      ProcessOptions.defaults().noise(0.05).mean("constant");

  private static SparkSession spark;
  private static Tessera tessera;

  @BeforeAll
  static void start() {
    spark = Sparks.start("local[2]");
    tessera = Tessera.of(spark);
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  @Test
  void theLikelihoodNearsTheDenseOneAsTheToleranceFalls() {
    Tessera on = tessera.with("tile", "64");
    Formula cauchy = Formula.of(List.of("r"), List.of("k"), Map.of(), "k = 1 / (1 + r * r);");
    for (Kernel kernel :
        List.of(KERNEL, Kernel.of(cauchy).times(KERNEL), KERNEL.withRanges(30).onSphere())) {
      double dense = logLikelihood(on, kernel, DENSE);
      for (double tolerance : new double[] {1e-4, 1e-10}) {
        assertThat(logLikelihood(on, kernel, DENSE.tolerance(tolerance)))
            .isCloseTo(dense, within(1000 * tolerance));
      }
    }
    Sparks.assertMemoryIsFreed(tessera);
  }

  @Test
  void theBitsAreTheSameOnAnyRanksByEitherExchangeAndUnderCheckpoints(@TempDir Path folder) {
    Tessera tiled = tessera.with("tile", "130");
    Tessera ranks = tiled.with("ranks", "3");
    double[][] alone = predictions(tiled);
    assertThat(predictions(ranks.with("exchange", "gang").with("ranks", "2"))).isDeepEqualTo(alone);
    assertThat(predictions(ranks.with("exchange", "stages"))).isDeepEqualTo(alone);
    assertThat(
            predictions(
                tiled.with("checkpoint.dir", folder.toString()).with("checkpoint.flops", "2e7")))
        .isDeepEqualTo(alone);
  }

  @Test
  void aToleranceThatCostsDefinitenessIsTightened() {
    Tessera on = tessera.with("tile", "64");
    ProcessOptions faint = DENSE.noise(1e-7);
    Kernel smooth = Kernel.rbf(0.2, 1);
    try (GaussianProcess process = fit(on, smooth, faint.tolerance(1e-5))) {
      assertThat(process.compressedFactor().tolerance()).isLessThan(1e-8);
      assertThat(on.engine().history().notes())
          .anyMatch(note -> note.contains("so its tiles have"));
    }
    assertThatThrownBy(() -> fit(on, smooth, faint.noise(0).tolerance(1e-5)))
        .isInstanceOf(NotPositiveDefiniteException.class);
    Sparks.assertMemoryIsFreed(tessera);
  }

  @Test
  @Tag("long")
  void aSearchOnVecchiasLikelihoodEndsNearTheFullOnesPeak() {
    TiledMatrix points = TiledMatrix.uniform(tessera, 1300, 2, 1);
    Kernel truth = Kernel.matern(0.9, 1, 2).withRanges(0.4, 0.1).rotated(25);
    Kernel start = Kernel.matern(1.5, 1, 1).withRanges(1, 1).rotated(0);
    ProcessOptions search = DENSE.free("smoothness").free("angle").exact(false);
    try (Cholesky factor =
            TiledMatrix.kernel(tessera, points, points, truth).addDiagonal(0.01).cholesky();
        TiledMatrix values =
            factor.lower().multiply(TiledMatrix.normal(tessera, 1300, 6, 2)).cache();
        GaussianProcess known =
            GaussianProcess.fit(tessera, points, values, truth, DENSE.noise(0.01));
        GaussianProcess found = GaussianProcess.optimize(tessera, points, values, start, search)) {
      assertThat(found.report().orElseThrow())
          .matches(report -> report.converged() && !report.exact());
      // Twice the gain over the truth is chi-squared with six degrees of freedom.
      assertThat(found.logLikelihood() - known.logLikelihood()).isBetween(0.0, 12.0);
      assertThat(found.parameters().get("smoothness")).isCloseTo(0.9, withinPercentage(10));
    }
  }

  @Test
  void valuesThatAreAllNoiseEndAtABoundOfTheVariance() {
    TiledMatrix points = TiledMatrix.generate(tessera, 40, 1, (row, col) -> row);
    TiledMatrix zigzag = TiledMatrix.generate(tessera, 40, 1, (row, col) -> 3 - 6 * (row % 2));
    try (GaussianProcess found =
        GaussianProcess.optimize(tessera, points, zigzag, Kernel.rbf(5, 1), DENSE.fix("range"))) {
      assertThat(found.report().orElseThrow().atBounds()).containsExactly("variance");
      assertThat(found.noise()).isCloseTo(9, within(1e-6));
    }
  }

  @Tag("long")
  @Test
  void aLargeSearchGoesFromASampleToTheCompressedLikelihood() {
    TiledMatrix points = TiledMatrix.uniform(tessera, 20_000, 2, 1);
    TiledMatrix far = TiledMatrix.of(tessera, new double[][] {{1e6, 1e6}});
    ProcessOptions compressed = DENSE.tolerance(1e-7);
    try (far;
        GaussianProcess prior =
            GaussianProcess.fit(
                tessera, far, far.slice(0, 1, 0, 1), KERNEL, compressed.mean("zero"));
        TiledMatrix draw = prior.sample(points, 1, 5);
        TiledMatrix values =
            draw.add(TiledMatrix.normal(tessera, 20_000, 1, 2).scale(Math.sqrt(0.05))).cache();
        GaussianProcess known = GaussianProcess.fit(tessera, points, values, KERNEL, compressed);
        GaussianProcess found =
            GaussianProcess.optimize(
                tessera, points, values, Kernel.matern(1.5, 1, 1), compressed.exact(true))) {
      assertThat(found.logLikelihood() - known.logLikelihood()).isBetween(0.0, 8.0);
      assertThat(found.logLikelihood())
          .isCloseTo(found.report().orElseThrow().logLikelihood(), within(1e-3));
    }
  }

  @Test
  void aSavedProcessHasTheSameBitsAndRefusesDamage(@TempDir Path folder) throws IOException {
    String path = folder.resolve("process").toString();
    try (GaussianProcess first = fit(tessera, KERNEL, DENSE.tolerance(1e-3))) {
      first.save(path);
    }
    try (GaussianProcess loaded = GaussianProcess.load(tessera, path)) {
      assertThat(loaded.logLikelihood())
          .isEqualTo(logLikelihood(tessera, KERNEL, DENSE.tolerance(1e-3)));
    }
    Path manifest = Path.of(path, "_process.json");
    String text = Files.readString(manifest);
    Files.deleteIfExists(Path.of(path, "._process.json.crc"));
    Files.writeString(manifest, text.replaceFirst("\"version\" : 1", "\"version\" : 2"));
    assertThatThrownBy(() -> GaussianProcess.load(tessera, path))
        .hasMessageContaining("reads tessera-process, version 1");
    Files.writeString(manifest, text.replaceFirst("\"tile\" : \\d+", "\"tile\" : 100"));
    assertThatThrownBy(() -> GaussianProcess.load(tessera, path))
        .hasMessageContaining("is damaged");
    assertThatThrownBy(() -> GaussianProcess.load(tessera, folder.toString()))
        .hasMessageContaining("not a saved Gaussian process");
  }

  /** Last, since a search never closes the models that it drops. */
  @Order(Integer.MAX_VALUE)
  @Test
  void aCrossValidatedPipelineIsSavedAndLoaded(@TempDir Path folder) throws IOException {
    Dataset<Row> rows =
        spark.range(0, 60, 1, 1).selectExpr("id / 60 AS x", "sin(id / 10) AS label");
    GaussianProcessRegressor regressor =
        new GaussianProcessRegressor().setOptimize(false).setNoise(1e-6);
    PipelineStage assembler =
        new VectorAssembler().setInputCols(new String[] {"x"}).setOutputCol("features");
    ParamMap[] grid =
        Stream.of(0.001, 0.3)
            .map(range -> new ParamMap().put(regressor.kernel(), Kernel.rbf(range, 1)))
            .toArray(ParamMap[]::new);
    String path = folder.resolve("search").toString();
    new CrossValidator()
        .setEstimator(new Pipeline().setStages(new PipelineStage[] {assembler, regressor}))
        .setEstimatorParamMaps(grid)
        .setEvaluator(new RegressionEvaluator())
        .setNumFolds(2)
        .fit(rows)
        .save(path);
    PipelineModel best = (PipelineModel) CrossValidatorModel.load(path).bestModel();
    try (GaussianProcessModel model = (GaussianProcessModel) best.stages()[1]) {
      assertThat(model.process().parameters()).containsEntry("range", 0.3);
      Dataset<Row> predicted = best.transform(rows.union(rows).orderBy(functions.rand()));
      assertThat(predicted.columns()).containsExactly("x", "label", "features", "prediction");
      assertThat(predicted.filter("abs(prediction - label) < 1e-3").count()).isEqualTo(120);
      assertThat(best.transform(rows.limit(0)).collectAsList()).isEmpty();
    }
  }

  private static double[][] predictions(Tessera on) {
    try (GaussianProcess process = fit(on, KERNEL, DENSE.tolerance(1e-6))) {
      return process.predict(TiledMatrix.uniform(on, 200, 2, 3)).toArray();
    }
  }

  private static double logLikelihood(Tessera on, Kernel kernel, ProcessOptions options) {
    try (GaussianProcess process = fit(on, kernel, options)) {
      return process.logLikelihood();
    }
  }

  private static GaussianProcess fit(Tessera on, Kernel kernel, ProcessOptions options) {
    return GaussianProcess.fit(
        on,
        TiledMatrix.uniform(on, 500, 2, 1),
        TiledMatrix.uniform(on, 500, 1, 2),
        kernel,
        options);
  }
}
