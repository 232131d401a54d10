package dev.tessera.memory;

import dev.tessera.error.BadInputException;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.memory.Traffic.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One reference-counted value, with a replica on any number of memories, each of them current.
 *
 * <p>Only a sole holder may write it. That one rule lets cached results, messages in flight and
 * running programs share data without copying it.
 */
public final class Datum {
  /** What the holder of a pin will do. */
  public enum Intent {
    READ,
    UPDATE,
    OVERWRITE
  }

  private final HostMemory host;
  private final ElementType type;
  private final int length;
  private final AtomicInteger references = new AtomicInteger(1);
  private final ReentrantLock lock = new ReentrantLock();

  /** Replaced whole under the lock, so that schedulers can look without it. */
  private volatile List<Replica> replicas = List.of();

  private @Nullable SpillFile spilled;

  /** A value with one reference and no memory yet. */
  public Datum(HostMemory host, ElementType type, int length) {
    this.host = host;
    this.type = type;
    this.length = length;
    if (length < 0 || bytes() > Handle.MAX_BYTES) {
      throw new BadInputException(
          "A handle holds from 0 bytes to 1 GiB, but %d %s elements were asked for."
              .formatted(length, type));
    }
  }

  public ElementType type() {
    return type;
  }

  public int length() {
    return length;
  }

  public long bytes() {
    return (long) length * type.bytes();
  }

  public Datum retain() {
    if (references.getAndIncrement() <= 0) throw new IllegalStateException("Datum already freed");
    return this;
  }

  /** Gives up a reference. The last one frees every replica at once. */
  public void release() {
    if (references.decrementAndGet() != 0) return;
    lock.lock();
    try {
      dropAllBut(null);
    } finally {
      lock.unlock();
    }
  }

  public boolean isShared() {
    return references.get() > 1;
  }

  public boolean isOn(MemoryNode node) {
    return replicaOn(node) != null;
  }

  /** Brings the value to the host and pins it there. */
  public Replica pinOnHost(Intent intent, Traffic traffic) {
    return Objects.requireNonNull(pin(host, intent, traffic));
  }

  /** Brings the value to a node and pins it; null if other pins leave a device no room. */
  public @Nullable Replica pin(MemoryNode node, Intent intent, Traffic traffic) {
    lock.lock();
    try {
      Replica replica = replicaOn(node);
      if (replica != null) {
        node.touch(replica);
      } else {
        replica = addReplica(node, intent != Intent.OVERWRITE, traffic);
        if (replica == null) return null;
      }
      if (intent != Intent.READ) dropAllBut(replica);
      replica.pins++;
      references.incrementAndGet();
      return replica;
    } finally {
      lock.unlock();
    }
  }

  /** Fills a new datum's replica from a pinned one on the same node, as far as both reach. */
  public static void copy(Replica source, Replica target) {
    long bytes = Math.min(source.datum.bytes(), target.datum.bytes());
    source.node.allocator().copy(source.address(), target.address(), bytes);
  }

  /** Makes sure that the value would survive the loss of every GPU. */
  public void writeBack(Traffic traffic) {
    lock.lock();
    try {
      if (spilled == null && !isOn(host)) addReplica(host, true, traffic);
    } finally {
      lock.unlock();
    }
  }

  /** The value as a heap array. */
  public byte[] toBytes() {
    try (Replica replica = pinOnHost(Intent.READ, Traffic.IGNORED)) {
      byte[] content = new byte[(int) bytes()];
      replica.bytes().get(content);
      return content;
    }
  }

  private @Nullable Replica addReplica(MemoryNode node, boolean fetch, Traffic traffic) {
    Replica replica = node.allocate(this, traffic);
    if (replica == null) return null;
    // Pinned meanwhile, because fetching may evict and this thread already holds the lock.
    replica.pins++;
    try {
      if (fetch) fetch(replica, traffic);
    } catch (RuntimeException e) {
      node.free(replica);
      throw e;
    }
    replica.pins--;
    List<Replica> grown = new ArrayList<>(replicas);
    grown.add(replica);
    replicas = grown;
    return replica;
  }

  private void fetch(Replica target, Traffic traffic) {
    if (target.node instanceof DeviceMemory device) {
      try (Replica source = pinOnHost(Intent.READ, traffic)) {
        long start = System.nanoTime();
        device.link().upload(source.address(), target.address(), bytes());
        traffic.moved(Route.TO_GPU, bytes(), start);
      }
      return;
    }
    long start = System.nanoTime();
    if (spilled != null) {
      spilled.readInto(target.bytes());
      traffic.moved(Route.FROM_DISK, bytes(), start);
    } else if (!replicas.isEmpty() && replicas.get(0).node instanceof DeviceMemory device) {
      device.link().download(replicas.get(0).address(), target.address(), bytes());
      traffic.moved(Route.FROM_GPU, bytes(), start);
    } else {
      throw new DeviceLostException("A value was lost with the GPU that held it.");
    }
  }

  void unpin(Replica replica) {
    lock.lock();
    try {
      replica.pins--;
    } finally {
      lock.unlock();
    }
    release();
  }

  /** Locks this datum for {@link #evictAndUnlock} if the replica is free to go. */
  boolean tryLockIdle(Replica replica) {
    if (lock.isHeldByCurrentThread() || !lock.tryLock()) return false;
    if (replica.pins == 0) return true;
    lock.unlock();
    return false;
  }

  /**
   * A device replica never stands in for the host's: its upload may be unfinished, and its device
   * may fail.
   */
  void evictAndUnlock(Replica replica, Traffic traffic) {
    try {
      if (replica.node != host) {
        writeBack(traffic);
      } else if (spilled == null) {
        long start = System.nanoTime();
        spilled = host.spill(replica.bytes());
        traffic.moved(Route.TO_DISK, bytes(), start);
      }
      forget(replica);
    } finally {
      lock.unlock();
    }
  }

  void forget(Replica replica) {
    lock.lock();
    try {
      List<Replica> rest = new ArrayList<>(replicas);
      if (rest.remove(replica)) replica.node.free(replica);
      replicas = rest;
    } finally {
      lock.unlock();
    }
  }

  private void dropAllBut(@Nullable Replica kept) {
    if (kept == null || replicas.size() > 1) {
      for (Replica replica : replicas) {
        if (replica != kept) replica.node.free(replica);
      }
      replicas = kept == null ? List.of() : List.of(kept);
    }
    if (spilled != null) {
      spilled.delete();
      spilled = null;
    }
  }

  private @Nullable Replica replicaOn(MemoryNode node) {
    List<Replica> current = replicas;
    for (int i = 0; i < current.size(); i++) {
      if (current.get(i).node == node) return current.get(i);
    }
    return null;
  }
}
