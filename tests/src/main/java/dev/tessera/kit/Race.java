package dev.tessera.kit;

import dev.tessera.bench.Figures;
import dev.tessera.bench.Programs;
import dev.tessera.bench.Standalone;
import dev.tessera.dense.algorithm.Factorization;
import dev.tessera.dense.algorithm.Generators;
import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.algorithm.Multiplication;
import dev.tessera.dense.algorithm.Tiles;
import dev.tessera.dense.kernel.Entries;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Program;
import dev.tessera.runtime.RunOptions;
import java.util.Map;

/**
 * Times GEMM and Cholesky with copies aside: inputs are on the card already, and results stay
 * there.
 */
record Race(Standalone runtime, RunOptions options, ElementType type, int n, int tile) {
  private static final int RUNS = 3;

  /** GFLOP/s by precision and operation. */
  Map<String, Double> run() {
    String precision = type == ElementType.DOUBLE ? "fp64" : "fp32";
    double cube = Math.pow(n, 3) / 1e9;
    return Map.of(
        precision + " gemm",
        2 * cube / gemmSeconds(),
        precision + " cholesky",
        cube / 3 / choleskySeconds());
  }

  private double gemmSeconds() {
    Layout layout = Programs.layout(n, n, tile, type, Structure.GENERAL, 1);
    return seconds(
        Generators.uniform(1),
        layout,
        graph -> {
          Tiles a = Tiles.input(graph, 0, layout);
          Multiplication.multiply(graph, Programs.KERNELS, a, a, layout);
        });
  }

  private double choleskySeconds() {
    Layout layout = Programs.layout(n, n, tile, type, Structure.LOWER, 1);
    return seconds(
        Generators.positiveDefinite(n, 1),
        layout,
        graph -> Factorization.cholesky(graph, Programs.KERNELS, Tiles.input(graph, 0, layout)));
  }

  private double seconds(Entries entries, Layout layout, Program operation) {
    try (Standalone.Done input =
        runtime.run(graph -> Generators.generate(graph, entries, layout).keep(), options)) {
      return Figures.warmSeconds(
          1, RUNS, () -> runtime.run(operation, options, input.kept()).close());
    }
  }
}
