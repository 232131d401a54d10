package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tessera.Tessera;
import dev.tessera.examples.HeatStencil;
import dev.tessera.examples.OptionPricing;
import dev.tessera.table.Table;
import dev.tessera.testing.CudaDouble;
import dev.tessera.testing.Project;
import dev.tessera.testing.Sparks;
import java.util.Map;
import org.apache.commons.math3.util.CombinatoricsUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExamplesTest {
  @ParameterizedTest
  @ValueSource(strings = {"cpu", "gpu"})
  void optionsAndHeatMatchTheirClosedForms(String device) {
    if (device.equals("gpu")) CudaDouble.withDevices(2, 1 << 26);
    try (SparkSession spark = Sparks.start("local[2]", "spark.tessera.device=" + device)) {
      Dataset<Row> options =
          spark
              .range(0, 600, 1, 3)
              .selectExpr("100d spot", "100d strike", "1d years", "0.2d sigma");
      try (Table table = Table.of(Tessera.of(spark), options)) {
        Row prices =
            table
                .apply(OptionPricing.PRICES)
                .toDataFrame()
                .distinct()
                .select("call", "put")
                .first();
        // The textbook case, at a rate of 5%.
        assertThat(prices.getDouble(0)).isCloseTo(10.4506, within(5e-5));
        assertThat(prices.getDouble(1)).isCloseTo(5.5735, within(5e-5));
      }
      int steps = 12;
      try (Table ring =
          Table.of(
              Tessera.of(spark),
              spark.range(0, 40, 1, 5).selectExpr("id", "if(id = 0, 1d, 0d) heat"))) {
        assertThat(HeatStencil.diffuse(ring, steps).toDataFrame().collectAsList())
            .hasSize(40)
            .allSatisfy(
                row -> {
                  int distance = (int) Math.min(row.getLong(0), 40 - row.getLong(0));
                  double paths =
                      distance > steps
                          ? 0
                          : CombinatoricsUtils.binomialCoefficient(2 * steps, steps + distance);
                  assertThat(row.getDouble(1)).isEqualTo(paths / Math.pow(4, steps));
                });
      }
    }
  }

  @Test
  void oneRunsFromTheLauncher() {
    Outcome outcome = Outcome.tessera("run", "dev.tessera.examples.LinearSolve");
    assertThat(outcome.status()).as(outcome.err()).isZero();
    assertThat(outcome.out()).contains("ln det -9206.");
  }

  @ParameterizedTest
  @CsvSource({
    "dev.tessera.examples.OptionPricing, 24.58883",
    "dev.tessera.examples.HeatStencil, |250000|",
    // ln n + 0.5772156649 + 1 / 2n
    "dev.tessera.examples.HarmonicSum, 16.47216782"
  })
  void theOthersPrintTheirTables(Class<?> example, String output) {
    Outcome outcome = Outcome.ofExample(example);
    assertThat(outcome.status()).as(outcome.err()).isZero();
    assertThat(outcome.out()).contains(output);
  }

  @Tag("long")
  @Test
  void theGaussianProcessGivesTheReferenceFiguresOnTwoExecutors() {
    String options =
        "-Dspark.master=local-cluster[2,1,1024] -Dspark.tessera.ranks=2 -Dspark.executor.extraClassPath="
            + Project.ROOT.resolve("cli/target/tessera.jar");
    Outcome outcome =
        Outcome.of(
            Map.of("TESSERA_JAVA_OPTS", options, "JAVA_TOOL_OPTIONS", Sparks.QUICK_JVM),
            Outcome.LAUNCHER,
            "run",
            "dev.tessera.examples.Co2",
            Project.sharedData("regression/co2-mm-mlo.csv").toString());
    assertThat(outcome.out())
        .as(outcome.err())
        .contains(
            "ln det 1200.5937597, ln likelihood -1831.9329284; in 2000: 369.000681, variance 0.0294705");
  }
}
