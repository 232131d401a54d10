package dev.tessera.dense.kernel;

import dev.tessera.blas.Blas;
import dev.tessera.blas.Block;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.GpuCall;
import dev.tessera.graph.Operands;
import dev.tessera.memory.NativeMemory;
import java.util.List;

/** A running task's BLAS and scratch memory, which is its operand 0, on a core or a GPU. */
final class Workbench {
  /** In FP64 words, for what aligning its blocks wastes. */
  static final int SLACK = 512;

  private static final int ALIGNMENT = 256;

  final Blas blas;
  private final Operands call;
  private long usedBytes;

  Workbench(Blas blas, Operands call) {
    this.blas = blas;
    this.call = call;
  }

  boolean isOnCore() {
    return !(call instanceof GpuCall);
  }

  /** With any content. */
  Block take(int rows, int cols) {
    return take(ElementType.DOUBLE, rows, cols);
  }

  Block take(ElementType type, int rows, int cols) {
    long start = Math.floorDiv(usedBytes + ALIGNMENT - 1, ALIGNMENT) * ALIGNMENT;
    usedBytes = start + (long) rows * cols * type.bytes();
    if (usedBytes > (long) call.length(0) * Double.BYTES) {
      throw new IllegalStateException("A task's scratch memory is too small");
    }
    return new Block(type, call.address(0) + start, rows, cols, rows, false);
  }

  /** Runs work whose blocks are free again afterwards. */
  void briefly(Runnable work) {
    long before = usedBytes;
    work.run();
    usedBytes = before;
  }

  /** The block itself, or an FP64 copy. */
  Block inFp64(Block block) {
    if (block.isDouble()) return block;
    Block copy = take(block.rows(), block.cols());
    apply(Rule.SET, block, copy);
    return copy;
  }

  /** For two blocks of one shape that are not transposed, in any precisions. */
  void apply(Rule rule, Block source, Block target) {
    if (call instanceof GpuCall gpu) {
      Elementwise.launch(gpu, rule, viewOf(source), viewOf(target), target.rows(), target.cols());
    } else {
      Elementwise.run(rule, cells(source), cells(target), target.rows(), target.cols());
    }
  }

  /** Of a block in host memory that is not transposed. */
  static HostEntries cells(Block block) {
    long length = (block.cols() - 1L) * block.stride() + block.rows();
    return new HostEntries(
        NativeMemory.view(block.address(), length * block.type().bytes()),
        block.type(),
        0,
        1,
        block.stride());
  }

  /** The sum of squares of each column of a block in host memory. */
  static double[] squaresOf(Block block) {
    HostEntries cells = cells(block);
    double[] column = new double[block.rows()];
    double[] squares = new double[block.cols()];
    for (int col = 0; col < squares.length; col++) {
      cells.read(0, col, column);
      Rule.MULTIPLY.apply(column, column);
      squares[col] = Fold.sum(column);
    }
    return squares;
  }

  /** Frobenius's, of a block in host memory. */
  static double normOf(Block block) {
    return Math.sqrt(Fold.sum(squaresOf(block)));
  }

  private static List<Object> viewOf(Block block) {
    return List.of(block.address(), block.isDouble() ? 1 : 0, 1, block.stride());
  }
}
