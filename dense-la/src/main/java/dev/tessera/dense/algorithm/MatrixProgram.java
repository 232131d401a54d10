package dev.tessera.dense.algorithm;

import dev.tessera.dense.kernel.BlasKernels;
import dev.tessera.graph.Program;
import dev.tessera.graph.TaskGraph;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * Operations fused into one program, which keeps the last one's matrix. Every other matrix is freed
 * after its last use, and may be overwritten by it.
 */
public record MatrixProgram(BlasKernels kernels, List<Instruction> instructions)
    implements Program {
  /** The matrix of an earlier instruction, or its transpose. */
  public record Argument(int instruction, boolean transposed) implements Serializable {}

  /** An operation on earlier matrices. */
  public record Instruction(Operation operation, List<Argument> arguments, Layout layout)
      implements Serializable {}

  @Override
  public void submitTo(TaskGraph graph) {
    int[] usesLeft = new int[instructions.size()];
    for (Instruction instruction : instructions) {
      for (Argument argument : instruction.arguments) usesLeft[argument.instruction]++;
    }
    List<Tiles> values = new ArrayList<>();
    for (Instruction instruction : instructions) {
      List<Tiles> operands = new ArrayList<>();
      for (Argument argument : instruction.arguments) {
        Tiles value = values.get(argument.instruction);
        if (usesLeft[argument.instruction] == 1) value = value.expendable();
        operands.add(argument.transposed ? value.t() : value);
      }
      values.add(instruction.operation.submit(graph, kernels, operands, instruction.layout));
      for (Argument argument : instruction.arguments) {
        if (--usesLeft[argument.instruction] == 0) values.get(argument.instruction).discard();
      }
    }
    values.get(values.size() - 1).keep();
  }

  /** The ranks that its layouts name. */
  public int ranks() {
    return instructions.stream().mapToInt(each -> each.layout.grid().ranks()).max().orElse(1);
  }
}
