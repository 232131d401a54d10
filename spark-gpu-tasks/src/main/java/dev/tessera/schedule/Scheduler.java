package dev.tessera.schedule;

import dev.tessera.plan.Step;
import org.jspecify.annotations.Nullable;

/** Holds the ready tasks of one run. Calls come one at a time. */
public interface Scheduler {
  /**
   * Adds a task that some worker can run.
   *
   * @param worker the one whose work made it ready, or -1
   */
  void push(Step step, int worker);

  /** The worker's next task; null if none should be its. All idle cores get the same answer. */
  @Nullable Step pop(int worker);

  boolean isEmpty();

  /** Hears that a worker has ended the oldest task that it popped. */
  default void finished(int worker) {}
}
