package dev.tessera.nbody;

import static dev.tessera.nbody.Fixtures.state;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.Tessera;
import dev.tessera.error.BadInputException;
import dev.tessera.nbody.io.BodyTable;
import dev.tessera.nbody.io.PlummerSphere;
import dev.tessera.nbody.io.SparkBodies;
import dev.tessera.testing.Sparks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bodies that stay on the executors, in runs of a few rows, against the same on the driver. */
class SpreadTest extends SparkSuite {
  private static final Schedule FOUR = Schedule.of(0.01, 4).snapshotEvery(2).measureEvery(1);

  @ParameterizedTest
  @CsvSource({"direct,leapfrog,1", "tree,leapfrog,3", "direct,adaptive,1"})
  void theyGiveTheSameRowsAndMeasurements(String solver, String integrator, String ranks) {
    Dataset<Row> frame = stars("concat('star ', id) name");
    Tessera cut = tessera.with("tile", "100").with("ranks", ranks);
    Function<Bodies, Trajectory> run =
        bodies ->
            Gravity.of(bodies)
                .solver(Solver.named(solver))
                .integrator(Integrator.named(integrator))
                .run(cut, FOUR);
    Trajectory local = run.apply(Bodies.of(frame));
    Trajectory spread = run.apply(spread(frame));

    assertThat(spread.finalState().collectAsList()).isEqualTo(local.finalState().collectAsList());
    assertThat(spread.snapshots().orderBy("step", "id").collectAsList())
        .isEqualTo(local.snapshots().collectAsList());
    assertThat(spread.measurements()).isEqualTo(local.measurements());
    assertThat(spread.toHtml()).contains("star 100");
  }

  @Test
  void aLongRunGoesOnFromTheCacheOrFromItsFiles() throws IOException {
    Gravity gravity = Gravity.of(new Bodies(new PlummerSphere(300, 1, 128))).softening(0.01);
    Gravity local = Gravity.of(Bodies.plummer(300, 1)).softening(0.01);
    Schedule three = Schedule.of(0.01, 300).measureEvery(100);
    assertThat(state(gravity.run(tessera.with("ranks", "2"), three)))
        .isEqualTo(state(local.run(tessera, three)));

    gravity.run(
        tessera.with("checkpoint.flops", "1"), Schedule.of(0.01, 2).checkpoint(path("run")));
    Trajectory resumed = gravity.run(tessera.with("ranks", "2"), FOUR.resume(path("run")));
    assertThat(resumed.effort().steps()).isEqualTo(2);
    assertThat(resumed.snapshots().orderBy("step", "id").collectAsList())
        .isEqualTo(local.run(tessera, FOUR).snapshots().collectAsList());

    try (Stream<Path> files = Files.list(folder.resolve("run/saved-steps/4"))) {
      Files.write(
          files
              .filter(file -> file.getFileName().toString().startsWith("slices"))
              .findAny()
              .orElseThrow(),
          new byte[9]);
    }
    assertThatThrownBy(() -> gravity.run(tessera, Schedule.of(0.01, 5).resume(path("run"))))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("damaged");
    assertThatThrownBy(() -> resumed.finalState().count()).hasMessageContaining("damaged");
  }

  @Test
  void aCheckpointOfWholeFramesStillResumes() {
    Gravity local = Gravity.of(Bodies.of(stars("id")));
    local.run(tessera, Schedule.of(0.01, 2).checkpoint(path("run")));

    Trajectory resumed = Gravity.of(spread(stars("id"))).run(tessera, FOUR.resume(path("run")));

    assertThat(resumed.effort().steps()).isEqualTo(2);
    assertThat(state(resumed)).isEqualTo(state(local.run(tessera, FOUR)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id other",
        "-1 id",
        "id % 100 id, id div 100 frame",
        "id, id time",
        "id % 100 id, id div 100 step, id div 100 time, 2 + id div 100 G"
      })
  void theyAreReadByTheSameRules(String labels) {
    Dataset<Row> frame = stars(labels.split(", "));
    BodyTable local = Bodies.of(frame).table();
    BodyTable spread = spread(frame).table();

    assertThat(spread.fingerprint()).isEqualTo(local.fingerprint());
    assertThat(spread.header()).isEqualTo(local.header());
  }

  @Test
  void theirFaultsAreNamedWithNoRetry() {
    Map<String, Dataset<Row>> bad =
        Map.of(
            "'7' is given twice", stars("if(id = 250, 7, id) id"),
            "an id is null", stars("nullif(id, 250) id"),
            "'Total' may sum up", stars("if(id = 250, 'Total', 'a') kind"),
            "the z of body '250' is null",
                stars("id").withColumn("z", functions.expr("if(id = 250, null, z)")),
            "cut short", stars("id % 200 id", "id div 200 frame"),
            "bodies '1' and '250': they are at one point",
                stars("id")
                    .selectExpr(
                        "id",
                        "mass",
                        "id % 249 * if(id > 250, -1, 1) + if(id = 249, 0.5, 0) x",
                        "0 y",
                        "0 z",
                        "vx",
                        "vy",
                        "vz"));
    Runnable all =
        () ->
            bad.forEach(
                (message, frame) ->
                    assertThatThrownBy(() -> Gravity.of(spread(frame)).run(tessera, FOUR))
                        .hasMessageContaining(message));

    assertThat(Sparks.failedTasks(spark, all)).isZero();
  }

  /** Every third has no mass. */
  private Dataset<Row> stars(String... labels) {
    Stream<String> values =
        Stream.of(
            "if(id % 3 = 0, 0, 0.005) mass",
            "sin(id) x", "sin(id * id) y", "id / 150 z", "cos(id) / 4 vx", "0 vy", "0 vz");
    return spark
        .range(0, 300, 1, 3)
        .selectExpr(Stream.concat(Stream.of(labels), values).toArray(String[]::new));
  }

  private static Bodies spread(Dataset<Row> frame) {
    return new Bodies(SparkBodies.of("The DataFrame", frame, null, 64));
  }
}
