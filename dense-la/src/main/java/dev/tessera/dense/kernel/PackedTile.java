package dev.tessera.dense.kernel;

import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Operands;
import dev.tessera.graph.TaskGraph;

/** A compressed tile. Its form is found as it is made, and its handle's length then tells it. */
public record PackedTile(Handle handle, int rows, int cols) {
  /** What planning takes a tile's rank to be, unless it may well be dense. */
  static final int USUAL_RANK = 8;

  /** The FP64 words that it holds, for a rank r and for m x n entries. */
  public enum Form {
    /** None. */
    ZERO,
    /** An orthonormal U, m x r, and V, n x r, of U V'; then the norm of V from each column on. */
    LOW_RANK,
    /** The entries, two to a word, and their norm. */
    FP32,
    /** The entries, and their norm. */
    DENSE;

    public static Form of(int length, int rows, int cols) {
      if (length == 0) return ZERO;
      if (length == DENSE.length(rows, cols, 0)) return DENSE;
      return length == FP32.length(rows, cols, 0) ? FP32 : LOW_RANK;
    }

    /** A rank whose length would be that of FP32 takes one more word. */
    public int length(int rows, int cols, int rank) {
      int ofRank = rank * (rows + cols + 1);
      return switch (this) {
        case ZERO -> 0;
        case LOW_RANK -> ofRank == FP32.length(rows, cols, 0) ? ofRank + 1 : ofRank;
        case FP32 -> (rows * cols + 1) / 2 + 1;
        case DENSE -> rows * cols + 1;
      };
    }
  }

  public static PackedTile create(TaskGraph graph, int rows, int cols, int owner, boolean near) {
    int length = near ? Form.DENSE.length(rows, cols, 0) : usualLength(rows, cols);
    return new PackedTile(graph.create(ElementType.DOUBLE, length, owner), rows, cols);
  }

  public static int usualLength(int rows, int cols) {
    return Math.min(rows * cols, USUAL_RANK * (rows + cols));
  }

  /** Of a low-rank tile of this length. */
  public static int rankOf(int length, int rows, int cols) {
    return length / (rows + cols + 1);
  }

  boolean isPlannedDense() {
    return handle.length() > rows * cols;
  }

  PackedBlock in(Operands call, int operand) {
    return new PackedBlock(call.address(operand), call.length(operand), rows, cols);
  }
}
