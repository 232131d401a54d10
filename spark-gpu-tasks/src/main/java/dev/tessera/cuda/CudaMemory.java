package dev.tessera.cuda;

import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuEventSynchronize;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoDAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuStreamWaitEvent;

import dev.tessera.memory.DeviceAllocator;
import dev.tessera.memory.NativeMemory;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;

/** Device memory, and copies through pinned staging buffers on a stream for each direction. */
final class CudaMemory implements DeviceAllocator {
  private static final long CHUNK_BYTES = 4 << 20;
  private static final int UPLOAD_CHUNKS = 8;
  private static final int UNTIMED = CUevent_flags.CU_EVENT_DISABLE_TIMING;

  /** A pinned buffer, which is busy until its event has passed. */
  private record Chunk(long address, CUevent copied) {}

  private final Context context;
  private final CUstream copyIn;
  private final CUstream copyOut;
  private final CUevent copiedIn;
  private final Chunk[] uploads;
  private final Chunk[] downloads;
  private int nextUpload;

  CudaMemory(Context context) {
    this.context = context;
    copyIn = context.newStream();
    copyOut = context.newStream();
    copiedIn = context.newEvent(UNTIMED);
    uploads = newChunks(context, UPLOAD_CHUNKS);
    downloads = newChunks(context, 2);
  }

  /** Holds a stream's later work back until the copies so far have arrived. */
  void orderAfterCopies(CUstream stream) {
    context.check("cuEventRecord", cuEventRecord(copiedIn, copyIn));
    context.check("cuStreamWaitEvent", cuStreamWaitEvent(stream, copiedIn, 0));
  }

  @Override
  public long allocate(long bytes) {
    context.bind();
    CUdeviceptr pointer = new CUdeviceptr();
    int status = cuMemAlloc(pointer, bytes);
    if (status == CUresult.CUDA_ERROR_OUT_OF_MEMORY) return 0;
    context.check("cuMemAlloc", status);
    return Pointers.addressOf(pointer);
  }

  @Override
  public void free(long address, long bytes) {
    context.attempt("cuMemFree", () -> cuMemFree(Pointers.at(address)));
  }

  @Override
  public void copy(long source, long target, long bytes) {
    context.bind();
    context.check(
        "cuMemcpyDtoDAsync",
        cuMemcpyDtoDAsync(Pointers.at(target), Pointers.at(source), bytes, copyIn));
  }

  @Override
  public void upload(long host, long device, long bytes) {
    context.bind();
    for (long offset = 0; offset < bytes; offset += CHUNK_BYTES) {
      long count = Math.min(CHUNK_BYTES, bytes - offset);
      Chunk chunk = uploads[nextUpload];
      nextUpload = (nextUpload + 1) % uploads.length;
      await(chunk);
      NativeMemory.move(host + offset, chunk.address, count);
      context.check(
          "cuMemcpyHtoDAsync",
          cuMemcpyHtoDAsync(
              Pointers.at(device + offset), Pointers.at(chunk.address), count, copyIn));
      context.check("cuEventRecord", cuEventRecord(chunk.copied, copyIn));
    }
  }

  /** One chunk crosses the link while the one before it leaves its staging buffer. */
  @Override
  public synchronized void download(long device, long host, long bytes) {
    context.bind();
    startDownload(device, 0, bytes);
    for (long offset = 0; offset < bytes; offset += CHUNK_BYTES) {
      startDownload(device, offset + CHUNK_BYTES, bytes);
      Chunk chunk = downloadChunk(offset);
      await(chunk);
      NativeMemory.move(chunk.address, host + offset, Math.min(CHUNK_BYTES, bytes - offset));
    }
  }

  private void startDownload(long device, long offset, long bytes) {
    if (offset >= bytes) return;
    Chunk chunk = downloadChunk(offset);
    long count = Math.min(CHUNK_BYTES, bytes - offset);
    context.check(
        "cuMemcpyDtoHAsync",
        cuMemcpyDtoHAsync(
            Pointers.at(chunk.address), Pointers.at(device + offset), count, copyOut));
    context.check("cuEventRecord", cuEventRecord(chunk.copied, copyOut));
  }

  private Chunk downloadChunk(long offset) {
    return downloads[(int) (offset / CHUNK_BYTES % downloads.length)];
  }

  private void await(Chunk chunk) {
    context.check("cuEventSynchronize", cuEventSynchronize(chunk.copied));
  }

  private static Chunk[] newChunks(Context context, int count) {
    Chunk[] chunks = new Chunk[count];
    for (int i = 0; i < count; i++) {
      chunks[i] = new Chunk(context.newPinned(CHUNK_BYTES), context.newEvent(UNTIMED));
    }
    return chunks;
  }
}
