package dev.tessera.kit;

import dev.tessera.bench.Figures;
import dev.tessera.bench.Standalone;
import dev.tessera.cuda.Cuda;
import dev.tessera.graph.ElementType;
import dev.tessera.runtime.Accelerator;
import dev.tessera.runtime.RunOptions;
import dev.tessera.schedule.Policy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Checks every kernel against the CPU, and then times GEMM and Cholesky. Arguments: N TILE. */
public final class GpuKit {
  private GpuKit() {}

  public static void main(String[] arguments) {
    int n = Integer.parseInt(arguments[0]);
    int tile = Integer.parseInt(arguments[1]);
    boolean passed = true;
    Map<String, Double> gflops = new HashMap<>();
    try (Standalone runtime = new Standalone()) {
      List<Accelerator> gpus =
          IntStream.range(0, Cuda.deviceCount())
              .mapToObj(i -> Cuda.open(i, Long.MAX_VALUE))
              .toList();
      gpus.forEach(gpu -> System.err.println(gpu.label() + ": " + gpu.model()));
      for (ElementType type : List.of(ElementType.DOUBLE, ElementType.FLOAT)) {
        passed &=
            new SelfCheck(runtime, new RunOptions(Policy.AUTO, gpus, true, false), type).run();
        // PyTorch uses one card, so the race does too.
        gflops.putAll(
            new Race(
                    runtime,
                    new RunOptions(Policy.AUTO, gpus.subList(0, 1), true, false),
                    type,
                    n,
                    tile)
                .run());
      }
    }
    Figures.print(gflops);
    if (!passed) System.exit(1);
  }
}
