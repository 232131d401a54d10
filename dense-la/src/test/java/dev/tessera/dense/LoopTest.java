package dev.tessera.dense;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tessera.Tessera;
import dev.tessera.testing.Project;
import dev.tessera.testing.Sparks;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Loops that users write with cache and close, and sums that outlast a checkpoint's interval. */
class LoopTest {
  private static SparkSession spark;

  @TempDir Path folder;

  @BeforeAll
  static void start() {
    spark = Sparks.start("local[2]");
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  /** On the matrix of second differences, which takes as many steps as it has rows. */
  private static final class ConjugateGradients implements AutoCloseable {
    final WeakReference<double[]> usedAtTheStart;
    final TiledMatrix a;
    TiledMatrix x;
    TiledMatrix r;
    TiledMatrix p;
    double squares = 1;

    ConjugateGradients(Tessera on, int n) {
      double[] first = {1};
      usedAtTheStart = new WeakReference<>(first);
      a =
          TiledMatrix.generate(on, n, n, (i, j) -> i == j ? 2 : Math.abs(i - j) == 1 ? -1 : 0)
              .cache();
      r = TiledMatrix.generate(on, n, 1, (i, j) -> i == 0 ? first[0] : 0).cache();
      x = r.scale(0).cache();
      p = r.scale(1).cache();
    }

    void steps(int count) {
      for (int step = 0; step < count; step++) {
        try (TiledMatrix ap = a.multiply(p).cache();
            TiledMatrix oldX = x;
            TiledMatrix oldR = r;
            TiledMatrix oldP = p) {
          double alpha = squares / p.transpose().multiply(ap).toArray()[0][0];
          x = oldX.add(oldP.scale(alpha)).cache();
          r = oldR.subtract(ap.scale(alpha)).cache();
          double next = Math.pow(r.frobeniusNorm(), 2);
          p = r.add(oldP.scale(next / squares)).cache();
          squares = next;
        }
      }
    }

    @Override
    public void close() {
      List.of(a, x, r, p).forEach(TiledMatrix::close);
    }
  }

  @Test
  void aLoopByStagesForgetsItsEarlySteps() {
    conjugateGradientsCostTheSameForEver("stages", 2, false, 6);
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "auto,1,false,50",
    "auto,2,true,50",
    "gang,2,false,50",
    "stages,1,true,30",
    "stages,2,true,30"
  })
  void conjugateGradientsCostTheSameForEver(String exchange, int ranks, boolean saves, int steps) {
    Tessera on = using(exchange, ranks).with("tile", "100");
    if (saves) on = on.with("checkpoint.dir", folder.toString());
    try (ConjugateGradients loop = new ConjugateGradients(on, 200)) {
      loop.steps(steps);
      int early = Sparks.stagesOf(spark, () -> loop.steps(steps));
      int late = Sparks.stagesOf(spark, () -> loop.steps(steps));
      assertThat(late).isLessThan(early + early / 10);
      assertThat(persisted()).hasSizeLessThanOrEqualTo(4);
      Project.eventually(
          "the first step is forgotten",
          () -> {
            System.gc();
            return loop.usedAtTheStart.refersTo(null);
          });

      double[][] before = loop.x.toArray();
      loseEverything();
      assertThat(Sparks.jobsOf(spark, () -> assertThat(loop.x.toArray()).isDeepEqualTo(before)))
          .as("fewer than the runs that the loop has made")
          .isLessThan(2 * steps * 6);
      // After k steps, x falls in a line from k / (k + 1) to 0.
      double k = 3.0 * steps;
      for (int i = 0; i < 200; i++) {
        assertThat(before[i][0]).isCloseTo(Math.max(0, k - i) / (k + 1), within(1e-11));
      }
    }
    Sparks.assertMemoryIsFreed(on);
  }

  @Test
  void aClosedProductOfALoopIsStillUsableAndHoldsNoEarlyStep() {
    Tessera on = using("stages", 1);
    double[] one = {1};
    WeakReference<double[]> first = new WeakReference<>(one);
    TiledMatrix x = filledWith(on, one);
    one = null;
    TiledMatrix twice = TiledMatrix.identity(on, 2).scale(2);
    for (int step = 0; step < 20; step++) {
      try (TiledMatrix before = x) {
        x = twice.multiply(before).cache();
      }
    }
    x.close();
    Project.eventually(
        "the first step is forgotten",
        () -> {
          System.gc();
          return first.refersTo(null);
        });
    assertThat(x.toArray()).isDeepEqualTo(new double[][] {{1 << 20}, {1 << 20}});
    Sparks.assertMemoryIsFreed(on);
  }

  @Tag("long")
  @Test
  void largeResultsGoToTheFolderWhichHoldsFewOfThem() throws IOException {
    Tessera on =
        using("gang", 2).with("checkpoint.dir", folder.toString()).with("checkpoint.flops", "1e7");
    TiledMatrix x = TiledMatrix.generate(on, 2048, 2048, (i, j) -> (double) i).cache();
    TiledMatrix early = x;
    List<Long> copies = new ArrayList<>();
    for (int step = 1; step <= 200; step++) {
      try (TiledMatrix before = x) {
        x = before.add(1).cache();
      }
      if (step == 20) early = x;
      try (Stream<Path> files = Files.walk(folder)) {
        copies.add(files.filter(f -> f.getFileName().toString().startsWith("rank-0")).count());
      }
    }
    assertThat(copies).as("of 25 in all").contains(1L).allMatch(count -> count <= 10);
    loseEverything();
    TiledMatrix last = x;
    Runnable norm = () -> assertThat(last.normMax()).isEqualTo(2047 + 200);
    assertThat(Sparks.jobsOf(spark, norm) - Sparks.jobsOf(spark, norm))
        .as("beside the norm's own jobs: a load, and the few steps since that copy")
        .isBetween(1, 10);
    assertThat(early.normMax()).isEqualTo(2047 + 20);
    last.close();
    stop();
    start();
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({"auto,1", "gang,3"})
  void aTallGramTakesCheckpointsAndKeepsItsBits(String exchange, int ranks) {
    Tessera plain = using("auto", 1).with("tile", "8");
    Tessera on =
        using(exchange, ranks)
            .with("tile", "8")
            .with("checkpoint.dir", folder.toString())
            .with("checkpoint.flops", "2e4");
    try (TiledMatrix x = TiledMatrix.normal(on, 800, 7, 1).cache()) {
      TiledMatrix same = TiledMatrix.normal(plain, 800, 7, 1);
      // The whole sum takes 44,800 flops, so it has three intervals.
      assertThat(
              Sparks.jobsOf(
                  spark, () -> assertThat(x.gram().toArray()).isDeepEqualTo(same.gram().toArray())))
          .isGreaterThan(10);
      assertThat(x.covariance().toArray()).isDeepEqualTo(same.covariance().toArray());
    }
    assertThat(folder).isEmptyDirectory();
  }

  private static TiledMatrix filledWith(Tessera on, double[] value) {
    return TiledMatrix.generate(on, 2, 1, (i, j) -> value[0]);
  }

  private static Tessera using(String exchange, int ranks) {
    return Tessera.of(spark).with("exchange", exchange).with("ranks", String.valueOf(ranks));
  }

  private static List<Integer> persisted() {
    return List.copyOf(
        JavaSparkContext.fromSparkContext(spark.sparkContext()).getPersistentRDDs().keySet());
  }

  private static void loseEverything() {
    persisted()
        .forEach(id -> spark.sparkContext().env().blockManager().master().removeRdd(id, true));
  }
}
