package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.Result;
import dev.tessera.Tessera;
import dev.tessera.dense.Cholesky;
import dev.tessera.dense.TiledMatrix;
import dev.tessera.settings.Settings;
import dev.tessera.spark.Cluster;
import dev.tessera.spark.internals.Executors;
import dev.tessera.testing.CudaDouble;
import dev.tessera.testing.Project;
import dev.tessera.testing.RandomProgram;
import dev.tessera.testing.Sparks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cluster settings that trip other libraries, each on executor processes of its own. */
class LivingWithSparkTest {
  @TempDir Path folder;
  private SparkSession spark;

  @AfterEach
  void stop() {
    if (spark != null) spark.stop();
  }

  @Test
  void dynamicAllocationGrowsFromNothingForALargeProblemOnly() {
    spark =
        Sparks.start(
            "local-cluster[2,1,1024]",
            "spark.dynamicAllocation.enabled=true",
            "spark.dynamicAllocation.shuffleTracking.enabled=true",
            "spark.dynamicAllocation.initialExecutors=0",
            "spark.dynamicAllocation.maxExecutors=2",
            "spark.executor.cores=1",
            "spark.tessera.gang.wait=60s");
    Tessera tessera = Tessera.of(spark);
    Cluster cluster = tessera.engine().cluster();
    assertThat(cluster.liveExecutors()).isZero();
    assertThat(TiledMatrix.generate(tessera, 4, 4, (i, j) -> 1).frobeniusNorm()).isEqualTo(4);
    assertThat(cluster.liveExecutors()).isOne();
    try (Cholesky factor = TiledMatrix.positiveDefinite(tessera, 3000, 1).cholesky()) {
      assertThat(factor.lower().ranks()).isEqualTo(2);
      assertThat(tessera.engine().history().lastExchange()).isEqualTo("gang");
      assertThat(cluster.facts(Settings.DEFAULTS))
          .hasSize(2)
          .allMatch(executor -> executor.usedBytes() > 0);
    }
  }

  @Test
  void executorsThatDoNotComeAreReportedAndNeverCounted() {
    spark =
        Sparks.start("local-cluster[2,1,1024]", "spark.cores.max=1", Cluster.STARTUP_WAIT + "=1s");
    Project.eventually("one executor", () -> Executors.slots(spark.sparkContext()) == 1);
    Tessera tessera = Tessera.of(spark);
    assertThat(TiledMatrix.identity(tessera, 4).trace()).isEqualTo(4);
    assertThat(tessera.engine().history().notes())
        .anyMatch(note -> note.startsWith("Only 1 of the 2 executors"));
    assertThat(tessera.engine().cluster().fewestExecutorsOf(2)).isOne();
  }

  @Test
  @Tag("long")
  void aClusterThatCannotGrowRunsAllRanksOnWhatThereIs() {
    spark =
        Sparks.start(
            "local-cluster[1,2,1024]",
            "spark.dynamicAllocation.enabled=true",
            "spark.dynamicAllocation.shuffleTracking.enabled=true",
            "spark.executor.cores=2",
            "spark.tessera.gang.wait=1s");
    RandomProgram program = new RandomProgram(1, 200, 2);
    try (Result result = Tessera.of(spark).with("ranks", "8").run(program)) {
      assertThat(result.collect()).isEqualTo(program.expected());
    }
    assertThat(TiledMatrix.uniform(Tessera.of(spark), 9000, 9000, 1).ranks()).isOne();
    Tessera later = Tessera.of(spark);
    assertThat(TiledMatrix.identity(later, 4).trace()).isEqualTo(4);
    assertThat(later.engine().history().notes())
        .anyMatch(note -> note.startsWith("Only 1 of the 9 executors"));
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"gang", "stages"})
  void speculationChangesNothing(String exchange) {
    spark =
        Sparks.start(
            "local-cluster[3,1,1024]",
            "spark.speculation=true",
            "spark.speculation.task.duration.threshold=10ms",
            "spark.speculation.interval=10ms",
            "spark.speculation.minTaskRuntime=1ms",
            "spark.speculation.efficiency.enabled=false",
            "spark.speculation.quantile=0.1",
            "spark.locality.wait=0",
            // Spark puts a copy only on another host, so each executor gets a name of its own.
            "spark.executorEnv.JAVA_HOME=" + javaWithOwnHostNames());
    Tessera tessera = Tessera.of(spark).with("exchange", exchange);
    AtomicInteger copies = new AtomicInteger();
    SparkListener counter =
        new SparkListener() {
          @Override
          public void onTaskStart(SparkListenerTaskStart start) {
            if (start.taskInfo().speculative()) copies.incrementAndGet();
          }
        };
    RandomProgram program = new RandomProgram(1, 30, 1);
    Sparks.listening(
        spark,
        counter,
        () -> {
          // Spark copies a stage's only task at once, but one of several only after another has
          // ended.
          for (String ranks : List.of("1", "2")) {
            try (Result result = tessera.with("ranks", ranks).run(program)) {
              assertThat(result.collect()).isEqualTo(program.expected());
            }
          }
        });
    assertThat(copies).hasPositiveValue();
  }

  @Test
  void aFatNodeUsesTheFourGpusThatSparkAssigned() throws IOException {
    CudaDouble.require();
    Path discovery =
        script(
            "discover", "echo '{\"name\": \"gpu\", \"addresses\": [\"1\", \"2\", \"4\", \"5\"]}'");
    spark =
        Sparks.start(
            "local-cluster[1,2,1024]",
            "spark.plugins=dev.tessera.TesseraPlugin",
            "spark.worker.resource.gpu.amount=4",
            "spark.worker.resource.gpu.discoveryScript=" + discovery,
            "spark.executor.cores=2",
            "spark.executor.resource.gpu.amount=4",
            "spark.task.resource.gpu.amount=0.25",
            "spark.executorEnv.CUDA_DOUBLE_DEVICES=6",
            "spark.executorEnv.LD_LIBRARY_PATH=" + CudaDouble.FOLDER,
            "spark.tessera.device=gpu",
            "spark.tessera.tile=100");
    Tessera tessera = Tessera.of(spark);
    try (Cholesky factor = TiledMatrix.positiveDefinite(tessera, 1500, 1).cholesky()) {
      assertThat(factor.residual()).isLessThan(30);
    }
    assertThat(tessera.engine().history().takeUsage().tasks())
        .containsOnlyKeys("cpu", "gpu1", "gpu2", "gpu4", "gpu5");
    assertThat(Files.readString(Path.of("/proc/self/maps")))
        .as("the driver's libraries")
        .doesNotContain("libJCudaDriver");
  }

  @Test
  void thinNodesEachUseTheirGpuAndHearOfIdleCores() throws IOException {
    CudaDouble.require();
    spark =
        Sparks.start(
            "local-cluster[2,2,1024]",
            "spark.worker.resource.gpu.amount=1",
            "spark.worker.resource.gpu.discoveryScript="
                + script("discover", "echo '{\"name\": \"gpu\", \"addresses\": [\"0\"]}'"),
            "spark.executor.cores=2",
            "spark.executor.resource.gpu.amount=1",
            "spark.task.resource.gpu.amount=1",
            "spark.executorEnv.LD_LIBRARY_PATH=" + CudaDouble.FOLDER);
    Tessera tessera = Tessera.of(spark).with("device", "gpu").with("ranks", "2");
    RandomProgram program = new RandomProgram(1, 200, 2);
    try (Result result = tessera.run(program)) {
      assertThat(result.collect()).isEqualTo(program.expected());
    }
    assertThat(tessera.engine().history().notes())
        .singleElement()
        .asString()
        .contains("leave cores idle. Set it to 0.5");
  }

  @Tag("long")
  @Test
  void hostsThatShareNeitherLoopbackNorADiskFormAGang() {
    Project.require(
        Outcome.of(Map.of(), "sh", "-c", "unshare --net --mount ip link").status() == 0,
        "network namespaces need root and iproute2");
    JsonNode answer = Outcome.of(Map.of(), Project.ROOT.resolve("tests/netns").toString()).json(0);
    assertThat(answer.get("checkPassed").asBoolean()).isTrue();
    assertThat(answer.at("/settings/executors").asInt()).isEqualTo(2);
    assertThat(answer.at("/settings/exchange").asText()).isEqualTo("gang");
    assertThat(answer.get("bytesMoved").asLong()).isPositive();
  }

  /** A Java home whose launcher gives executor N the loopback address 127.0.0.(N + 2). */
  private Path javaWithOwnHostNames() {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    script(
        "bin/java",
        """
        [[ $* =~ --executor-id\\ ([0-9]+) ]]
        own=127.0.0.$((BASH_REMATCH[1] + 2))
        arguments=("$@")
        for i in "${!arguments[@]}"; do
          if [[ ${arguments[i]} == --hostname ]]; then arguments[i + 1]=$own; fi
        done
        exec '%s' "${arguments[@]}"
        """
            .formatted(java));
    return folder;
  }

  private Path script(String name, String body) {
    try {
      Path path = folder.resolve(name);
      Files.createDirectories(path.getParent());
      assertThat(
              Files.writeString(path, "#!/usr/bin/env bash\n" + body + "\n")
                  .toFile()
                  .setExecutable(true))
          .isTrue();
      return path;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
