package dev.tessera.nbody.gravity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every kind of inner loop against the textbook's double loop, on awkward sizes. */
class PairSumsTest {
  static Stream<Arguments> windows() {
    return Stream.of(
        Arguments.of(new PlainForceLoops(), 1e-13),
        Arguments.of(ForceLoopsProvider.vectorised(ForceLoops.class, "DoubleForceLoops"), 1e-13),
        Arguments.of(ForceLoopsProvider.vectorised(ForceLoops.class, "FloatForceLoops"), 1e-5));
  }

  @ParameterizedTest
  @MethodSource("windows")
  void aBlockPullsAtItself(ForceLoops window, double tolerance) {
    for (int count :
        new int[] {1, 2, 15, 16, 17, 33, 100, ForceLoops.CAPACITY + ForceLoops.GROUP + 3}) {
      double softening2 = count % 2 == 0 ? 0 : 0.25;
      double[] sources = sources(count);
      double[] found = new double[3 * count];
      PairSums pairs = new PairSums(window, softening2);
      pairs.attractWithin(sources, found);
      double binding = check(found, sources, sources, softening2, tolerance) / 2;
      assertThat(pairs.bindingWithin(sources)).isCloseTo(binding, within(tolerance * binding));
    }
  }

  @ParameterizedTest
  @MethodSource("windows")
  void twoBlocksPullAtEachOther(ForceLoops window, double tolerance) {
    for (int count : new int[] {1, 7, 16, 49, ForceLoops.CAPACITY + 1}) {
      double[] rows = sources(5);
      double[] columns = sources(count);
      double[] ofRows = new double[3 * 5];
      double[] ofColumns = new double[3 * count];
      PairSums pairs = new PairSums(window, 0);
      pairs.attract(rows, ofRows, columns, ofColumns);
      check(ofRows, rows, columns, 0, tolerance);
      double binding = check(ofColumns, columns, rows, 0, tolerance);
      assertThat(pairs.binding(rows, columns)).isCloseTo(binding, within(tolerance * binding));
    }
  }

  /** Returns the sum of m m' / r. Errors count against the sum of the pulls' sizes. */
  private static double check(
      double[] found, double[] targets, double[] sources, double softening2, double tolerance) {
    double binding = 0;
    for (int i = 0; i < targets.length; i += 4) {
      double[] expected = new double[3];
      double size = 0;
      double potential = 0;
      for (int j = 0; j < sources.length; j += 4) {
        if (targets == sources && i == j) continue;
        double r2 = softening2;
        for (int k = 0; k < 3; k++) r2 += Math.pow(sources[j + k] - targets[i + k], 2);
        double pull = sources[j + 3] / r2 / Math.sqrt(r2);
        for (int k = 0; k < 3; k++) expected[k] += (sources[j + k] - targets[i + k]) * pull;
        size += sources[j + 3] / r2;
        potential += pull * r2;
      }
      binding += targets[i + 3] * potential;
      assertThat(Arrays.copyOfRange(found, i / 4 * 3, i / 4 * 3 + 3))
          .containsExactly(expected, within(tolerance * size));
    }
    return binding;
  }

  private static double[] sources(int count) {
    return new Random(count).doubles(4L * count).map(value -> (double) (float) value).toArray();
  }
}
