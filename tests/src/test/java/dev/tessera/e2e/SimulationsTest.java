package dev.tessera.e2e;

import static dev.tessera.e2e.Outcome.ofCommand;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.examples.StarCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The nbody and brownian commands of the packaged jar. */
class SimulationsTest {
  @TempDir Path folder;

  /** With the optimizing compiler on, so that every process takes the Vector API. */
  @Tag("long")
  @Test
  void aRunResumedOnTwoExecutorsEndsWithTheSameBits() {
    String cluster = "nbody --plummer 600 --dt 0.01 --softening 0.05 --json --out " + folder;
    JsonNode straight = optimized(cluster + "/straight.csv --steps 6");
    String saved = " --resume --checkpoint " + folder + "/saved";
    optimized(cluster + "/half.csv --steps 3" + saved);
    JsonNode resumed =
        optimized(
            cluster + "/resumed.csv --steps 6 --ranks 2 --master local-cluster[2,1,1024]" + saved);

    assertThat(folder.resolve("resumed.csv"))
        .hasSameTextualContentAs(folder.resolve("straight.csv"));
    assertThat(resumed.get("finalEnergy")).isEqualTo(straight.get("finalEnergy"));
    assertThat(resumed.get("notes").toString()).doesNotContain("jdk.incubator.vector");
    assertThat(resumed.get("bytesMoved").asLong()).isPositive();
    assertThat(resumed.at("/settings/softening").asDouble()).isEqualTo(0.05);
    assertThat(resumed.get("interactionsPerSecond").asDouble() * resumed.get("seconds").asDouble())
        .isCloseTo(3 * 600 * 600, within(1e-3));
  }

  @Test
  void beadsDiffuseAndGetAPage() {
    Path page = folder.resolve("walk.html");
    JsonNode walk =
        ofCommand(
                ("brownian --particles 50 --box 20 --radius 0.5 --dt 0.01 --steps 40 --noise fixman --json --html "
                        + page)
                    .split(" "))
            .json(0);
    assertThat(walk.get("particles").asInt()).isEqualTo(50);
    // Hasimoto's rate at 40 radii, within four standard errors.
    assertThat(walk.get("diffusion").asDouble()).isCloseTo(2 * 0.9291, within(0.15));
    assertThat(walk.get("history")).hasSize(41);
    assertThat(page).content().contains("Mean squared displacement", "<svg");
  }

  @Test
  void aFilesOwnConstantsHoldUnlessAFlagIsGiven() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("frames.csv"),
            """
            step,time,m,x,y,z,vx,vy,vz,G,softening,box,radius
            0,0,1,0,0,0,0,0,0,2,4,40,0.5
            0,0,1,9,0,0,0,0,0,2,4,40,0.5
            1,1,1,0,0,0,0,0,0,2,4,40,0.5
            1,1,1,3,0,0,0,0,0,2,4,40,0.5
            """);
    Function<String, JsonNode> run =
        words -> ofCommand((words + " --dt 1 --steps 0 --json " + file).split(" ")).json(0);
    assertThat(run.apply("nbody").get("initialEnergy").asDouble())
        .isCloseTo(-2 / 5.0, within(1e-14));
    assertThat(run.apply("nbody --G 1 --softening 0").get("initialEnergy").asDouble())
        .isCloseTo(-1 / 3.0, within(1e-14));
    JsonNode walk = run.apply("brownian");
    assertThat(walk.get("freeDiffusion").asDouble()).isCloseTo(2, within(1e-14));
    assertThat(walk.at("/settings/box").asDouble()).isEqualTo(40);
  }

  @Test
  void aTreeIsCheckedAndAnEnsembleKeepsItsColumn() throws IOException {
    JsonNode tree =
        ofCommand(
                "nbody --plummer 3000 --solver tree --tolerance 1e-2 --check --dt 0.001 --steps 1 --json"
                    .split(" "))
            .json(0);
    assertThat(tree.get("forceError").asDouble()).isBetween(1e-4, 1e-2);

    Path file =
        Files.writeString(
            folder.resolve("stars.csv"),
            "Star,name,mass,a,e\nx,A,1,,\ny,A,1,,\nx,b,0,1,0.25\ny,b,0,-1,2\n");
    Path out = folder.resolve("fates.csv");
    String flags =
        " --system-column star --integrator adaptive --escape-distance 9 --centre --elements --dt 10 --steps 2 --json --out ";
    JsonNode fates = ofCommand(("nbody " + file + flags + out).split(" ")).json(0);
    assertThat(List.of(fates.get("systems").asInt(), fates.get("escaped").asInt()))
        .containsExactly(2, 1);
    List<String> lines = Files.readAllLines(out);
    assertThat(lines.get(0))
        .isEqualTo(
            "step,time,Star,id,mass,a,e,inc,node,peri,f,G,softening,outcome,energyError,closestApproach");
    assertThat(Double.parseDouble(lines.get(2).split(",", -1)[6])).isCloseTo(0.25, within(1e-14));
    assertThat(lines.get(4)).contains(",y,b,", "escape");
  }

  /** In a JVM of its own, since the tests' has no optimizing compiler. */
  @Tag("long")
  @Test
  @Timeout(1800)
  void aPlummerSphereStaysInEquilibrium() throws IOException {
    Path out = folder.resolve("sphere.csv");
    String command =
        "%s nbody --plummer 100000 --centre --solver tree --tolerance 1e-2 --softening 0.02 --dt 0.01 --measure-every 100 --checkpoint %s/saved --resume --out %s --json --steps "
            .formatted(Outcome.LAUNCHER, folder, out);
    for (int steps = 500; steps <= 2000; steps += 500) {
      JsonNode run =
          Outcome.of(Map.of("TESSERA_JAVA_OPTS", ""), (command + steps).split(" ")).json(0);
      assertThat(run.get("history").findValues("energy"))
          .hasSize(steps / 100 + 1)
          .allSatisfy(
              energy ->
                  assertThat(energy.asDouble())
                      .isCloseTo(run.get("initialEnergy").asDouble(), withinPercentage(0.1)));
      assertThat(medianRadius(Files.readAllLines(out)))
          .as("the model's half-mass radius")
          .isCloseTo(0.769, withinPercentage(2));
    }
  }

  private static double medianRadius(List<String> table) {
    int x = List.of(table.get(0).split(",")).indexOf("x");
    double[] squares =
        table.stream()
            .skip(1)
            .mapToDouble(
                row ->
                    Stream.of(row.split(","))
                        .skip(x)
                        .limit(3)
                        .mapToDouble(Double::parseDouble)
                        .map(value -> value * value)
                        .sum())
            .sorted()
            .toArray();
    return Math.sqrt(squares[squares.length / 2]);
  }

  /** The bodies' values alone would take most of that heap. */
  @Tag("long")
  @Test
  @Timeout(900)
  void theDriversHeapDoesNotGrowWithTheBodies() {
    String run =
        " --solver tree --tolerance 1e-2 --dt 0.001 --json --master local-cluster[2,1,2048] --conf spark.testing.reservedMemory=0";
    Function<String, JsonNode> small =
        words ->
            Outcome.of(
                    Map.of("TESSERA_JAVA_OPTS", "-Xmx256m"),
                    (Outcome.LAUNCHER + " nbody " + words + run).split(" "))
                .json(0);
    JsonNode first =
        small.apply(
            "--plummer 3000000 --steps 1 --out "
                + folder
                + "/out --checkpoint "
                + folder
                + "/saved");
    JsonNode again = small.apply(folder + "/out --steps 0");
    assertThat(again.get("initialEnergy")).isEqualTo(first.get("finalEnergy"));
  }

  @Test
  void errorsHaveTheirStatusAndLeaveTheOutput() throws IOException {
    Path twins =
        Files.writeString(folder.resolve("twins.txt"), "7 1 0 0 0 0 0 0\n9 1 0 0 0 0 0 0\n");
    Path out = Files.writeString(folder.resolve("out.csv"), "earlier");
    String command = "nbody " + twins + " --dt -1 --steps 1 --json --out " + out;
    assertThat(ofCommand(command.split(" ")).json(3).get("ids")).hasToString("[7,9]");
    assertThat(out).hasContent("earlier");
    assertThat(ofCommand((command + " --softning 1").split(" ")).json(2).get("error").asText())
        .contains("Did you mean --softening?");
    assertThat(ofCommand((command + " --resume").split(" ")).json(2).get("error").asText())
        .contains("--checkpoint");
  }

  @Test
  void theManualsExampleRuns() {
    Outcome ran = Outcome.ofExample(StarCluster.class);
    assertThat(ran.out()).as(ran.err()).contains("halfMassRadius", "energy -0.2");
  }

  private static JsonNode optimized(String command) {
    return Outcome.of(
            Map.of("TESSERA_JAVA_OPTS", ""), (Outcome.LAUNCHER + " " + command).split(" "))
        .json(0);
  }
}
