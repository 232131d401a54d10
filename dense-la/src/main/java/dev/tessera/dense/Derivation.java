package dev.tessera.dense;

import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.algorithm.Operation;
import dev.tessera.graph.ElementType;
import dev.tessera.spark.Engine;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Makes a lazy matrix from others, which it first brings to one tile size and precision. */
final class Derivation {
  private final String name;
  private final Engine engine;
  private final List<TiledMatrix> operands;
  private final int tile;
  private final ElementType type;
  private final int ranks;

  /** The largest operand keeps its tiles, and the finest precision wins. */
  Derivation(String name, TiledMatrix... from) {
    this.name = name;
    engine = from[0].node().engine();
    operands = List.of(from);
    tile =
        Collections.max(operands, Comparator.comparingDouble(m -> (double) m.rows() * m.cols()))
            .tileSize();
    type =
        operands.stream()
            .map(m -> m.layout().type())
            .max(Comparator.comparingInt(ElementType::bytes))
            .orElseThrow();
    ranks = operands.stream().mapToInt(m -> m.layout().grid().ranks()).max().orElseThrow();
  }

  TiledMatrix matrix(Operation operation, long rows, long cols, Structure structure) {
    return lazy(operation, layout(rows, cols, structure), aligned());
  }

  /** Runs an operation that gives a 1 x 1 matrix. */
  double scalar(Operation operation) {
    return lazy(operation, Layout.SCALAR, aligned()).toArray()[0][0];
  }

  private List<TiledMatrix> aligned() {
    return operands.stream().map(this::aligned).toList();
  }

  private TiledMatrix aligned(TiledMatrix operand) {
    Layout stored = operand.layout();
    if (stored.tile() == tile && stored.type() == type) return operand;
    TiledMatrix copy =
        lazy(
            Operation.copy(),
            layout(stored.rows(), stored.cols(), stored.structure()),
            List.of(operand.asStored()));
    return operand.isTransposed() ? copy.transpose() : copy;
  }

  private Layout layout(long rows, long cols, Structure structure) {
    return Layouts.of(engine, rows, cols, tile, type, structure, ranks);
  }

  private TiledMatrix lazy(Operation operation, Layout layout, List<TiledMatrix> from) {
    return new TiledMatrix(
        new Node(engine, name, layout, new Node.Computed(operation, from)), false);
  }
}
