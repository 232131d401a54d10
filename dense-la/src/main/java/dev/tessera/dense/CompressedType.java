package dev.tessera.dense;

import dev.tessera.dense.algorithm.CompressedTiles;
import dev.tessera.dense.algorithm.Layout;
import dev.tessera.graph.TaskGraph;
import dev.tessera.lazy.ValueType;

/** A compressed triangle as a value of the lazy plan. */
record CompressedType(Layout layout) implements ValueType<CompressedTiles> {
  @Override
  public int ranks() {
    return layout.grid().ranks();
  }

  @Override
  public CompressedTiles input(TaskGraph graph, int input) {
    return CompressedTiles.input(graph, input, layout);
  }

  @Override
  public void keep(TaskGraph graph, CompressedTiles value) {
    value.keep();
  }

  @Override
  public void discard(TaskGraph graph, CompressedTiles value) {
    value.discard();
  }
}
