package dev.tessera.spark;

import dev.tessera.memory.HostMemory;
import dev.tessera.memory.Values;
import java.io.Serializable;
import java.util.Iterator;

/** Fills one rank's shard from outside any program. It runs again if the shard is lost. */
@FunctionalInterface
public interface Loader<T> extends Serializable {
  /**
   * Puts the rank's values in {@code kept}.
   *
   * @param records the rank's partition of the source RDD; none if there is no source
   */
  void load(int rank, Iterator<T> records, HostMemory memory, Values kept);
}
