package dev.tessera.dense.kernel;

import dev.tessera.graph.ElementType;
import java.nio.ByteBuffer;

/** A tile's entries in host memory, as doubles whatever its precision. */
public final class Cells {
  private final ByteBuffer bytes;
  private final boolean isDouble;
  private final int rowStep;
  private final int colStep;

  public Cells(ByteBuffer bytes, ElementType type, int rows, int cols, boolean transposed) {
    this.bytes = bytes;
    isDouble = type == ElementType.DOUBLE;
    rowStep = type.bytes() * (transposed ? cols : 1);
    colStep = type.bytes() * (transposed ? 1 : rows);
  }

  public double get(int row, int col) {
    int offset = row * rowStep + col * colStep;
    return isDouble ? bytes.getDouble(offset) : bytes.getFloat(offset);
  }

  public void set(int row, int col, double value) {
    int offset = row * rowStep + col * colStep;
    if (isDouble) {
      bytes.putDouble(offset, value);
    } else {
      bytes.putFloat(offset, (float) value);
    }
  }

  /** Whether a value is finite, and stays so in a precision. */
  public static boolean fits(double value, ElementType type) {
    return type == ElementType.DOUBLE ? Double.isFinite(value) : Float.isFinite((float) value);
  }
}
