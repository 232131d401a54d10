package dev.tessera.dense.kernel;

import dev.tessera.blas.Block;
import dev.tessera.dense.kernel.PackedTile.Form;
import dev.tessera.graph.ElementType;
import dev.tessera.memory.NativeMemory;

/** A {@link PackedTile} in a running task. */
record PackedBlock(long address, int length, int rows, int cols) {
  Form form() {
    return Form.of(length, rows, cols);
  }

  int rank() {
    return PackedTile.rankOf(length, rows, cols);
  }

  /** The first columns of U. */
  Block u(int count) {
    return new Block(ElementType.DOUBLE, address, rows, count, rows, false);
  }

  Block v(int count) {
    return new Block(ElementType.DOUBLE, word(rows * rank()), cols, count, cols, false);
  }

  /** Of a dense tile, in either precision. */
  Block entries() {
    ElementType type = form() == Form.DENSE ? ElementType.DOUBLE : ElementType.FLOAT;
    return new Block(type, address, rows, cols, rows, false);
  }

  /** Where the norms start. */
  int normsAt() {
    return form() == Form.LOW_RANK ? (rows + cols) * rank() : length - 1;
  }

  /** Frobenius's. Only a core may ask. */
  double norm() {
    return NativeMemory.doubleAt(word(normsAt()));
  }

  /** The fewest columns that leave out no more than this. Only a core may ask. */
  int columnsFor(double error) {
    int first = normsAt();
    int count = 0;
    while (count < rank() && NativeMemory.doubleAt(word(first + count)) > error) count++;
    return count;
  }

  private long word(int index) {
    return address + (long) index * Double.BYTES;
  }
}
