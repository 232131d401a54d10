package dev.tessera.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.Result;
import dev.tessera.Tessera;
import dev.tessera.checkpoint.Bookmark;
import dev.tessera.checkpoint.Interval;
import dev.tessera.error.BadInputException;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Program;
import dev.tessera.graph.TaskGraph;
import dev.tessera.testing.ExchangeSuite;
import dev.tessera.testing.RandomProgram;
import dev.tessera.testing.SequentialGraph;
import dev.tessera.testing.Sparks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointTest {
  /** How many more tasks may run before the application "dies". Executors share this JVM. */
  private static final AtomicInteger FUEL = new AtomicInteger();

  private static final int STEPS = 40;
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

  @ParameterizedTest
  @CsvSource({"gang,3", "stages,1", "stages,2"})
  void intervalsGiveTheSameBitsAndLeaveNoFiles(String exchange, int ranks) {
    Tessera tessera = tessera(exchange, ranks, 3000);
    for (int seed = 0; seed < 3; seed++) {
      RandomProgram program = new RandomProgram(seed, 60, 3);
      try (Result result = tessera.run(program)) {
        assertThat(result.collect()).isEqualTo(program.expected());
      }
    }
    assertThat(folder).isEmptyDirectory();
    Sparks.assertMemoryIsFreed(tessera);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gang", "stages"})
  void aNewApplicationRedoesOnlyTheLastInterval(String exchange) {
    dieAfter(25, exchange, 1);
    stop();
    start();
    assertThat(tasksToFinish(exchange, 1)).isEqualTo(STEPS - 20);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void otherInputDoesNotResume() {
    dieAfter(25, "gang", 1);
    assertThat(tasksToFinish("gang", 2)).isEqualTo(STEPS);
    assertThat(tasksToFinish("gang", 1)).isEqualTo(STEPS - 20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"flip", "truncate", "delete", "no manifest", "garbled manifest"})
  void aDamagedCheckpointIsNeverUsed(String damage) throws IOException {
    dieAfter(25, "gang", 1);
    Path file = find(damage.contains("manifest") ? "manifest" : "rank-1");
    byte[] bytes = Files.readAllBytes(file);
    switch (damage) {
      case "flip" -> {
        bytes[bytes.length - 1] ^= 1;
        Files.write(file, bytes);
      }
      case "truncate", "garbled manifest" ->
          Files.write(file, Arrays.copyOf(bytes, bytes.length - 3));
      default -> Files.delete(file);
    }
    assertThat(tasksToFinish("gang", 1)).isEqualTo(STEPS);
  }

  @Test
  void aNewerFormatIsRefusedAndLeftAlone() throws IOException {
    dieAfter(25, "gang", 1);
    Path manifest = find("manifest");
    Files.writeString(
        manifest, Files.readString(manifest).replace("\"version\":1", "\"version\":2"));
    assertThatThrownBy(() -> tasksToFinish("gang", 1))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("format version 2");
    assertThat(manifest).exists();
  }

  @Test
  void aBookmarkOfOtherTasksIsRefused() {
    Interval interval =
        new Interval(new RandomProgram(1, 50, 0), new Bookmark(5, 12345, List.of(), false), 0, 1);
    assertThatThrownBy(() -> SequentialGraph.run(interval)).isInstanceOf(Interval.Mismatch.class);
  }

  private void dieAfter(int tasks, String exchange, long start) {
    FUEL.set(tasks);
    assertThatThrownBy(() -> count(exchange, start)).isInstanceOf(ExchangeSuite.Refusal.class);
  }

  private int tasksToFinish(String exchange, long start) {
    FUEL.set(1000);
    assertThat(count(exchange, start)).isEqualTo(start + STEPS);
    return 1000 - FUEL.get();
  }

  private long count(String exchange, long start) {
    Tessera tessera = tessera(exchange, 2, 10);
    Program source =
        graph -> {
          Handle value = graph.create(ElementType.LONG, 1, 0);
          graph.submit(
              Codelet.named("start").cpu(call -> call.longs(0).put(start)).on(value.write()));
          graph.keep(0, value);
        };
    try (Result input = tessera.run(source);
        Result result = tessera.run(CheckpointTest::countUp, input)) {
      return result.collect().get(0L).getLong();
    }
  }

  private static void countUp(TaskGraph graph) {
    Codelet step =
        Codelet.named("step")
            .flops(1)
            .cpu(
                call -> {
                  if (FUEL.getAndDecrement() <= 0) throw new ExchangeSuite.Refusal();
                  call.longs(1).put(call.longs(0).get() + 1);
                });
    List<Handle> ends =
        List.of(graph.input(0, 0, ElementType.LONG, 1, 0), graph.create(ElementType.LONG, 1, 1));
    for (int i = 0; i < STEPS; i++) {
      graph.submit(step.on(ends.get(i % 2).read(), ends.get(1 - i % 2).write()));
    }
    graph.keep(0, ends.get(0));
  }

  private Tessera tessera(String exchange, int ranks, double flops) {
    return Tessera.of(spark)
        .with("exchange", exchange)
        .with("ranks", String.valueOf(ranks))
        .with("checkpoint.dir", folder.toString())
        .with("checkpoint.flops", String.valueOf(flops));
  }

  private Path find(String prefix) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      List<Path> found =
          files.filter(file -> file.getFileName().toString().startsWith(prefix)).toList();
      assertThat(found).as("only the newest checkpoint is kept").hasSize(1);
      return found.get(0);
    }
  }
}
