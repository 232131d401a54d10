package dev.tessera.runtime;

import dev.tessera.graph.GpuKernel;
import dev.tessera.graph.Operands;
import dev.tessera.memory.DeviceMemory;
import org.jspecify.annotations.Nullable;

/**
 * A GPU, as the runtime drives it. After a failure its methods throw {@link
 * dev.tessera.memory.DeviceLostException}.
 */
public interface Accelerator extends AutoCloseable {
  /** A task that the device has been given. They end in the order given. */
  interface Launch {
    boolean isDone();

    /** Runs the task's status check, once it is done, and returns its seconds on the device. */
    double finish();
  }

  /** Such as {@code gpu0}; unique in this process. */
  String label();

  /** The product's name, which keys performance models. */
  String model();

  DeviceMemory memory();

  /** Enqueues a task behind every upload so far. */
  Launch launch(GpuKernel kernel, Operands operands, boolean tf32);

  /** Waits for all that has been enqueued. Never throws. */
  void synchronize();

  /** Why the device was lost; null while it works. */
  @Nullable String failure();

  /** Marks the device lost. */
  void fail(String cause);

  /** Frees all that the device holds. May be called twice. */
  @Override
  void close();
}
