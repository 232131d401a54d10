package dev.tessera.nbody.gravity;

import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.nbody.model.Blocks;
import java.io.Serializable;

/** A way to find forces. */
@FunctionalInterface
public interface Attraction extends Serializable {
  Attraction ALL_PAIRS = BlockSystem::new;

  /** Takes over a frame's handles. */
  MovingBodies of(TaskGraph graph, Blocks blocks, ForceLaw field, Handle[] states);
}
