package dev.tessera.cuda;

import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDeviceGetAttribute;
import static jcuda.driver.JCudaDriver.cuDeviceGetName;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRelease;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventDestroy;
import static jcuda.driver.JCudaDriver.cuMemFreeHost;
import static jcuda.driver.JCudaDriver.cuMemHostAlloc;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamDestroy;

import dev.tessera.memory.DeviceLostException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.CUevent;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import org.jspecify.annotations.Nullable;

/** A device's primary context: it checks statuses, and owns the objects that last as long as it. */
final class Context implements AutoCloseable {
  private final String label;
  private final CUdevice device = new CUdevice();
  private final CUcontext context = new CUcontext();
  private final Deque<IntSupplier> destructors = new ArrayDeque<>();
  private final AtomicReference<@Nullable String> failure = new AtomicReference<>();

  Context(int ordinal) {
    label = "gpu" + ordinal;
    check("cuDeviceGet", cuDeviceGet(device, ordinal));
    check("cuDevicePrimaryCtxRetain", cuDevicePrimaryCtxRetain(context, device));
    onClose(() -> cuDevicePrimaryCtxRelease(device));
  }

  String label() {
    return label;
  }

  String model() {
    byte[] name = new byte[256];
    check("cuDeviceGetName", cuDeviceGetName(name, name.length, device));
    String padded = new String(name, StandardCharsets.US_ASCII);
    return padded.substring(0, padded.indexOf(0));
  }

  /** Such as {@code sm_75}. */
  String architecture() {
    return "sm_"
        + attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        + attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  }

  /** Makes the context current on this thread, which any thread must do before it calls CUDA. */
  void bind() {
    if (failure() != null) throw lost();
    check("cuCtxSetCurrent", cuCtxSetCurrent(context));
  }

  /**
   * Any error loses the device: CUDA reports an earlier task's fault at whichever call comes next.
   */
  void check(String function, int status) {
    if (status != CUresult.CUDA_SUCCESS) {
      throw fail(function + " returned " + CUresult.stringFor(status));
    }
  }

  DeviceLostException fail(String cause) {
    markLost(cause);
    return lost();
  }

  void markLost(String cause) {
    failure.compareAndSet(null, cause);
  }

  @Nullable String failure() {
    return failure.get();
  }

  /**
   * Runs a call that frees or waits, which must be tried even on a lost device and never throws.
   */
  void attempt(String function, IntSupplier call) {
    int status = cuCtxSetCurrent(context);
    if (status == CUresult.CUDA_SUCCESS) status = call.getAsInt();
    if (status != CUresult.CUDA_SUCCESS) {
      markLost(function + " returned " + CUresult.stringFor(status));
    }
  }

  void synchronize() {
    attempt("cuCtxSynchronize", () -> cuCtxSynchronize());
  }

  CUstream newStream() {
    CUstream stream = new CUstream();
    check("cuStreamCreate", cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING));
    onClose(() -> cuStreamDestroy(stream));
    return stream;
  }

  CUevent newEvent(int flags) {
    CUevent event = new CUevent();
    check("cuEventCreate", cuEventCreate(event, flags));
    onClose(() -> cuEventDestroy(event));
    return event;
  }

  long newPinned(long bytes) {
    Pointer pinned = new Pointer();
    check("cuMemHostAlloc", cuMemHostAlloc(pinned, bytes, 0));
    onClose(() -> cuMemFreeHost(pinned));
    return Pointers.addressOf(pinned);
  }

  void onClose(IntSupplier destructor) {
    destructors.push(destructor);
  }

  @Override
  public void close() {
    while (!destructors.isEmpty()) attempt("a destructor", destructors.pop());
    markLost("it was closed");
  }

  private int attribute(int which) {
    int[] value = new int[1];
    check("cuDeviceGetAttribute", cuDeviceGetAttribute(value, which, device));
    return value[0];
  }

  private DeviceLostException lost() {
    return new DeviceLostException(label + " failed: " + failure());
  }
}
