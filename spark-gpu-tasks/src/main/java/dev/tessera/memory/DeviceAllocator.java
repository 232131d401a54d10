package dev.tessera.memory;

/** The raw memory of a GPU, and its link to the host. */
public interface DeviceAllocator extends Allocator {
  /** Returns once the host buffer may be reused; the device's next task sees the data. */
  void upload(long host, long device, long bytes);

  /** Returns once the data has arrived. Any thread may call it. */
  void download(long device, long host, long bytes);
}
