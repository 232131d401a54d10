package dev.tessera.dense.kernel;

import dev.tessera.blas.Block;
import dev.tessera.graph.Access;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.GpuCall;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Operands;
import dev.tessera.graph.TaskGraph;
import java.util.List;
import java.util.Objects;

/**
 * A handle seen as a column-major tile of a matrix, or a view of one: its transpose, a part, its
 * diagonal, or a vector spread wider. Sizes and positions are as seen, and count from 0. Offsets
 * and steps count elements. Tasks depend on whole handles, so those that write parts of one tile
 * run in turn.
 *
 * @param whole whether it shows all that counts in the handle
 */
public record Tile(
    Handle handle,
    long firstRow,
    long firstCol,
    int rows,
    int cols,
    int offset,
    int rowStep,
    int colStep,
    boolean transposed,
    boolean whole) {
  /** The handle may be longer. */
  public static Tile of(Handle handle, long firstRow, long firstCol, int rows, int cols) {
    return new Tile(handle, firstRow, firstCol, rows, cols, 0, 1, rows, false, true);
  }

  /** On a new handle, which holds zeros. */
  public static Tile create(TaskGraph graph, ElementType type, int rows, int cols, int owner) {
    return of(graph.create(type, rows * cols, owner), 0, 0, rows, cols);
  }

  /** A handle as one column. */
  public static Tile column(Handle handle) {
    return of(handle, 0, 0, handle.length(), 1);
  }

  public ElementType type() {
    return handle.type();
  }

  @SuppressWarnings("ArgumentSelectionDefectChecker") // Rows and columns change places.
  public Tile t() {
    return new Tile(
        handle, firstCol, firstRow, cols, rows, offset, colStep, rowStep, !transposed, whole);
  }

  public Tile part(int row, int col, int partRows, int partCols) {
    Objects.checkFromIndexSize(row, partRows, rows);
    Objects.checkFromIndexSize(col, partCols, cols);
    return new Tile(
        handle,
        firstRow + row,
        firstCol + col,
        partRows,
        partCols,
        offset + row * rowStep + col * colStep,
        rowStep,
        colStep,
        transposed,
        whole && partRows == rows && partCols == cols);
  }

  /** The same entries, standing elsewhere in a matrix. */
  public Tile at(long row, long col) {
    return new Tile(handle, row, col, rows, cols, offset, rowStep, colStep, transposed, whole);
  }

  /** Some of its rows, in all columns. */
  public Tile rows(int first, int count) {
    return part(first, 0, count, cols);
  }

  public Tile cols(int first, int count) {
    return part(0, first, rows, count);
  }

  public int owner() {
    return handle.owner();
  }

  /** As a column. */
  public Tile diagonal() {
    return stepped(Math.min(rows, cols), 1, rowStep + colStep, 0);
  }

  /** Repeats a single row or column to fill a shape. */
  public Tile spread(int toRows, int toCols) {
    return stepped(toRows, toCols, rows == 1 ? 0 : rowStep, cols == 1 ? 0 : colStep);
  }

  /** Native code would not notice that operands do not fit. */
  void requireShape(int wantedRows, int wantedCols) {
    if (rows != wantedRows || cols != wantedCols) {
      throw new IllegalArgumentException(
          "A tile of %d x %d stands where one of %d x %d is needed."
              .formatted(rows, cols, wantedRows, wantedCols));
    }
  }

  /** For a task that sets each entry of this view, and reads none. */
  Access overwrite() {
    return whole ? handle.write() : handle.readWrite();
  }

  /** As an operand of BLAS, in a running task. */
  Block block(Operands call, int operand) {
    Tile stored = transposed ? t() : this;
    if (stored.rowStep != 1 || stored.colStep < stored.rows) {
      throw new IllegalArgumentException("BLAS takes no diagonal or spread view.");
    }
    return new Block(type(), address(call, operand), rows, cols, stored.colStep, transposed);
  }

  HostEntries cells(CpuCall call, int operand) {
    return new HostEntries(call.bytes(operand), type(), offset, rowStep, colStep);
  }

  /** On the heap, an array for each column. */
  double[][] columns(CpuCall call, int operand) {
    HostEntries cells = cells(call, operand);
    double[][] columns = new double[cols][rows];
    for (int col = 0; col < cols; col++) cells.read(0, col, columns[col]);
    return columns;
  }

  /** What the CUDA source's VIEW macro declares. */
  List<Object> arguments(GpuCall call, int operand) {
    return List.of(address(call, operand), type() == ElementType.DOUBLE ? 1 : 0, rowStep, colStep);
  }

  /** As {@link #arguments}, for a column of doubles on the device. */
  static List<Object> argumentsOfDoubles(long address) {
    return List.of(address, 1, 1, 0);
  }

  private long address(Operands call, int operand) {
    return call.address(operand) + (long) offset * type().bytes();
  }

  private Tile stepped(int newRows, int newCols, int down, int across) {
    return new Tile(
        handle, firstRow, firstCol, newRows, newCols, offset, down, across, false, false);
  }
}
