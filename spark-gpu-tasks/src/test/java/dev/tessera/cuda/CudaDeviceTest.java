package dev.tessera.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.error.BadInputException;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CudaKernel;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Program;
import dev.tessera.memory.DeviceLostException;
import dev.tessera.memory.Traffic.Route;
import dev.tessera.memory.Values;
import dev.tessera.runtime.RunOptions;
import dev.tessera.schedule.Policy;
import dev.tessera.testing.Bench;
import dev.tessera.testing.CudaDouble;
import dev.tessera.testing.Project;
import dev.tessera.testing.RandomProgram;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The runtime's use of CUDA, through the real JCuda on the test double. */
class CudaDeviceTest {
  /** Large enough to need several staging chunks. */
  private static final int LENGTH = 1_200_000;

  private static final String SOURCE =
      """
      extern "C" __global__ void increment(double* x, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) x[i] += 1;
      }
      """;
  private static final Codelet INCREMENT =
      Codelet.named("increment").gpu(new CudaKernel(SOURCE, "increment"));
  private static final Codelet COUNT_UP =
      Codelet.named("count up")
          .cpu(
              call -> {
                DoubleBuffer x = call.doubles(0);
                while (x.hasRemaining()) x.put(x.position());
              });

  @TempDir Path spills;
  private CudaDouble cuda;
  private Bench bench;

  @BeforeEach
  void start() {
    cuda = CudaDouble.withDevices(1, 64 << 20);
    bench = new Bench(2, 1 << 30, spills).withGpus(1, Long.MAX_VALUE);
  }

  @AfterEach
  void stop() {
    if (bench == null) return;
    bench.close();
    assertThat(cuda.count("violations")).isZero();
    assertThat(cuda.count("liveObjects")).isZero();
  }

  @Test
  void aValueStaysOnTheDeviceBetweenTasks() {
    DoubleBuffer x = bench.run(increments(1, LENGTH, 5)).get(0L).asDoubleBuffer();
    assertThat(IntStream.range(0, LENGTH).allMatch(i -> x.get(i) == i + 5)).isTrue();
    assertThat(cuda.count("bytesToDevice")).isEqualTo(8L * LENGTH);
    assertThat(cuda.count("bytesToHost")).isEqualTo(8L * LENGTH);
    assertThat(bench.usage().tasks()).isEqualTo(Map.of("cpu", 1L, "gpu0", 5L));
  }

  @Test
  void aResultStaysOnTheDeviceForTheNextRun() {
    RunOptions options = bench.options(Policy.AUTO, false);
    try (Values first = bench.keep(increments(1, 1000, 1), options)) {
      Program again =
          graph -> {
            Handle x = graph.input(0, 0, ElementType.DOUBLE, 1000, 0);
            graph.submit(INCREMENT.on(x.readWrite()));
            graph.keep(0, x);
          };
      assertThat(bench.run(again, options, first).get(0L).getDouble(8)).isEqualTo(3);
      assertThat(bench.usage().bytes(Route.TO_GPU)).isZero();
    }
  }

  @Test
  void tasksDoNotSynchronizeTheHost() {
    bench.run(increments(1, 1000, 200));
    assertThat(cuda.count("blockingWaits")).isLessThanOrEqualTo(2);
  }

  @Test
  void laterInputsAreCopiedWhileEarlierTasksAreStillQueued() {
    List<Long> launchesRunBeforeEachEnqueue = new ArrayList<>();
    AtomicLong ended = new AtomicLong();
    Codelet watched =
        Codelet.named("watched")
            .gpu(
                call -> {
                  launchesRunBeforeEachEnqueue.add(ended.get());
                  call.status(status -> ended.incrementAndGet());
                });
    bench.run(
        graph -> {
          List<Handle> inputs =
              Stream.generate(() -> graph.create(ElementType.DOUBLE, 10, 0)).limit(8).toList();
          inputs.forEach(graph::read);
          inputs.forEach(x -> graph.submit(watched.on(x.read())));
        });
    assertThat(launchesRunBeforeEachEnqueue).startsWith(0L, 0L);
  }

  @Test
  void moreDataThanTheDeviceHoldsIsWrittenBack() {
    Map<Long, ByteBuffer> kept = bench.run(increments(9, LENGTH, 2));
    assertThat(kept.values())
        .hasSize(9)
        .allSatisfy(x -> assertThat(x.getDouble(8 * (LENGTH - 1))).isEqualTo(LENGTH + 1));
    assertThat(cuda.count("peakBytes")).isLessThan(64 << 20);
  }

  @Test
  void anotherProcessOnTheCardOnlyShrinksTheCache() {
    try (Bench other = new Bench(1, 1 << 30, spills).withGpus(1, Long.MAX_VALUE);
        Values held = other.keep(increments(4, LENGTH, 1), other.options(Policy.AUTO, false))) {
      assertThat(held.size()).isEqualTo(4);
      assertThat(bench.run(increments(5, LENGTH, 2)).get(4L).getDouble(0)).isEqualTo(2);
    }
  }

  @Test
  void aTaskThatNoDeviceCouldHoldIsRefused() {
    assertThatThrownBy(() -> bench.run(increments(1, 5 * LENGTH, 1)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("more than a GPU may hold");
  }

  @ParameterizedTest
  @CsvSource({
    "not c, increment, does not compile",
    "'extern \"C\" __global__ void other() {}', increment, has no kernel 'increment'"
  })
  void badSourceIsTheUsersErrorAndKeepsTheDevice(String source, String function, String message) {
    Codelet bad = Codelet.named("bad").gpu(new CudaKernel(source, function));
    assertThatThrownBy(
            () ->
                bench.run(
                    graph -> graph.submit(bad.on(graph.create(ElementType.INT, 1, 0).readWrite()))))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
    assertThat(bench.run(increments(1, 10, 1)).get(0L).getDouble(0)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cuMemAlloc",
        "cuMemcpyHtoDAsync",
        "cuMemcpyDtoHAsync",
        "cuLaunchKernel",
        "cuEventQuery",
        "cuEventRecord",
        "cuEventSynchronize",
        "cuEventElapsedTime",
        "cuStreamWaitEvent",
        "cuCtxSetCurrent"
      })
  void everyFailingCallLosesTheDeviceAndNothingElse(String function) {
    cuda.breakAt(function, 0, 2);
    assertThatThrownBy(() -> bench.run(increments(6, 1000, 3)))
        .isInstanceOf(DeviceLostException.class);
    RandomProgram program = new RandomProgram(1, 50, 1);
    assertThat(bench.run(program)).isEqualTo(program.expected());
    Project.eventually("the device is closed", () -> cuda.count("liveObjects") == 0);
  }

  private static Program increments(int handles, int length, int times) {
    return graph -> {
      List<Handle> all =
          Stream.generate(() -> graph.create(ElementType.DOUBLE, length, 0))
              .limit(handles)
              .toList();
      all.forEach(x -> graph.submit(COUNT_UP.on(x.write())));
      for (int i = 0; i < times; i++) all.forEach(x -> graph.submit(INCREMENT.on(x.readWrite())));
      for (int i = 0; i < handles; i++) graph.keep(i, all.get(i));
    };
  }
}
