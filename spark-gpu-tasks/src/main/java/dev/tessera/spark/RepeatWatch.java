package dev.tessera.spark;

import dev.tessera.spark.stages.Lineage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tells whether Spark, during one run by stages, has computed some ranks' parts again and kept the
 * others'. With other last bits, such a part may have chosen another pivot than its peers heard of.
 */
final class RepeatWatch {
  private final Lineage run;
  private final Set<CachedShards> ancestors = new HashSet<>();
  private final long partsOfAncestors;

  /** The inputs are whole, and the run has not begun. */
  RepeatWatch(Lineage run, List<CachedShards> inputs) {
    this.run = run;
    Deque<CachedShards> open = new ArrayDeque<>(inputs);
    while (!open.isEmpty()) {
      CachedShards next = open.pop();
      if (ancestors.add(next)) open.addAll(next.inputs());
    }
    partsOfAncestors = countAncestors();
  }

  boolean sawRepeats() {
    return !run.ranOnce() || countAncestors() != partsOfAncestors;
  }

  /** Has the inputs computed anew at their next use, if Spark has patched any. */
  void dropPatchedInputs() {
    if (countAncestors() != partsOfAncestors) ancestors.forEach(CachedShards::dropIfComputed);
  }

  private long countAncestors() {
    return ancestors.stream().mapToLong(CachedShards::partsComputed).sum();
  }
}
