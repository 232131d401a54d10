package dev.tessera.nbody.integration;

import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Task;
import dev.tessera.graph.TaskGraph;
import dev.tessera.nbody.model.RealArrays;
import java.util.List;
import java.util.stream.IntStream;

/** Submits tasks of bounded length until they say that no work is left. */
final class Rounds {
  /** So many tasks in a row make a wait for the slowest block cheap. */
  private static final int LONGEST = 64;

  /** A task that works for a while, and sets a double of its own to 1 if there is more to do. */
  @FunctionalInterface
  interface Turn {
    Task of(int block, Handle more);
  }

  private Rounds() {}

  static void untilDone(TaskGraph graph, Handle[] blocks, Turn turn) {
    List<Integer> open = IntStream.range(0, blocks.length).boxed().toList();
    for (int turns = 1; !open.isEmpty(); turns = Math.min(LONGEST, 2 * turns)) {
      List<Handle> flags =
          open.stream()
              .map(block -> graph.create(ElementType.DOUBLE, 1, blocks[block].owner()))
              .toList();
      for (int i = 0; i < turns * open.size(); i++) {
        graph.submit(turn.of(open.get(i % open.size()), flags.get(i % open.size())));
      }
      double[] more = RealArrays.read(graph, flags);
      flags.forEach(graph::discard);
      open = IntStream.range(0, more.length).filter(i -> more[i] != 0).mapToObj(open::get).toList();
    }
  }
}
