package dev.tessera.nbody;

import static dev.tessera.nbody.Fixtures.state;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.tessera.Tessera;
import dev.tessera.nbody.io.SparkBodies;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnsembleTest extends SparkSuite {
  private static final Schedule TEN = Schedule.of(1, 10);

  @Test
  void eachSystemEndsOnItsOwnWithItsCauseAndTime() {
    Trajectory run = bounded(Bodies.of(Fixtures.ensemble(spark, 40), "star")).run(tessera, TEN);
    Map<Object, Row> systems =
        run.systems().collectAsList().stream()
            .collect(Collectors.toMap(row -> row.get(0), row -> row));

    assertThat(systems).hasSize(42);
    // A radial fall from 2 to 0.1 with mu = 2.
    double angle = Math.acos(Math.sqrt(0.05));
    assertRow(
        systems.get("fall"), Math.sqrt(2) * (angle + Math.sin(2 * angle) / 2), "collision", 0.1);
    // A hyperbola of a = -1/2 and e = 3, out to r = 5.
    double anomaly = Math.log(11.0 / 3 + Math.sqrt(112.0 / 9));
    assertRow(
        systems.get("flight"), (3 * Math.sinh(anomaly) - anomaly) / Math.sqrt(8), "escape", 1);
    assertRow(systems.get("orbit0"), 10, "intact", 0.5);
    assertThat(systems.values())
        .allSatisfy(
            row -> assertThat(row.<Double>getAs("energyError")).isCloseTo(0, within(1e-11)));
    assertThat(List.of(run.last("systems"), run.last("collided"), run.last("escaped")))
        .containsExactly(42.0, 1.0, 1.0);
    assertThat(run.toHtml()).contains("Systems collided");
  }

  @ParameterizedTest
  @CsvSource({"adaptive,1,5", "leapfrog,0.01,100", "yoshida6,0.05,20"})
  void aSystemMovesAsItWouldAloneAndItsNeighboursChangeNoBit(
      String integrator, double dt, int steps) {
    Dataset<Row> all = Fixtures.ensemble(spark, 150);
    Dataset<Row> one = all.where("star = 'orbit17'");
    Function<Bodies, Trajectory> run =
        bodies ->
            Gravity.of(bodies)
                .integrator(Integrator.named(integrator))
                .softening(0.01)
                .g(1.1)
                .run(tessera, Schedule.of(dt, steps));
    Trajectory lone = run.apply(Bodies.of(one, "star"));

    assertThat(state(lone)).containsExactly(state(run.apply(Bodies.of(one))), within(1e-12));
    assertThat(
            run.apply(Bodies.of(all, "star"))
                .finalState()
                .where("star = 'orbit17'")
                .collectAsList())
        .isEqualTo(lone.finalState().collectAsList());
  }

  @Test
  void fixedStepsEndASystemAtAStepAndCountThoseThatDrift() {
    Tessera own = Tessera.of(spark);
    Gravity gravity =
        bounded(Bodies.of(Fixtures.ensemble(spark, 3), "star")).integrator(Integrator.LEAPFROG);
    List<Row> systems = gravity.run(own, Schedule.of(1e-3, 4000)).systems().collectAsList();

    assertThat(systems)
        .extracting(row -> row.getString(2))
        .containsExactly("collision", "escape", "intact", "intact", "intact");
    assertThat(systems.get(0).getDouble(1)).isCloseTo(2.2107, within(2e-3));
    assertThat(systems.get(2).getDouble(4)).isCloseTo(0.5, within(1e-5));
    assertThat(own.engine().history().notes()).isEmpty();
    gravity.collisionDistance(0).run(own, Schedule.of(0.01, 400));
    assertThat(own.engine().history().notes())
        .singleElement()
        .asString()
        .contains("In 1 of the systems", "--integrator adaptive");
  }

  @Test
  void itResumesFromOtherRunsOfRowsAndItsOutputReadsBack() {
    Dataset<Row> frame = Fixtures.ensemble(spark, 20);
    Trajectory straight = bounded(Bodies.of(frame, "star")).run(tessera, TEN.snapshotEvery(5));
    bounded(Bodies.of(frame, "star")).run(tessera, Schedule.of(1, 5).checkpoint(path("run")));
    Bodies spread = new Bodies(SparkBodies.of("The frame", frame.repartition(3), "STAR", 10));
    Trajectory resumed =
        bounded(spread)
            .run(tessera.with("ranks", "2").with("exchange", "stages"), TEN.resume(path("run")));

    assertThat(resumed.effort().steps()).isEqualTo(5);
    assertThat(resumed.snapshots().collectAsList())
        .containsExactlyInAnyOrderElementsOf(straight.snapshots().collectAsList());
    for (String output : List.of("out", "out.csv")) {
      resumed.write(path(output));
      assertThat(
              Bodies.read(tessera, path(output), Map.of("system", "star")).table().frame().values())
          .isEqualTo(state(straight));
    }
  }

  @Test
  void whatCannotBeAnEnsembleIsNamed() {
    Dataset<Row> frame = Fixtures.ensemble(spark, 1);
    assertThatThrownBy(() -> Bodies.of(frame, "stars"))
        .hasMessageContaining("no system column 'stars'. Its columns are 'star'");
    assertThatThrownBy(() -> Bodies.of(frame.union(frame), "star"))
        .hasMessageContaining("given twice");
    assertThatThrownBy(() -> Bodies.of(frame.selectExpr("*", "nullif(star, 'fall') s"), "s"))
        .hasMessageContaining("a system is null");
    assertThatThrownBy(
            () ->
                Gravity.of(Bodies.of(frame.withColumnRenamed("star", "Outcome"), "Outcome"))
                    .run(tessera, TEN))
        .hasMessageContaining("another name");
    assertThatThrownBy(() -> Gravity.of(Bodies.plummer(3, 1)).escapeDistance(1))
        .hasMessageContaining("system column");
    Dataset<Row> crowd =
        spark.range(1001).selectExpr("7 s", "1 mass", "id x", "0 y", "0 z", "0 vx", "0 vy", "0 vz");
    assertThatThrownBy(() -> Gravity.of(Bodies.of(crowd, "s")).run(tessera, TEN))
        .hasMessageContaining("The system '7' has 1001 bodies");
  }

  static Gravity bounded(Bodies bodies) {
    return Gravity.of(bodies)
        .integrator(Integrator.ADAPTIVE)
        .collisionDistance(0.1)
        .escapeDistance(5);
  }

  private static void assertRow(Row row, double time, String outcome, double closest) {
    assertThat(row.<String>getAs("outcome")).isEqualTo(outcome);
    assertThat(row.<Double>getAs("time")).isCloseTo(time, within(1e-10));
    assertThat(row.<Double>getAs("closestApproach")).isCloseTo(closest, within(1e-10));
  }
}
