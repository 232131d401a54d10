package dev.tessera.memory;

/** The raw memory of one {@link MemoryNode}. */
public interface Allocator {
  /** Returns 0 if there is no room. */
  long allocate(long bytes);

  void free(long address, long bytes);

  /** Copies within this memory. A device only enqueues the copy, ahead of its next task. */
  void copy(long source, long target, long bytes);
}
