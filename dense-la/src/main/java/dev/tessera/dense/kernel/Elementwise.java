package dev.tessera.dense.kernel;

import dev.tessera.cuda.Cublas;
import dev.tessera.dense.error.NotFiniteException;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Task;

/** Tile tasks that touch each entry once. */
public final class Elementwise {
  /** Transposes walk in squares of this side, which stay in the first-level cache. */
  private static final int SQUARE = 32;

  private Elementwise() {}

  public static Task generate(Entries entries, Tile target) {
    return Codelet.named("generate")
        .cpu(call -> fill(entries, target, target.cells(call, 0)))
        .on(target.handle().write());
  }

  /** Sets every entry, and refuses one that is not finite. */
  private static void fill(Entries entries, Tile place, Cells cells) {
    ElementType type = place.handle().type();
    for (int col = 0; col < place.cols(); col++) {
      for (int row = 0; row < place.rows(); row++) {
        double value = entries.at(place.firstRow() + row, place.firstCol() + col);
        if (!Cells.fits(value, type)) {
          throw new NotFiniteException(
              place.firstRow() + row + 1, place.firstCol() + col + 1, "of the matrix");
        }
        cells.set(row, col, value);
      }
    }
  }

  /** Stores a transposed view the right way round. */
  public static Task transpose(Tile source, Tile target) {
    return combine("transpose", source, 0, target)
        .on(source.handle().read(), target.handle().write());
  }

  /** B = A - B. */
  public static Task subtractFrom(Tile a, Tile b) {
    return combine("subtract", a, -1, b).on(a.handle().read(), b.handle().readWrite());
  }

  /** Adds two parts of a reduction into this tile. */
  static Codelet sum(Tile shape) {
    return Codelet.named("sum")
        .cpu(call -> add(shape.cells(call, 1), 1, shape.cells(call, 0), shape))
        .gpu(call -> Cublas.of(call).add(shape.block(call, 1), 1, shape.block(call, 0)));
  }

  /** Completes a symmetric diagonal tile from its lower triangle. */
  public static Task mirror(Tile a) {
    return Codelet.named("mirror")
        .cpu(
            call -> {
              Cells cells = a.cells(call, 0);
              for (int j = 0; j < a.cols(); j++) {
                for (int i = 0; i < j; i++) cells.set(i, j, cells.get(j, i));
              }
            })
        .gpu(call -> TileSource.fillUpper(call, a.block(call, 0), true))
        .on(a.handle().readWrite());
  }

  /** Copies the entries that two tiles of different tilings or precisions have in common. */
  public static Task copyOverlap(Tile source, Tile target) {
    long top = Math.max(source.firstRow(), target.firstRow());
    long left = Math.max(source.firstCol(), target.firstCol());
    long bottom = Math.min(source.firstRow() + source.rows(), target.firstRow() + target.rows());
    long right = Math.min(source.firstCol() + source.cols(), target.firstCol() + target.cols());
    return Codelet.named("retile")
        .cpu(
            call -> {
              Cells from = source.cells(call, 0);
              Cells to = target.cells(call, 1);
              for (long col = left; col < right; col++) {
                for (long row = top; row < bottom; row++) {
                  double value =
                      from.get((int) (row - source.firstRow()), (int) (col - source.firstCol()));
                  to.set((int) (row - target.firstRow()), (int) (col - target.firstCol()), value);
                }
              }
            })
        .on(source.handle().read(), target.handle().readWrite());
  }

  private static Codelet combine(String name, Tile a, double beta, Tile b) {
    return Codelet.named(name)
        .cpu(call -> add(a.cells(call, 0), beta, b.cells(call, 1), b))
        .gpu(call -> Cublas.of(call).add(a.block(call, 0), beta, b.block(call, 1)));
  }

  /** B = A + beta B. With beta 0, B is not read. */
  private static void add(Cells a, double beta, Cells b, Tile shape) {
    for (int left = 0; left < shape.cols(); left += SQUARE) {
      for (int top = 0; top < shape.rows(); top += SQUARE) {
        for (int col = left; col < Math.min(left + SQUARE, shape.cols()); col++) {
          for (int row = top; row < Math.min(top + SQUARE, shape.rows()); row++) {
            b.set(row, col, beta == 0 ? a.get(row, col) : a.get(row, col) + beta * b.get(row, col));
          }
        }
      }
    }
  }
}
