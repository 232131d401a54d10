package dev.tessera.memory;

import java.nio.ByteBuffer;

/** A datum's buffer on one node. While it is pinned it stays there, and keeps the datum alive. */
public final class Replica implements AutoCloseable {
  final Datum datum;
  final MemoryNode node;
  final long capacity;
  private final long address;

  /** Guarded by the datum's lock. */
  int pins;

  Replica(Datum datum, MemoryNode node, long address, long capacity) {
    this.datum = datum;
    this.node = node;
    this.address = address;
    this.capacity = capacity;
  }

  public long address() {
    return address;
  }

  public Datum datum() {
    return datum;
  }

  /** A view of a host replica. */
  public ByteBuffer bytes() {
    return NativeMemory.view(address, datum.bytes());
  }

  /** Gives up one pin. */
  @Override
  public void close() {
    datum.unpin(this);
  }
}
