package dev.tessera.nbody.model;

import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** How bodies, each at a slot, are cut into blocks of neighbouring slots and dealt to ranks. */
public interface BlockCut extends Serializable {
  int count();

  int bodies();

  /** The slot of a block's first body. */
  int first(int block);

  int size(int block);

  int owner(int block, int ranks);

  /** Each block's first slot, and then the number of bodies. */
  default int[] bounds() {
    return IntStream.concat(IntStream.range(0, count()).map(this::first), IntStream.of(bodies()))
        .toArray();
  }

  /** Where a block of a result's n-th frame is kept. */
  default long key(int frame, int block) {
    return (long) frame * count() + block;
  }

  /** The frames that one of the program's inputs holds, with so many doubles for each body. */
  default List<Handle[]> input(TaskGraph graph, int input, int frames, int width) {
    List<Handle[]> all = new ArrayList<>();
    for (int frame = 0; frame < frames; frame++) {
      Handle[] states = new Handle[count()];
      for (int block = 0; block < states.length; block++) {
        int owner = owner(block, graph.ranks());
        states[block] =
            graph.input(input, key(frame, block), ElementType.DOUBLE, width * size(block), owner);
      }
      all.add(states);
    }
    return all;
  }

  default void keep(TaskGraph graph, List<Handle[]> frames) {
    for (int frame = 0; frame < frames.size(); frame++) {
      Handle[] states = frames.get(frame);
      for (int block = 0; block < states.length; block++) {
        graph.keep(key(frame, block), states[block]);
      }
    }
  }
}
