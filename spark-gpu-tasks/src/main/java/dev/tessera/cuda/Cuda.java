package dev.tessera.cuda;

import dev.tessera.error.TesseraException;
import dev.tessera.runtime.Accelerator;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas2;
import jcuda.nvrtc.JNvrtc;
import org.jspecify.annotations.Nullable;

/** The way in: loads CUDA once, and opens devices. */
public final class Cuda {
  private static final class Libraries {
    /** Why CUDA cannot be loaded; null if it has been. A JVM gets only one try at a library. */
    static final @Nullable String PROBLEM = load();

    private static @Nullable String load() {
      String library = "the NVIDIA driver (libcuda.so.1)";
      try {
        // Statuses are checked by hand, because "not ready" is among those that would throw.
        JCudaDriver.setExceptionsEnabled(false);
        library = "cuBLAS 12 (libcublas.so.12)";
        JCublas2.setExceptionsEnabled(false);
        library = "NVRTC 12 (libnvrtc.so.12)";
        JNvrtc.setExceptionsEnabled(false);
        return null;
      } catch (LinkageError e) {
        return "cannot load %s on %s %s; it must be on the library path"
            .formatted(library, System.getProperty("os.name"), System.getProperty("os.arch"));
      }
    }
  }

  private Cuda() {}

  /**
   * The number of GPUs that this process sees, at least 1.
   *
   * @throws TesseraException with the cause, if there is none
   */
  public static int deviceCount() {
    if (Libraries.PROBLEM != null) throw new TesseraException(Libraries.PROBLEM);
    int[] count = new int[1];
    int status = JCudaDriver.cuInit(0);
    if (status == CUresult.CUDA_SUCCESS) status = JCudaDriver.cuDeviceGetCount(count);
    if (count[0] == 0) {
      throw new TesseraException("the driver finds no GPU (" + CUresult.stringFor(status) + ")");
    }
    return count[0];
  }

  /**
   * Opens a GPU.
   *
   * @param maxBytes the most memory to use, if nine tenths of what is free is not less
   * @throws TesseraException with the cause, if it cannot be used
   */
  public static Accelerator open(int ordinal, long maxBytes) {
    int count = deviceCount();
    if (ordinal < 0 || ordinal >= count) {
      throw new TesseraException(
          "GPU %d was assigned, but the driver shows only %d".formatted(ordinal, count));
    }
    Context context = new Context(ordinal);
    try {
      return new CudaDevice(context, maxBytes);
    } catch (RuntimeException e) {
      context.close();
      throw e;
    }
  }
}
