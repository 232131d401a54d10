package dev.tessera.collectives.algorithm;

import dev.tessera.graph.ElementType;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;

/**
 * The commonest reduction, in one pass over the pieces' own memory. That takes half the time of
 * going through {@link WideElements}, and gives the same bits.
 */
final class DirectSums {
  /** The JIT takes up a short loop that is called often sooner than a long one. */
  private static final int CHUNK = 1024;

  private DirectSums() {}

  static boolean serve(Combiner combiner, ElementType type) {
    return combiner.name().equals(Combiner.SUM) && Combiner.isReal(type);
  }

  /** Adds two runs of elements, either of which may be the output itself. */
  static void add(
      ElementType type,
      ByteBuffer out,
      ByteBuffer lefts,
      int left,
      ByteBuffer rights,
      int right,
      int count) {
    if (type == ElementType.DOUBLE) {
      DoubleBuffer sums = out.asDoubleBuffer();
      DoubleBuffer a = lefts.asDoubleBuffer().slice(left, count);
      DoubleBuffer b = rights.asDoubleBuffer().slice(right, count);
      for (int at = 0; at < count; at += CHUNK) add(sums, a, b, at, Math.min(count, at + CHUNK));
    } else {
      FloatBuffer sums = out.asFloatBuffer();
      FloatBuffer a = lefts.asFloatBuffer().slice(left, count);
      FloatBuffer b = rights.asFloatBuffer().slice(right, count);
      for (int at = 0; at < count; at += CHUNK) add(sums, a, b, at, Math.min(count, at + CHUNK));
    }
  }

  private static void add(DoubleBuffer sums, DoubleBuffer a, DoubleBuffer b, int from, int to) {
    for (int i = from; i < to; i++) sums.put(i, a.get(i) + b.get(i));
  }

  private static void add(FloatBuffer sums, FloatBuffer a, FloatBuffer b, int from, int to) {
    for (int i = from; i < to; i++) sums.put(i, a.get(i) + b.get(i));
  }
}
