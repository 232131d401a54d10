package dev.tessera.dense.io;

import dev.tessera.Result;
import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.error.NotFiniteException;
import dev.tessera.dense.kernel.Cells;
import dev.tessera.error.BadInputException;
import dev.tessera.spark.CachedResult;
import dev.tessera.spark.Engine;
import dev.tessera.spark.Loader;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** Matrices from and to arrays of rows on the driver. */
public final class LocalArrays {
  private LocalArrays() {}

  /** Checks and copies the rows now, and distributes them at each call of the loader. */
  public static Supplier<CachedResult> loader(Engine engine, double[][] rows, Layout layout) {
    double[][] copy = new double[rows.length][];
    for (int row = 0; row < rows.length; row++) {
      copy[row] = rows[row].clone();
      check(copy[row], row, layout);
    }
    // Broadcast, because a parallelized array would ride along with every later Spark task.
    Broadcast<double[][]> shared =
        JavaSparkContext.fromSparkContext(engine.spark().sparkContext()).broadcast(copy);
    Loader<Void> loader =
        (rank, none, memory, kept) -> {
          try (ShardBuilder shard = new ShardBuilder(layout, rank, memory, kept)) {
            layout.forEachStored(
                (i, j) -> {
                  if (layout.owner(i, j) == rank) {
                    fill(shard.cellsOf(i, j), i, j, shared.value(), layout);
                  }
                });
          }
        };
    return () -> engine.load("distribute an array", layout.grid().ranks(), null, loader);
  }

  public static double[][] collect(Result result, Layout layout, boolean transposed) {
    int height = Math.toIntExact(transposed ? layout.cols() : layout.rows());
    int width = Math.toIntExact(transposed ? layout.rows() : layout.cols());
    double[][] rows = new double[height][width];
    boolean symmetric = layout.structure() == Layout.Structure.SYMMETRIC;
    result
        .collect()
        .forEach(
            (key, bytes) -> {
              int i = layout.tileRowOf(key);
              int j = layout.tileColOf(key);
              Cells cells = layout.cells(i, j, bytes);
              for (int c = 0; c < layout.colsOf(j); c++) {
                for (int r = 0; r < layout.rowsOf(i); r++) {
                  int row = i * layout.tile() + r;
                  int col = j * layout.tile() + c;
                  if (!transposed) rows[row][col] = cells.get(r, c);
                  if (transposed || (symmetric && i != j)) rows[col][row] = cells.get(r, c);
                }
              }
            });
    return rows;
  }

  private static void check(double[] entries, int row, Layout layout) {
    if (entries.length != layout.cols()) {
      throw new BadInputException(
          "Row %d has %d entries, and row 1 has %d."
              .formatted(row + 1, entries.length, layout.cols()));
    }
    for (int col = 0; col < entries.length; col++) {
      if (!Cells.fits(entries[col], layout.type())) {
        throw new NotFiniteException(row + 1L, col + 1L, "of the array");
      }
    }
  }

  private static void fill(Cells cells, int i, int j, double[][] rows, Layout layout) {
    for (int r = 0; r < layout.rowsOf(i); r++) {
      double[] row = rows[i * layout.tile() + r];
      for (int c = 0; c < layout.colsOf(j); c++) cells.set(r, c, row[j * layout.tile() + c]);
    }
  }
}
