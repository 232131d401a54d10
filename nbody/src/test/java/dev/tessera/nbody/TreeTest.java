package dev.tessera.nbody;

import static dev.tessera.nbody.Fixtures.HEADER;
import static dev.tessera.nbody.Fixtures.state;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tessera.Tessera;
import dev.tessera.memory.Traffic.Route;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TreeTest extends SparkSuite {
  private static final int COUNT = 6000;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sphere",
        "masses",
        "disc",
        "outliers",
        "coincident",
        "lattice",
        "ring",
        "binaries",
        "dust",
        "metres"
      })
  void allButOneForceInAHundredKeepTheTolerance(String kind) {
    double[] bodies = Fixtures.atRest(kind, COUNT);
    double softening = kind.equals("coincident") ? 0.01 : 0;
    double[] exact = Fixtures.accelerations(bodies, softening);
    Gravity tree = Gravity.of(Fixtures.bodiesOf(bodies)).softening(softening).solver(Solver.TREE);
    for (double tolerance : new double[] {1e-2, 1e-4, 1e-6}) {
      Trajectory kicked =
          tree.tolerance(tolerance).run(tessera.with("tile", "1100"), Schedule.of(0x1p-100, 1));
      assertThat(Fixtures.errorOfMost(state(kicked), 0x1p-100, exact)).isLessThan(tolerance);
    }
  }

  @Test
  void theCheckMeasuresThatErrorAndTheEnergyKeepsTheToleranceToo() {
    double[] bodies = Fixtures.atRest("sphere", 2000);
    Gravity gravity = Gravity.of(Fixtures.bodiesOf(bodies)).g(3);
    double potential = gravity.run(tessera, Schedule.of(1, 0)).first("potential");
    assertThat(gravity.forceError(tessera)).isLessThan(1e-13);
    assertThat(gravity.forceError(tessera.with("precision", "fp32"))).isBetween(1e-8, 1e-4);

    Tessera cut = tessera.with("tile", "700");
    Trajectory kicked =
        gravity.solver(Solver.TREE).tolerance(1e-2).run(cut, Schedule.of(0x1p-100, 1));
    double error =
        Fixtures.errorOfMost(state(kicked), 3 * 0x1p-100, Fixtures.accelerations(bodies, 0));
    assertThat(error).isGreaterThan(1e-4);
    assertThat(gravity.forceError(cut)).isCloseTo(error, withinPercentage(1e-6));
    assertThat(kicked.first("potential")).isCloseTo(potential, withinPercentage(0.1));
  }

  @Test
  void neitherRanksNorTheExchangeNorStopsChangeABit() {
    Gravity tree =
        Gravity.of(Fixtures.bodiesOf(Fixtures.atRest("dust", 3000)))
            .softening(0.01)
            .solver(Solver.TREE);
    Tessera cut = tessera.with("tile", "400");
    Trajectory alone = tree.run(cut, Schedule.of(0.01, 3));
    Trajectory ganged = tree.run(cut.with("ranks", "5"), Schedule.of(0.01, 3).snapshotEvery(2));
    assertThat(state(ganged)).isEqualTo(state(alone));
    assertThat(ganged.last("energy")).isEqualTo(alone.last("energy"));

    tree.run(cut, Schedule.of(0.01, 1).checkpoint(path("run")));
    Schedule onwards = Schedule.of(0.01, 3).resume(path("run"));
    assertThatThrownBy(() -> tree.tolerance(1e-4).run(cut, onwards))
        .hasMessageContaining("tolerance 0.001");
    assertThat(
            state(
                tree.tolerance(1e-3)
                    .run(tessera.with("ranks", "2").with("exchange", "stages"), onwards)))
        .isEqualTo(state(alone));
  }

  @Test
  void ranksExchangeOnlyPartsOfTheirTrees() {
    Gravity tree = Gravity.of(Bodies.plummer(60_000, 1)).solver(Solver.TREE).tolerance(1e-2);
    long[] moved = new long[2];
    for (int i = 0; i < 2; i++) {
      tessera.engine().history().takeUsage();
      tree.run(tessera.with("ranks", "2").with("tile", "7500"), Schedule.of(1e-3, 2 + i));
      moved[i] = tessera.engine().history().takeUsage().bytes(Route.TO_RANK);
    }
    // A whole tree has 32 bytes for each body, and two cells of 128 for each 16 bodies or fewer.
    assertThat(moved[1] - moved[0]).isPositive().isLessThan(60_000 * 48L);
  }

  @Test
  void fewBodiesAndFaultsAreHandledAsByAllPairs() {
    Bodies few =
        table(HEADER + "a,1,0,0,0,0,0,0\nb,2,1,0,0,0,1,0\nc,0,0,3,0,0,0,0\nd,0,0,3,0,0,0,0\n");
    double[] direct = state(Gravity.of(few).run(tessera, Schedule.of(0.01, 5)));
    Gravity tree = Gravity.of(few).solver(Solver.TREE).tolerance(1e-6);
    assertThat(state(tree.run(tessera.with("tile", "1"), Schedule.of(0.01, 5))))
        .containsExactly(direct, within(1e-8));

    Bodies shot = table(HEADER + "rest,1e-300,0,0,0,0,0,0\nshot,0,-3.5,0,0,1,0,0\n");
    assertThatThrownBy(() -> Gravity.of(shot).solver(Solver.TREE).run(tessera, Schedule.of(1, 9)))
        .hasMessageStartingWith("At step 4, body 'shot'");
    assertThatThrownBy(() -> tree.tolerance(0.1)).hasMessageContaining("from 1.0E-6 to 0.01");
    assertThatThrownBy(() -> tree.integrator(Integrator.ADAPTIVE).run(tessera, Schedule.of(1, 1)))
        .hasMessageContaining("direct solver");
  }
}
