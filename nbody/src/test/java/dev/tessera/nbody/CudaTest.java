package dev.tessera.nbody;

import static dev.tessera.nbody.Fixtures.HEADER;
import static dev.tessera.nbody.Fixtures.state;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tessera.Tessera;
import dev.tessera.graph.ElementType;
import dev.tessera.memory.Traffic.Route;
import dev.tessera.nbody.brownian.BrownianModel;
import dev.tessera.runtime.GpuInfo;
import dev.tessera.runtime.Usage;
import dev.tessera.testing.CudaDouble;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real CUDA source, run by the test double, against the cores. */
class CudaTest extends SparkSuite {
  private CudaDouble cuda;
  private Tessera gpu;

  @BeforeAll
  void plugIn() {
    cuda = CudaDouble.withDevices(1, 64 << 20);
    gpu = tessera.with("device", "gpu");
  }

  @AfterAll
  void nothingWasMisused() {
    if (cuda != null) assertThat(cuda.count("violations")).isZero();
  }

  @ParameterizedTest
  @CsvSource({"fp64,1e-13", "fp32,1e-5"})
  void gravityAgreesWithTheCores(String precision, double tolerance) {
    String stars = String.join("", Fixtures.rowsOf(Bodies.plummer(900, 1)));
    Gravity gravity = Gravity.of(table(HEADER + "dust,0,1,1,1,0,0,0\n" + stars));
    Trajectory cores = gravity.run(tessera, Schedule.of(0.01, 1));
    Trajectory card =
        gravity.run(gpu.with("precision", precision).with("tile", "400"), Schedule.of(0.01, 1));
    assertThat(gpu.engine().history().takeUsage().tasks()).containsKey("gpu0");
    assertThat(state(card)).containsExactly(state(cores), within(tolerance));
    assertThat(card.last("potential")).isCloseTo(cores.last("potential"), within(tolerance));
  }

  @ParameterizedTest
  @CsvSource({"disc,1e-2", "dust,1e-3", "binaries,1e-3", "coincident,1e-3", "sphere,1e-6"})
  void theTreeKeepsItsToleranceOnTheCard(String kind, double tolerance) {
    double[] bodies = Fixtures.atRest(kind, 1200);
    double softening = kind.equals("coincident") ? 0.01 : 0;
    Gravity tree =
        Gravity.of(Fixtures.bodiesOf(bodies))
            .softening(softening)
            .solver(Solver.TREE)
            .tolerance(tolerance);
    Schedule kick = Schedule.of(0x1p-100, 1);
    gpu.engine().history().takeUsage();

    Trajectory card =
        tree.run(
            gpu.with("tile", kind.equals("disc") ? "60" : "500")
                .with("ranks", kind.equals("dust") ? "2" : "1"),
            kick);

    assertThat(gpu.engine().history().takeUsage().tasks()).containsKey("gpu0");
    assertThat(
            Fixtures.errorOfMost(state(card), 0x1p-100, Fixtures.accelerations(bodies, softening)))
        .isLessThan(tolerance);
    assertThat(card.first("potential"))
        .isCloseTo(tree.run(tessera, kick).first("potential"), withinPercentage(100 * tolerance));
  }

  @ParameterizedTest
  @CsvSource({"adaptive,1,5", "leapfrog,0.002,2000", "yoshida6,0.004,1000"})
  void anEnsembleAgreesWithTheCores(String integrator, double dt, int steps) {
    Gravity gravity =
        EnsembleTest.bounded(Bodies.of(Fixtures.ensemble(spark, 6), "star"))
            .integrator(Integrator.named(integrator));
    Schedule schedule = Schedule.of(dt, steps).measureEvery(steps / 2);
    Trajectory cores = gravity.run(tessera.with("device", "cpu"), schedule);
    gpu.engine().history().takeUsage();

    Trajectory card = gravity.run(gpu, schedule);

    assertThat(gpu.engine().history().takeUsage().tasks()).containsKey("gpu0");
    assertThat(state(card)).containsExactly(state(cores), within(1e-9));
    assertThat(card.systems().collectAsList())
        .usingRecursiveComparison()
        .withEqualsForType((a, b) -> Math.abs(a - b) < 1e-9, Double.class)
        .ignoringFieldsMatchingRegexes(".*schema.*")
        .isEqualTo(cores.systems().collectAsList());
  }

  @Test
  void adaptiveStepsTakeTheirForcesFromTheCard() {
    Gravity gravity = Gravity.of(Bodies.plummer(20, 1)).integrator(Integrator.ADAPTIVE);
    assertThat(state(gravity.run(gpu, Schedule.of(0.05, 1))))
        .containsExactly(state(gravity.run(tessera, Schedule.of(0.05, 1))), within(1e-13));
  }

  @Test
  void bodiesStayOnTheCardBetweenSteps() {
    Gravity gravity = Gravity.of(Bodies.plummer(200, 1));
    long[] moved = new long[2];
    for (int i = 0; i < 2; i++) {
      gpu.engine().history().takeUsage();
      gravity.run(gpu.with("tile", "100"), Schedule.of(0.01, 1 + 5 * i));
      Usage usage = gpu.engine().history().takeUsage();
      moved[i] = usage.bytes(Route.TO_GPU) + usage.bytes(Route.FROM_GPU);
    }
    assertThat(moved[1]).isPositive().isEqualTo(moved[0]);
  }

  @Test
  void theCardStopsAtTheSameStepAndBody() {
    Bodies collision =
        table(HEADER + "rest,1e-300,0,0,0,0,0,0\nfar,0,9,9,9,0,0,0\nshot,0,-3.5,0,0,1,0,0\n");
    assertThatThrownBy(() -> Gravity.of(collision).run(gpu, Schedule.of(1, 9)))
        .hasMessageStartingWith("At step 4, body 'shot'");
  }

  @ParameterizedTest
  @CsvSource({"0,cholesky,fp64,1e-12", "5,cholesky,fp64,1e-11", "7,fixman,fp32,1e-4"})
  void brownianStepsAgreeWithTheCores(
      double box, String noise, String precision, double tolerance) {
    Brownian beads =
        Brownian.of(Bodies.beads(20, 5, 0.5, 1)).force(1, 2, 3).noise(Noise.named(noise));
    if (box > 0) beads.box(box);
    assertThat(
            state(
                beads.run(
                    gpu.with("tile", "8").with("precision", precision), Schedule.of(0.01, 1))))
        .containsExactly(state(beads.run(tessera, Schedule.of(0.01, 1))), within(tolerance));
  }

  @Test
  void beadsAreCutIntoTilesThatSuitTheCard() {
    GpuInfo t4 = new GpuInfo("T4", 40, 16L << 30, 1, 1);
    assertThat(BrownianModel.gpuTile(8192, ElementType.FLOAT, t4)).isEqualTo(640);
    gpu.engine().history().takeUsage();
    Brownian.of(Bodies.beads(120, 30, 0.5, 1)).run(gpu, Schedule.of(0.01, 1));
    long byDefault = gpu.engine().history().takeUsage().tasks().get("gpu0");
    Brownian.of(Bodies.beads(120, 30, 0.5, 1)).run(gpu.with("tile", "96"), Schedule.of(0.01, 1));
    assertThat(byDefault).isLessThan(gpu.engine().history().takeUsage().tasks().get("gpu0"));
  }
}
