package dev.tessera.memory;

/** A GPU's memory: a write-back cache of the host's values. Only its worker allocates in it. */
public final class DeviceMemory extends MemoryNode {
  private final DeviceAllocator link;

  public DeviceMemory(DeviceAllocator link, long budget) {
    super(link, budget);
    this.link = link;
  }

  /** Drops every replica without writing it back, as when the device is closed or has failed. */
  public void clear() {
    for (Replica replica : replicas()) replica.datum.forget(replica);
    emptyPool();
  }

  DeviceAllocator link() {
    return link;
  }

  /** Freeing device memory stalls the device, so the pool may fill the budget. */
  @Override
  long ceiling(long peakBytes) {
    return budget();
  }

  @Override
  boolean mayOverdraw() {
    return false;
  }

  /** Another process has taken part of the card: live within what is left. */
  @Override
  void refused(long bytes) {
    setBudget(usedBytes());
  }
}
