package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.examples.MeasuredRegions;
import dev.tessera.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  private static final String NAME = "=1+1<img src=x id=injected>";

  @TempDir Path folder;

  /** Three repetitions of three sizes on one to eight nodes, with 20 serial seconds. */
  private Path writeLogs() throws IOException {
    Path logs = Files.createDirectory(folder.resolve("logs"));
    Random noise = new Random(1);
    for (int run = 0; run < 36; run++) {
      int size = 100 << (run % 3);
      int nodes = 1 << (run / 3 % 4);
      long start = run * 1_000_000L;
      long end = start + Math.round((20 + 0.8 * size / nodes) * noise.nextDouble(980, 1020));
      List<String> lines = new ArrayList<>();
      lines.add(
          "EnvironmentUpdate','Spark Properties':{'spark.tessera.metrics.size':'%d'}"
              .formatted(size));
      lines.add(
          "ApplicationStart','App Name':'%s','App ID':'app-%d','Timestamp':%d"
              .formatted(NAME, run, start));
      for (int node = 0; node < nodes; node++) {
        lines.add(
            "ExecutorAdded','Timestamp':%d,'Executor ID':'%d','Executor Info':{'Host':'h%d','Total Cores':4}"
                .formatted(start, node, node));
      }
      lines.add("JobStart','Job ID':0,'Submission Time':" + start);
      lines.add(
          "JobEnd','Job ID':0,'Job Result':{'Result':'JobSucceeded'},'Completion Time':" + end);
      lines.add("ApplicationEnd','Timestamp':" + end);
      Files.write(
          logs.resolve("app-" + run),
          lines.stream()
              .map(line -> ("{'Event':'SparkListener" + line + "}").replace('\'', '"'))
              .toList());
    }
    return logs;
  }

  @Test
  void aFolderGivesScalingCostAndEveryFile() throws IOException {
    JsonNode report =
        Outcome.ofCommand(
                "report",
                writeLogs().toString(),
                "--per",
                "node",
                "--instance-type",
                "g4dn.xlarge",
                "--json",
                "--html",
                folder + "/r.html",
                "--csv",
                folder + "/r.csv",
                "--pascal",
                folder + "/r.json")
            .json(0);
    JsonNode series = report.at("/scaling/series/0");
    assertThat(report.get("runs")).hasSize(36);
    assertThat(series.at("/fits/0/parameters/serialFraction/value").asDouble())
        .isCloseTo(0.2, within(0.01));
    assertThat(report.at("/runs/0/cost/cluster/withEmr").asDouble()).isPositive();
    assertThat(folder.resolve("r.csv")).content().contains(",'" + NAME + ",").hasLineCount(37);
    assertThat(
            Outcome.ofCommand("report", folder + "/r.json", "--json")
                .json(0)
                .at("/scaling/series/0/cells"))
        .isEqualTo(series.get("cells"));

    try (WebDriver browser = new WebDriver(folder)) {
      browser.open(folder.resolve("r.html").toUri().toString());
      assertThat(browser.text())
          .contains(NAME, "against 1 node", "Karp-Flatt", "Ernest", "Time against cost");
      assertThat(browser.count("table.heat")).isEqualTo(4);
      assertThat(browser.count("#injected, script")).isZero();
      assertThat(browser.evaluate("performance.getEntriesByType('resource').length").asInt())
          .isZero();
      browser.screenshot("report");
      assertThat(browser.text())
          .containsSubsequence(
              "the longest is app-2", "of size 400 runs", "Karp-Flatt", "at least 60 s");

      browser.becomePhone(390);
      assertThat(browser.evaluate("document.documentElement.scrollWidth").asInt()).isEqualTo(390);
      assertThat(
              browser
                  .evaluate(
                      "Math.min(...[...document.querySelectorAll('svg text')].filter(text => text.checkVisibility())"
                          + ".map(text => 12 * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b)))")
                  .asDouble())
          .isBetween(11.0, 16.0);
      assertThat(browser.evaluate("getComputedStyle(document.body).backgroundColor").asText())
          .isEqualTo("rgb(20, 25, 31)");
      assertThat(browser.text()).contains("Scroll sideways");
      browser.screenshot("report-on-a-phone");
    }
  }

  @Test
  void unrelatedApplicationsAreNamedAndNotCompared() throws IOException {
    Path page = folder.resolve("r.html");
    Outcome.ofCommand(
            "report",
            Project.sharedData("event-logs").toString(),
            "--instance-type",
            "c5.xlarge",
            "--html",
            page.toString(),
            "--json")
        .json(0);

    assertThat(page)
        .content()
        .containsPattern("class=.note.>\\w[^<]*\\): It had more GPUs")
        .doesNotContain("Time against cost");
  }

  @Test
  void aCommandsLogHoldsItsOwnTimeAndSize() {
    JsonNode run =
        Outcome.ofCommand(
                "cholesky",
                "--size",
                "300",
                "--device",
                "cpu",
                "--json",
                "--conf",
                "spark.eventLog.enabled=true",
                "--conf",
                "spark.eventLog.dir=" + folder)
            .json(0);
    JsonNode logged =
        Outcome.ofCommand("report", folder.toString(), "--json").json(0).at("/runs/0");
    assertThat(logged.at("/timing/seconds")).isEqualTo(run.get("seconds"));
    assertThat(logged.at("/timing/size").asText()).isEqualTo("300");
    assertThat(logged.get("cost").isNull()).isTrue();
  }

  @Test
  void aFailureLeavesAnEarlierReport() throws IOException {
    Path earlier = Files.writeString(folder.resolve("r.html"), "earlier");
    Outcome outcome =
        Outcome.ofCommand("report", folder + "/absent", "--html", earlier.toString(), "--json");
    assertThat(outcome.json(2).get("error").asText()).contains("no file or folder");
    assertThat(earlier).hasContent("earlier");
  }

  @Test
  void theManualsExampleRuns() {
    assertThat(Outcome.ofExample(MeasuredRegions.class).out()).containsPattern("factor\\| +1\\|");
  }
}
