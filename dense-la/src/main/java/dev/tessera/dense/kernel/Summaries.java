package dev.tessera.dense.kernel;

import dev.tessera.graph.Access;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Task;
import java.io.Serializable;
import java.nio.DoubleBuffer;
import java.util.function.DoubleBinaryOperator;

/** Tile tasks that boil entries down to a few doubles. They run on cores, in FP64. */
public final class Summaries {
  private static final Codelet ADD = combiner("add", Double::sum);
  private static final Codelet MAX = combiner("max", Math::max);
  private static final Codelet HYPOT = combiner("hypot", Math::hypot);

  private interface Operator extends DoubleBinaryOperator, Serializable {}

  private interface Measure extends Serializable {
    double of(Cells cells);
  }

  private Summaries() {}

  /** Reduces a tile's Frobenius norm, counted this many times, into a total's. */
  public static Task frobenius(Tile a, int copies, Handle total) {
    return measure(
        "frobenius", a, cells -> frobenius(cells, a) * Math.sqrt(copies), total.reduce(HYPOT));
  }

  /** Adds the logarithms of a diagonal tile's diagonal, twice each, to a total. */
  public static Task logDiagonal(Tile a, Handle total) {
    Measure twiceLogSum =
        cells -> {
          double sum = 0;
          for (int k = 0; k < a.rows(); k++) sum += Math.log(cells.get(k, k));
          return 2 * sum;
        };
    return measure("log diagonal", a, twiceLogSum, total.reduce(ADD));
  }

  /** Adds the absolute values in each of a tile's columns to that column's sum. */
  public static Task columnSums(Tile a, Handle sums) {
    return Codelet.named("column sums")
        .cpu(
            call -> {
              Cells cells = a.cells(call, 0);
              double[] totals = new double[a.cols()];
              // Both loops follow the order in memory.
              if (a.transposed()) {
                for (int row = 0; row < a.rows(); row++) {
                  for (int col = 0; col < a.cols(); col++) {
                    totals[col] += Math.abs(cells.get(row, col));
                  }
                }
              } else {
                for (int col = 0; col < a.cols(); col++) {
                  for (int row = 0; row < a.rows(); row++) {
                    totals[col] += Math.abs(cells.get(row, col));
                  }
                }
              }
              call.doubles(1).put(totals);
            })
        .on(a.handle().read(), sums.reduce(ADD));
  }

  /** Reduces the largest of some values that are not negative into a maximum. */
  public static Task largest(Handle values, Handle maximum) {
    return Codelet.named("largest")
        .cpu(
            call -> {
              DoubleBuffer each = call.doubles(0);
              double largest = 0;
              while (each.hasRemaining()) largest = Math.max(largest, each.get());
              call.doubles(1).put(largest);
            })
        .on(values.read(), maximum.reduce(MAX));
  }

  /** Scaled by the largest entry, so that squares neither overflow nor vanish. */
  private static double frobenius(Cells cells, Tile a) {
    double largest = 0;
    for (int col = 0; col < a.cols(); col++) {
      for (int row = 0; row < a.rows(); row++) {
        largest = Math.max(largest, Math.abs(cells.get(row, col)));
      }
    }
    if (largest == 0 || !Double.isFinite(largest)) return largest;
    double scale = Math.scalb(1.0, -Math.getExponent(largest));
    double total = 0;
    for (int col = 0; col < a.cols(); col++) {
      double squares = 0;
      for (int row = 0; row < a.rows(); row++) {
        double scaled = cells.get(row, col) * scale;
        squares += scaled * scaled;
      }
      total += squares;
    }
    return Math.sqrt(total) / scale;
  }

  private static Task measure(String name, Tile a, Measure measure, Access part) {
    return Codelet.named(name)
        .cpu(call -> call.doubles(1).put(measure.of(a.cells(call, 0))))
        .on(a.handle().read(), part);
  }

  private static Codelet combiner(String name, Operator operator) {
    return Codelet.named(name)
        .cpu(
            call -> {
              DoubleBuffer total = call.doubles(0);
              DoubleBuffer part = call.doubles(1);
              for (int i = 0; i < total.capacity(); i++) {
                total.put(i, operator.applyAsDouble(total.get(i), part.get(i)));
              }
            });
  }
}
