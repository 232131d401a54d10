package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.testing.Project;
import dev.tessera.testing.Sparks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SweepCommandTest {
  @Tag("long")
  @Test
  void theSortIsSweptAndItsStoreGivesTheAnswerAgain(@TempDir Path folder) {
    String store = folder.resolve("store").toString();
    Path page = folder.resolve("sweep.html");
    Path rows = folder.resolve("runs.csv");
    JsonNode sweep =
        Outcome.tessera(
                "sweep", "--cores", "1,2", "--sizes", "S", "--store", store, "--json", "--", "sort")
            .json(0);
    assertThat(sweep.get("runs"))
        .extracting(run -> run.at("/report/settings/ranks").asInt())
        .containsExactly(1, 2);
    assertThat(sweep.get("runs"))
        .allMatch(
            run ->
                run.at("/report/verified").asBoolean()
                    && run.get("seconds").equals(run.at("/report/seconds")));
    assertThat(sweep.at("/scaling/series/0/cells/1/speedup/value").asDouble())
        .isEqualTo(sweep.at("/runs/0/seconds").asDouble() / sweep.at("/runs/1/seconds").asDouble());

    JsonNode again =
        Outcome.tessera(
                "sweep",
                "--store",
                store,
                "--json",
                "--html",
                page.toString(),
                "--csv",
                rows.toString())
            .json(0);
    assertThat(again.get("runs")).isEqualTo(sweep.get("runs"));
    assertThat(page).content().contains("<svg");
    assertThat(rows).content().contains("cores,size,repetition,seconds").hasLineCount(3);
  }

  @Tag("long")
  @Test
  void sparkSubmitRunsOurCommandOnExecutors(@TempDir Path folder) {
    String home = Objects.requireNonNullElse(System.getenv("TESSERA_SPARK4_HOME"), "");
    Project.require(!home.isEmpty(), "TESSERA_SPARK4_HOME names a Spark");
    Map<String, String> environment =
        Map.of(
            "SPARK_HOME",
            home,
            "SPARK_SCALA_VERSION",
            "2.13",
            "JAVA_TOOL_OPTIONS",
            Sparks.QUICK_JVM);
    String jar = Project.ROOT.resolve("cli/target/tessera.jar").toString();
    JsonNode run =
        Outcome.of(
                environment,
                home + "/bin/spark-submit",
                jar,
                "sweep",
                "--executors",
                "2",
                "--sizes",
                "S",
                "--store",
                folder.toString(),
                "--json",
                "--",
                "sort")
            .json(0)
            .at("/runs/0/report");
    assertThat(run.get("checksPassed").asInt()).isEqualTo(51);
    assertThat(run.at("/settings/executors").asInt()).isEqualTo(2);
    assertThat(run.at("/versions/spark").asText()).startsWith("4.");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSweepThatIsEndedLeavesNoRunBehindAndResumes(boolean outright, @TempDir Path folder)
      throws IOException, InterruptedException {
    String script =
        "cd \"$0\"; echo $1 >>calls; [ $1 = 1 ] || [ -e started ] || { touch started; exec sleep 600; }";
    String[] command = {
      Outcome.LAUNCHER,
      "sweep",
      "--cores",
      "1,2",
      "--store",
      folder + "/store",
      "--json",
      "--",
      "sh",
      "-c",
      script,
      folder.toString(),
      "{cores}"
    };
    Process sweep =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    List<ProcessHandle> runs = new ArrayList<>();
    try {
      Project.eventually(
          "the second run is on record",
          () -> Files.exists(folder.resolve("started")) && hasProcessRecord(folder));
      runs.addAll(sweep.descendants().toList());
      (outright ? (Runnable) sweep::destroyForcibly : (Runnable) sweep::destroy).run();
      sweep.waitFor();
      assertThat(runs.stream().anyMatch(run -> run.info().command().isPresent()))
          .isEqualTo(outright);
      assertThat(Outcome.of(Map.of(), command).json(0).get("runs")).hasSize(2);
      assertThat(Files.readAllLines(folder.resolve("calls"))).containsExactly("1", "2", "2");
      assertThat(runs).isNotEmpty().allMatch(run -> run.info().command().isEmpty());
    } finally {
      sweep.destroyForcibly();
      runs.forEach(ProcessHandle::destroyForcibly);
    }
  }

  @Test
  void aUsersProgramFindsTheUsersOwnSparkAndAddress(@TempDir Path folder) {
    String script = "[ \"$SPARK_HOME $SPARK_LOCAL_IP\" = '/my/spark ' ] # {cores}";
    Outcome sweep =
        Outcome.of(
            Map.of("SPARK_HOME", "/my/spark", "SPARK_LOCAL_IP", "", "TESSERA_SPARK_HOME", ""),
            Outcome.LAUNCHER,
            "sweep",
            "--cores=1",
            "--store=" + folder,
            "--",
            "sh",
            "-c",
            script);
    assertThat(sweep.status()).as(sweep.err()).isZero();
  }

  @Test
  void failedRunsFailTheCommandAndLeaveTheOthersFigures(@TempDir Path folder) {
    JsonNode sweep =
        Outcome.tessera(
                "sweep",
                "--cores",
                "1,2,3",
                "--store",
                folder.toString(),
                "--json",
                "--",
                "test",
                "{cores}",
                "-lt",
                "3")
            .json(1);
    assertThat(sweep.get("error").asText()).startsWith("1 of 3 runs failed");
    assertThat(sweep.at("/scaling/series/0/cells")).hasSize(2);
  }

  private static boolean hasProcessRecord(Path folder) {
    try (Stream<Path> runs = Files.list(folder.resolve("store/runs"))) {
      return runs.anyMatch(run -> run.resolve("process").toFile().length() > 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
