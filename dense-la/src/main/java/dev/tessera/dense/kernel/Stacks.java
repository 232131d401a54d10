package dev.tessera.dense.kernel;

import dev.tessera.graph.Access;
import dev.tessera.graph.CpuCall;
import java.util.List;
import java.util.stream.Stream;

/** For tasks with any number of inputs, which are their first operands. */
final class Stacks {
  private Stacks() {}

  static Access[] accesses(List<Tile> inputs, Tile... outputs) {
    return Stream.concat(
            inputs.stream().map(input -> input.handle().read()),
            Stream.of(outputs).map(Tile::overwrite))
        .toArray(Access[]::new);
  }

  /**
   * Puts the inputs one under another in the first output, as far as its columns go, and then
   * zeros.
   */
  static void stack(CpuCall call, List<Tile> inputs, Tile target) {
    int top = 0;
    for (int at = 0; at < inputs.size(); at++) {
      Tile part = target.rows(top, inputs.get(at).rows());
      Elementwise.run(
          Rule.SET,
          inputs.get(at).cells(call, at),
          part.cells(call, inputs.size()),
          part.rows(),
          part.cols());
      top += part.rows();
    }
    HostEntries cells = target.cells(call, inputs.size());
    double[] zeros = new double[target.rows() - top];
    for (int col = 0; zeros.length > 0 && col < target.cols(); col++) cells.write(top, col, zeros);
  }
}
