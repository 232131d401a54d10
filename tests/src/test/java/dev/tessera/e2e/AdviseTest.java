package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.cli.Main;
import dev.tessera.runtime.Processor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdviseTest {
  @TempDir Path folder;

  @Test
  void clustersAreRankedAndTheChoiceMeetsTheDeadline() {
    JsonNode advice =
        Outcome.ofCommand(
                "advise",
                "nbody",
                "--size=1000000",
                "--precision=fp32",
                "--nodes=1,4",
                "--deadline=20",
                "--json")
            .json(0);

    List<Double> dollars = new ArrayList<>();
    advice
        .path("clusters")
        .forEach(one -> dollars.add(one.at("/cost/operation/withEmr").asDouble()));
    assertThat(dollars).hasSize(36).isSorted();
    assertThat(advice.at("/choice/seconds").asDouble()).isBetween(1.0, 20.0);
    assertThat(advice.at("/clusters/0/seconds").asDouble()).isGreaterThan(20);
    String[] command = advice.get("command").asText().replace("submit-scripts/", "").split(" ");
    assertThat(Main.commandOf(command)).isEqualTo("emr");
    assertThat(command)
        .containsSubsequence(
            advice.at("/choice/instanceType").asText(),
            advice.at("/choice/nodes").asText(),
            "--",
            "nbody");
  }

  /** It holds the advisor to the runtime's own files and layouts, and says nothing of speed. */
  @Test
  void aRealRunGivesModelsAMeasurementAndTheLayoutThatWasPredicted() throws IOException {
    Path models = folder.resolve("models.json");
    Outcome run =
        Outcome.ofCommand(
            "cholesky",
            "--size=1500",
            "--master=local[2]",
            "--conf=spark.tessera.models=" + models,
            "--json");
    JsonNode settings = run.json(0).path("settings");
    Path measured = Files.writeString(folder.resolve("run.json"), run.out());
    String type = "<script>mine</script>";
    Path catalogue =
        Files.writeString(
            folder.resolve("catalogue.json"),
            """
            {"format": "tessera-catalogue", "version": 1, "date": "2026-02-01", "cpus": {"%s": {"fp64Gflops": 1}},
             "instances": {"%s": {"price": 1, "vcpus": 2, "cpu": "%s", "memoryGiB": 16, "networkGbps": 1}}}
            """
                .formatted(Processor.MODEL, type, Processor.MODEL));
    Path page = folder.resolve("advice.html");

    JsonNode cluster =
        Outcome.ofCommand(
                "advise",
                "cholesky",
                "--size=1500",
                "--instance-type=" + type,
                "--catalogue=" + catalogue,
                "--models=" + models,
                "--measured=" + measured,
                "--html=" + page,
                "--json")
            .json(0)
            .path("choice");

    assertThat(cluster.path("rates").asText()).isEqualTo("measured models");
    assertThat(cluster.at("/measured/seconds")).isEqualTo(run.json(0).path("seconds"));
    assertThat(cluster.path("layout").asText())
        .isEqualTo("tile %s, grid %s", settings.path("tile"), settings.path("grid").asText());
    assertThat(page)
        .content()
        .contains(
            "&lt;script&gt;mine", "<svg", "times are simulated", "--nodes 1 &apos;--catalogue=")
        .doesNotContain("<script");
  }
}
