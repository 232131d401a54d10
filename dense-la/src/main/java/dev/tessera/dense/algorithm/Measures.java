package dev.tessera.dense.algorithm;

import dev.tessera.dense.kernel.Asymmetry;
import dev.tessera.dense.kernel.Elementwise;
import dev.tessera.dense.kernel.Fold;
import dev.tessera.dense.kernel.Rule;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Numbers that describe a matrix. They are summed in FP64, and a lone one is a 1 x 1 matrix. */
public final class Measures {
  private Measures() {}

  /** A row of each column's total, over a divisor. */
  public static Tiles ofColumns(
      TaskGraph graph, Fold fold, double divisor, Tiles a, Layout layout) {
    Tiles result = Tiles.create(graph, layout);
    for (int j = 0; j < a.tileCols(); j++) {
      Tile totals = totalsOf(graph, fold, a, j, layout.owner(0, j));
      if (divisor != 1) graph.submit(Elementwise.apply(Rule.quotient(divisor), totals));
      graph.submit(Elementwise.apply(Rule.SET, totals, result.tile(0, j).t()));
      graph.discard(totals.handle());
    }
    return result;
  }

  public static Tiles ofAll(TaskGraph graph, Fold fold, Tiles a) {
    return scalar(
        graph,
        total -> {
          for (int j = 0; j < a.tileCols(); j++) {
            for (int i = 0; i < a.tileRows(); i++) {
              if (!a.isZero(i, j)) graph.submit(fold.all(a.tile(i, j), total));
            }
          }
        });
  }

  /** The largest sum of absolute values in a column. */
  public static Tiles norm1(TaskGraph graph, Tiles a) {
    return scalar(
        graph,
        total -> {
          for (int j = 0; j < a.tileCols(); j++) {
            Tile totals = totalsOf(graph, Fold.ABS_SUM, a, j, j % graph.ranks());
            graph.submit(Fold.MAX_ABS.all(totals, total));
            graph.discard(totals.handle());
          }
        });
  }

  public static Tiles ofDiagonal(TaskGraph graph, Fold fold, Tiles a) {
    return scalar(
        graph, total -> a.diagonal().forEach(piece -> graph.submit(fold.all(piece, total))));
  }

  /** Throws unless the matrix equals its transpose, or its negative transpose, before going on. */
  public static void requireSymmetry(TaskGraph graph, Tiles a, Asymmetry test) {
    if (a.tileRows() == 0) return;

    List<Handle> roots = new ArrayList<>();
    Handle finding = graph.create(ElementType.DOUBLE, Asymmetry.FINDING_LENGTH, 0);
    for (int i = 0; i < a.tileRows(); i++) {
      Tile diagonal = a.tile(i, i);
      roots.add(graph.create(ElementType.DOUBLE, diagonal.rows(), diagonal.handle().owner()));
      graph.submit(Asymmetry.diagonalRoots(diagonal, roots.get(i)));
      for (int j = 0; j <= i; j++) {
        graph.submit(
            test.compare(a.tile(i, j), a.tile(j, i).t(), roots.get(i), roots.get(j), finding));
        a.dropCopies(j, i);
      }
    }
    roots.forEach(graph::discard);
    test.throwIfFound(graph.read(finding).asDoubleBuffer());
  }

  private static Tile totalsOf(TaskGraph graph, Fold fold, Tiles a, int j, int owner) {
    Handle totals = graph.create(ElementType.DOUBLE, a.t().rowsOf(j), owner);
    for (int i = 0; i < a.tileRows(); i++) {
      if (!a.isZero(i, j)) graph.submit(fold.columns(a.tile(i, j), totals));
    }
    return Tile.column(totals);
  }

  private static Tiles scalar(TaskGraph graph, Consumer<Handle> reduceInto) {
    Tiles result = Tiles.create(graph, Layout.SCALAR);
    reduceInto.accept(result.tile(0, 0).handle());
    return result;
  }
}
