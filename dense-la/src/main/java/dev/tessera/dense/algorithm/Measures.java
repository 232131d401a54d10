package dev.tessera.dense.algorithm;

import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.kernel.Asymmetry;
import dev.tessera.dense.kernel.Summaries;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Numbers that describe a matrix. Each comes back as a 1 x 1 matrix. */
public final class Measures {
  private Measures() {}

  public static Tiles frobeniusNorm(TaskGraph graph, Tiles a) {
    boolean symmetric = a.layout().structure() == Structure.SYMMETRIC;
    return scalar(
        graph,
        total ->
            a.layout()
                .forEachStored(
                    (i, j) ->
                        graph.submit(
                            Summaries.frobenius(
                                a.tile(i, j), symmetric && i != j ? 2 : 1, total))));
  }

  /** The largest sum of absolute values in a column. */
  public static Tiles norm1(TaskGraph graph, Tiles a) {
    return scalar(
        graph,
        largest -> {
          for (int j = 0; j < a.tileCols() && a.tileRows() > 0; j++) {
            Handle sums = graph.create(ElementType.DOUBLE, a.tile(0, j).cols(), j % graph.ranks());
            for (int i = 0; i < a.tileRows(); i++) {
              if (!a.isZero(i, j)) graph.submit(Summaries.columnSums(a.tile(i, j), sums));
            }
            graph.submit(Summaries.largest(sums, largest));
            graph.discard(sums);
          }
        });
  }

  /** ln det(L L'). */
  public static Tiles logDet(TaskGraph graph, Tiles l) {
    return scalar(
        graph,
        total -> {
          for (int k = 0; k < l.tileRows(); k++) {
            graph.submit(Summaries.logDiagonal(l.tile(k, k), total));
          }
        });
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

  private static Tiles scalar(TaskGraph graph, Consumer<Handle> reduceInto) {
    Tiles result = Tiles.create(graph, Layout.SCALAR);
    reduceInto.accept(result.tile(0, 0).handle());
    return result;
  }
}
