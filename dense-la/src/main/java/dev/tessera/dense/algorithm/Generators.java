package dev.tessera.dense.algorithm;

import dev.tessera.dense.kernel.Elementwise;
import dev.tessera.dense.kernel.Entries;
import dev.tessera.graph.TaskGraph;
import java.math.BigInteger;

/** Seeded matrices. An entry depends on the seed and its position alone. */
public final class Generators {
  private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;
  private static final double CONDITION = 1e4;

  private Generators() {}

  public static Tiles generate(TaskGraph graph, Entries entries, Layout layout) {
    Tiles tiles = Tiles.create(graph, layout);
    layout.forEachStored((i, j) -> graph.submit(Elementwise.generate(entries, tiles.tile(i, j))));
    return tiles;
  }

  /** Uniform in [0, 1). */
  public static Entries uniform(long seed) {
    long stream = mix(seed);
    return (row, col) ->
        (mix(mix(stream + col * GOLDEN_GAMMA) + row * GOLDEN_GAMMA) >>> 11) * 0x1p-53;
  }

  /**
   * Positive definite and not diagonally dominant, with eigenvalues that fall geometrically from 1
   * to 1e-4 as n grows. It is the Toeplitz matrix of the symbol exp(-a|t|), with its rows and
   * columns shuffled and their signs flipped. Entries fall off as 1/k^2, so none is subnormal.
   */
  public static Entries positiveDefinite(long n, long seed) {
    double a = Math.log(CONDITION) / Math.PI;
    long stream = mix(seed);
    long stride = coprimeTo(Math.max(n, 1), stream);
    return (row, col) -> {
      long k = row * stride % n - col * stride % n;
      double alternating = k % 2 == 0 ? 1 / CONDITION : -1 / CONDITION;
      double entry = a * (1 - alternating) / (Math.PI * (a * a + (double) k * k));
      return (mix(stream + row) ^ mix(stream + col)) < 0 ? -entry : entry;
    };
  }

  private static long coprimeTo(long n, long random) {
    long candidate = Math.floorMod(random, n);
    while (!BigInteger.valueOf(candidate).gcd(BigInteger.valueOf(n)).equals(BigInteger.ONE)) {
      candidate++;
    }
    return candidate;
  }

  /** SplitMix64's finalizer. */
  private static long mix(long value) {
    long z = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
    z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
    return z ^ (z >>> 31);
  }
}
