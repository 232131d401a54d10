package dev.tessera.nbody;

import static dev.tessera.nbody.Fixtures.HEADER;
import static dev.tessera.nbody.Fixtures.distance;
import static dev.tessera.nbody.Fixtures.state;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.tessera.Tessera;
import dev.tessera.error.BadInputException;
import dev.tessera.testing.Project;
import dev.tessera.testing.Sparks;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GravityTest extends SparkSuite {
  /** A planet at the far end of an ellipse with a = 1 and e = 0.5, whose period is 2 pi. */
  private static final String KEPLER =
      HEADER + "sun,1,0,0,0,0,0,0\nplanet,0,1.5,0,0,0," + Math.sqrt(1 / 3.0) + ",0\n";

  private static final Schedule NO_STEPS = Schedule.of(1, 0);

  @Test
  void thePublicTablesHaveTheirEnergies() {
    Trajectory sphere = Gravity.of(shared("nbabel_input2k.txt")).run(tessera, NO_STEPS);
    assertThat(sphere.first("kinetic")).isCloseTo(0.25, within(1e-12));
    assertThat(sphere.first("potential")).isCloseTo(-0.5, within(1e-12));
    assertThat(Gravity.of(shared("figure_eight.csv")).run(tessera, NO_STEPS).first("energy"))
        .isCloseTo(-1.287141991766, within(1e-12));
    Gravity planets = Gravity.of(shared("outer_solar_system.csv")).g(Math.pow(0.01720209895, 2));
    assertThat(planets.run(tessera, NO_STEPS).first("energy"))
        .isCloseTo(-3.217751064730e-8, within(1e-20));
  }

  @Test
  void theFigureEightCloses() {
    Bodies bodies = shared("figure_eight.csv");
    Trajectory orbit =
        Gravity.of(bodies)
            .integrator(Integrator.YOSHIDA6)
            .run(tessera, Schedule.of(6.32591398 / 500, 500));
    assertThat(distance(state(orbit), bodies.table().frame().values())).isLessThan(1e-6);
  }

  @ParameterizedTest
  @CsvSource({"leapfrog,2", "yoshida4,4", "yoshida6,6"})
  void eachIntegratorShowsItsOrder(String name, int order) {
    Bodies bodies = table(KEPLER);
    Gravity gravity = Gravity.of(bodies).integrator(Integrator.named(name));
    double[] errors =
        Arrays.stream(new int[] {200, 400})
            .mapToObj(steps -> state(gravity.run(tessera, Schedule.of(2 * Math.PI / steps, steps))))
            .mapToDouble(end -> distance(end, bodies.table().frame().values()))
            .toArray();
    assertThat(Math.log(errors[0] / errors[1]) / Math.log(2)).isCloseTo(order, within(0.05));
  }

  @Test
  void aPlummerSphereIsInEquilibriumAndConservesWhatItShould() {
    Trajectory run =
        Gravity.of(Bodies.plummer(2000, 3)).softening(0.01).run(tessera, Schedule.of(1e-3, 10));
    assertThat(run.first("kinetic")).isCloseTo(0.25, within(0.015));
    assertThat(run.first("potential")).isCloseTo(-0.5, within(0.03));
    assertThat(run.last("energy")).isCloseTo(run.first("energy"), within(1e-7));
    for (String conserved : List.of("px", "py", "pz", "lx", "ly", "lz")) {
      assertThat(run.last(conserved)).isCloseTo(run.first(conserved), within(1e-15));
    }
  }

  @Test
  void blocksAgreeWithTheSingleTask() {
    Gravity gravity =
        Gravity.of(Bodies.plummer(100, 1)).softening(0.05).integrator(Integrator.YOSHIDA4);
    Schedule schedule = Schedule.of(0.01, 3);
    Trajectory whole = gravity.run(tessera, schedule);
    for (String tile : List.of("7", "25", "50")) {
      Trajectory cut = gravity.run(tessera.with("tile", tile), schedule);
      assertThat(state(cut)).containsExactly(state(whole), within(1e-14));
      assertThat(cut.last("energy")).isCloseTo(whole.last("energy"), within(1e-14));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"fp64", "fp32"})
  void neitherRanksNorTheExchangeChangeABit(String precision) {
    Gravity gravity = Gravity.of(Bodies.plummer(150, 1));
    Tessera cut = tessera.with("tile", "32").with("precision", precision);
    Trajectory alone = gravity.run(cut, Schedule.of(0.01, 2));
    for (Tessera other :
        List.of(cut.with("ranks", "2").with("exchange", "stages"), cut.with("ranks", "7"))) {
      Trajectory spread = gravity.run(other, Schedule.of(0.01, 2));
      assertThat(state(spread)).containsExactly(state(alone));
      assertThat(spread.measurements()).isEqualTo(alone.measurements());
    }
  }

  @ParameterizedTest
  @CsvSource({"40,1", "40,3", "300,1", "300,2"})
  void masslessBodiesChangeNoOtherPathAndCostNoWorkAsSources(int massive, String ranks) {
    Bodies cluster = Bodies.plummer(massive, 1);
    StringBuilder dust = new StringBuilder(HEADER);
    for (int i = 0; i < 1100; i++) dust.append("dust%d,0,%s,1,2,0,0,0\n".formatted(i, i / 100.0));
    Bodies dusty = table(dust + String.join("", Fixtures.rowsOf(cluster)));
    Schedule schedule = Schedule.of(0.01, 2);
    double[] without = state(Gravity.of(cluster).run(tessera, schedule));
    tessera.engine().history().takeUsage();
    double[] with = state(Gravity.of(dusty).run(tessera.with("ranks", ranks), schedule));
    assertThat(Arrays.copyOfRange(with, 7 * 1100, with.length)).containsExactly(without);
    assertThat(tessera.engine().history().takeUsage().flops())
        .isLessThan(2 * 20 * 1.01 * massive * dusty.size());

    Bodies light =
        table(
            dust.toString().replaceAll("(dust\\d+),0,", "$1,1e-200,")
                + String.join("", Fixtures.rowsOf(cluster)));
    assertThat(state(Gravity.of(light).run(tessera, schedule)))
        .containsExactly(with, within(1e-13));
  }

  @Test
  void aNegativeTimeStepRunsBackwards() {
    Bodies bodies = Bodies.plummer(20, 1);
    Trajectory there = Gravity.of(bodies).softening(0.1).run(tessera, Schedule.of(0.01, 100));
    Trajectory back =
        Gravity.of(Bodies.of(there.snapshots()))
            .softening(0.1)
            .run(tessera, Schedule.of(-0.01, 100));
    assertThat(distance(state(there), bodies.table().frame().values())).isGreaterThan(0.1);
    assertThat(state(back)).containsExactly(bodies.table().frame().values(), within(1e-13));
  }

  @Test
  void twoBodiesAtOnePointAreNamedUnlessSoftened() {
    Bodies twins = table(HEADER + "a,1,1,0,0,0,0,0\nfar,0,5,0,0,0,0,0\nb,2,1,-0,0,0,0,0\n");
    assertThatThrownBy(() -> Gravity.of(twins).run(tessera, Schedule.of(1, 1)))
        .isInstanceOfSatisfying(
            StepFailedException.class, e -> assertThat(e.ids()).containsExactly("a", "b"))
        .hasMessageContainingAll("'a' and 'b'", "softening");
    Trajectory softened = Gravity.of(twins).softening(0.5).g(3).run(tessera, Schedule.of(1, 5));
    assertThat(Arrays.copyOf(state(softened), 7)).containsExactly(1, 0, 0, 0, 0, 0, 1);
    assertThat(softened.last("energy")).isEqualTo(-3 * 2 / 0.5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"16", "1"})
  void aStateThatStopsBeingFiniteEndsTheRunThere(String tile) {
    Bodies collision =
        table(HEADER + "rest,1e-300,0,0,0,0,0,0\nc,1e-300,0,9,0,0,0,0\nshot,0,-3.5,0,0,1,0,0\n");
    Runnable run =
        () ->
            assertThatThrownBy(
                    () -> Gravity.of(collision).run(tessera.with("tile", tile), Schedule.of(1, 9)))
                .isInstanceOf(StepFailedException.class)
                .hasMessageStartingWith(
                    "At step 4, body 'shot': the position is no longer finite.");
    assertThat(Sparks.failedTasks(spark, run)).isZero();
  }

  @Test
  void fp32CopesWithMetresAndKilograms() {
    Bodies stars = table(HEADER + "a,2e40,0,0,0,0,0,0\nb,2e40,3e20,0,0,0,1e4,0\n");
    Gravity gravity = Gravity.of(stars).g(6.674e-11);
    Trajectory exact = gravity.run(tessera, Schedule.of(1e13, 10));
    Trajectory single = gravity.run(tessera.with("precision", "fp32"), Schedule.of(1e13, 10));
    assertThat(state(single)[3] / state(exact)[3]).isCloseTo(1, within(1e-6)).isNotEqualTo(1);
    assertThat(single.last("energy") / exact.last("energy")).isCloseTo(1, within(1e-6));
  }

  @Test
  void badValuesAreRefusedWithTheCure() {
    assertThatThrownBy(() -> Integrator.named("leapfrg")).hasMessageContaining("mean leapfrog?");
    assertThatThrownBy(() -> tessera.with("precison", "fp32")).hasMessageContaining("precision");
    assertThatThrownBy(() -> Schedule.of(0, 1)).isInstanceOf(BadInputException.class);
    assertThatThrownBy(() -> Schedule.of(Double.NaN, 1)).isInstanceOf(BadInputException.class);
    assertThatThrownBy(() -> Bodies.plummer(1 << 30, 1)).hasMessageContaining("1000000000");
    Gravity gravity = Gravity.of(Bodies.plummer(2000, 1));
    assertThatThrownBy(() -> gravity.softening(-1)).hasMessageContaining("not negative");
    assertThatThrownBy(() -> gravity.run(tessera, Schedule.of(1, 1_000_000).snapshotEvery(1)))
        .hasMessageContaining("checkpoint folder");
    assertThatThrownBy(() -> gravity.run(tessera.with("tile", "1"), NO_STEPS))
        .hasMessageContaining("the most is 1024");
  }

  private Bodies shared(String name) {
    return Bodies.read(tessera, Project.sharedData("bodies/" + name).toString());
  }
}
