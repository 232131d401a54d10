package dev.tessera.nbody;

import static dev.tessera.nbody.Fixtures.HEADER;
import static dev.tessera.nbody.Fixtures.state;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.tessera.Tessera;
import dev.tessera.testing.Project;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdaptiveTest extends SparkSuite {
  private static final String PYTHAGOREAN =
      HEADER + "a,3,1,3,0,0,0,0\nb,4,-2,-1,0,0,0,0\nc,5,1,-1,0,0,0,0\n";

  @Test
  void anEccentricBinaryKeepsItsEnergyAndItsPeriod() {
    Gravity binary = adaptive(table("mass,a,e,f\n1,,,\n1,1,0.99,3.141592653589793\n")).centre();
    Trajectory run = binary.run(tessera, Schedule.of(2 * Math.PI / Math.sqrt(2), 1000));

    assertThat(run.first("energy")).isCloseTo(-0.5, within(1e-14));
    assertThat(run.last("energy") / run.first("energy")).isCloseTo(1, within(1e-11));
    assertThat(Arrays.copyOf(state(run), 3))
        .containsExactly(new double[] {0.995, 0, 0}, within(1e-8));
  }

  /** Burrau's problem, on cores in one task and in blocks. */
  @ParameterizedTest
  @CsvSource({"16,20,1", "16,0.05,400", "2,5,4"})
  void threeBodiesComeThroughTheirEncounters(String tile, double dt, int steps) {
    double[] end =
        state(adaptive(table(PYTHAGOREAN)).run(tessera.with("tile", tile), Schedule.of(dt, steps)));

    assertThat(new double[] {end[0], end[1], end[7], end[8], end[14], end[15]})
        .containsExactly(
            new double[] {
              3.00429264, 0.51192523, -1.38862654, -0.47047605, -0.69167435, 0.06922570
            },
            within(1e-6));
  }

  @Test
  void theOuterSolarSystemKeepsItsEnergyForAHundredThousandYears() {
    Bodies planets =
        Bodies.read(tessera, Project.sharedData("bodies/outer_solar_system.csv").toString());
    Trajectory run =
        adaptive(planets).g(Math.pow(0.01720209895, 2)).run(tessera, Schedule.of(36525, 1000));

    assertThat(run.last("energy") / run.first("energy")).isCloseTo(1, within(1e-13));
  }

  @ParameterizedTest
  @ValueSource(strings = {"16", "2"})
  void stopsRestartsAndRanksChangeNoBit(String tile) {
    Gravity gravity = adaptive(table(PYTHAGOREAN + "dust,0,9,0,0,0,1,0\n"));
    Tessera cut = tessera.with("tile", tile);
    Trajectory straight = gravity.run(cut, Schedule.of(-0.3, 5));

    gravity.run(cut, Schedule.of(-0.3, 2).snapshotEvery(1).checkpoint(path("run")));
    Trajectory resumed =
        gravity.run(
            cut.with("ranks", "2"), Schedule.of(-0.3, 5).measureEvery(2).resume(path("run")));

    assertThat(state(resumed)).isEqualTo(state(straight));
    assertThat(resumed.snapshots().count()).isEqualTo(4 * 4);
  }

  @Test
  void aBodyThatFeelsNothingOrNextToNothingHoldsNoStepUp() {
    String ring =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    "%d,1e-3,%s,%s,0,%s,%s,0\n"
                        .formatted(
                            i,
                            Math.cos(i * 2 * Math.PI / 3),
                            Math.sin(i * 2 * Math.PI / 3),
                            -Math.sin(i * 2 * Math.PI / 3),
                            Math.cos(i * 2 * Math.PI / 3)))
            .collect(Collectors.joining());
    Trajectory balanced =
        adaptive(table(HEADER + "9,1,0,0,0,0,0,0\n" + ring)).run(tessera, Schedule.of(10, 3));
    assertThat(balanced.last("energy") / balanced.first("energy")).isCloseTo(1, within(1e-14));
    assertThat(
            state(adaptive(table(HEADER + "a,1,0,0,0,2,0,0\n")).run(tessera, Schedule.of(10, 3)))[
                0])
        .isEqualTo(60);
  }

  @ParameterizedTest
  @ValueSource(strings = {"16", "1"})
  void aCollisionIsNamed(String tile) {
    Gravity falling = adaptive(table(HEADER + "a,1,-1,0,0,0,0,0\nb,1,1,0,0,0,0,0\n"));

    // They meet at pi / sqrt(2).
    assertThatThrownBy(() -> falling.run(tessera.with("tile", tile), Schedule.of(1, 5)))
        .isInstanceOf(StepFailedException.class)
        .hasMessageContainingAll("At step 3", "'a'", "collision");
  }

  @Test
  void aFixedStepThatDriftsSaysSo() {
    Tessera own = Tessera.of(spark);
    adaptive(table(PYTHAGOREAN)).run(own, Schedule.of(0.01, 200));
    assertThat(own.engine().history().notes()).isEmpty();
    Gravity.of(table(PYTHAGOREAN)).run(own, Schedule.of(0.01, 2000));
    assertThat(own.engine().history().notes())
        .singleElement()
        .asString()
        .contains("drifted", "--integrator adaptive");
  }

  private static Gravity adaptive(Bodies bodies) {
    return Gravity.of(bodies).integrator(Integrator.ADAPTIVE);
  }
}
