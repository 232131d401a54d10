package dev.tessera.nbody.model;

import java.util.List;

/** What takes bodies from one step to a later one. */
public interface Motion {
  /**
   * The loop that takes a frame onwards, and gives one at each stop. Where the stops are does not
   * change a bit of the paths.
   */
  FrameLoop advance(long from, List<Long> stops);

  /** The most steps that one program should take, which bounds the lineage of its result. */
  long stepsPerProgram(int ranks);

  /** Whether the work of a step is known before it runs. */
  default boolean hasFixedWork() {
    return true;
  }

  /** A body's doubles in a block: those of a frame, and then what it carries, which starts as 0. */
  default int width() {
    return Frame.WIDTH;
  }
}
