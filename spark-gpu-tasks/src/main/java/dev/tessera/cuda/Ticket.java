package dev.tessera.cuda;

import static jcuda.driver.JCudaDriver.cuEventElapsedTime;
import static jcuda.driver.JCudaDriver.cuEventQuery;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemsetD8Async;

import dev.tessera.error.BadInputException;
import dev.tessera.memory.NativeMemory;
import dev.tessera.runtime.Accelerator;
import java.util.function.IntConsumer;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import org.jspecify.annotations.Nullable;

/** Follows one enqueued task with events and a status word, and is then used again. */
final class Ticket implements Accelerator.Launch {
  private final Context context;
  private final CUstream stream;
  private final CUevent started;
  private final CUevent ended;
  private final long deviceStatus;
  private final long hostStatus;
  private @Nullable IntConsumer statusCheck;

  Ticket(Context context, CUstream stream, CudaMemory memory) {
    this.context = context;
    this.stream = stream;
    started = context.newEvent(CUevent_flags.CU_EVENT_DEFAULT);
    ended = context.newEvent(CUevent_flags.CU_EVENT_DEFAULT);
    hostStatus = context.newPinned(Integer.BYTES);
    deviceStatus = memory.allocate(Integer.BYTES);
    if (deviceStatus == 0) throw context.fail("its memory is full");
    context.onClose(() -> cuMemFree(Pointers.at(deviceStatus)));
  }

  void begin() {
    statusCheck = null;
    context.check("cuEventRecord", cuEventRecord(started, stream));
  }

  long status(IntConsumer check) {
    if (statusCheck != null) throw new BadInputException("A task may ask for one status only.");
    statusCheck = check;
    context.check(
        "cuMemsetD8Async",
        cuMemsetD8Async(Pointers.at(deviceStatus), (byte) 0, Integer.BYTES, stream));
    return deviceStatus;
  }

  void end() {
    if (statusCheck != null) {
      context.check(
          "cuMemcpyDtoHAsync",
          cuMemcpyDtoHAsync(
              Pointers.at(hostStatus), Pointers.at(deviceStatus), Integer.BYTES, stream));
    }
    context.check("cuEventRecord", cuEventRecord(ended, stream));
  }

  @Override
  public boolean isDone() {
    context.bind();
    int status = cuEventQuery(ended);
    if (status == CUresult.CUDA_ERROR_NOT_READY) return false;
    context.check("cuEventQuery", status);
    return true;
  }

  @Override
  public double finish() {
    if (statusCheck != null) {
      statusCheck.accept(NativeMemory.view(hostStatus, Integer.BYTES).getInt());
    }
    float[] millis = new float[1];
    context.check("cuEventElapsedTime", cuEventElapsedTime(millis, started, ended));
    return millis[0] * 1e-3;
  }
}
