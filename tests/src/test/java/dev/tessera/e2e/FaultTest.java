package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.tessera.Tessera;
import dev.tessera.bench.Fault;
import dev.tessera.bench.FaultCampaign;
import dev.tessera.bench.FaultWork;
import dev.tessera.bench.LocalCluster;
import dev.tessera.testing.Sparks;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A few trials of the fault campaign, which cover both exchanges, checkpoints, and rest. */
class FaultTest {
  private static SparkSession spark;
  private static FaultCampaign campaign;

  @BeforeAll
  static void start(@TempDir Path checkpoints) {
    spark =
        LocalCluster.start(
            2, FaultCampaign.conf().set("spark.executor.extraJavaOptions", Sparks.QUICK_JVM));
    campaign = new FaultCampaign(spark, checkpoints);
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "COMPRESSED, gang, false",
    "GENERAL_FACTORS, gang, false",
    "TREE, gang, false",
    "TREE, stages, false",
    "TREE, gang, true",
    "ENSEMBLE, gang, false",
    "ENSEMBLE, stages, false"
  })
  void aKillCostsLongerWorkNoBit(FaultWork work, String exchange, boolean checkpoints) {
    aFaultCostsNoBit(work, Fault.KILL, exchange, checkpoints);
  }

  @ParameterizedTest
  @CsvSource({
    "FACTOR, KILL, gang, false",
    "FACTOR, KILL, stages, false",
    "AT_REST, KILL, gang, false",
    "FACTOR, KILL, gang, true",
    "PREDICTION, SHORT_FREEZE, gang, false"
  })
  void aFaultCostsNoBit(FaultWork work, Fault fault, String exchange, boolean checkpoints) {
    assertThatNoException()
        .isThrownBy(
            () -> campaign.check(new FaultCampaign.Trial(work, fault, exchange, checkpoints, 1)));
    Sparks.assertMemoryIsFreed(Tessera.of(spark));
  }
}
