package dev.tessera.cuda;

import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemGetInfo;

import dev.tessera.error.BadInputException;
import dev.tessera.graph.CudaKernel;
import dev.tessera.graph.GpuKernel;
import dev.tessera.graph.Operands;
import dev.tessera.memory.DeviceMemory;
import dev.tessera.runtime.Accelerator;
import dev.tessera.schedule.Machine;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.driver.CUstream;
import org.jspecify.annotations.Nullable;

/** One GPU, whose tasks run in order on a compute stream while copies run on two others. */
final class CudaDevice implements Accelerator {
  private static final int MAX_THREADS_PER_BLOCK = 1024;

  private final Context context;
  private final String model;
  private final CUstream compute;
  private final CudaMemory link;
  private final DeviceMemory memory;
  private final Modules modules;
  private final Cublas cublas;
  private final Ticket[] tickets = new Ticket[Machine.GPU_PIPELINE_DEPTH];
  private int nextTicket;
  private boolean closed;

  CudaDevice(Context context, long maxBytes) {
    this.context = context;
    context.bind();
    model = context.model();
    compute = context.newStream();
    link = new CudaMemory(context);
    modules = new Modules(context);
    cublas = new Cublas(context, compute);
    for (int i = 0; i < tickets.length; i++) tickets[i] = new Ticket(context, compute, link);
    long[] free = new long[1];
    context.check("cuMemGetInfo", cuMemGetInfo(free, new long[1]));
    // cuBLAS and kernels that load later need room of their own.
    memory = new DeviceMemory(link, Math.min(maxBytes, free[0] / 10 * 9));
  }

  @Override
  public String label() {
    return context.label();
  }

  @Override
  public String model() {
    return model;
  }

  @Override
  public DeviceMemory memory() {
    return memory;
  }

  @Override
  public Launch launch(GpuKernel kernel, Operands operands, boolean tf32) {
    context.bind();
    Ticket ticket = tickets[nextTicket];
    nextTicket = (nextTicket + 1) % tickets.length;
    cublas.allowTf32(tf32);
    link.orderAfterCopies(compute);
    ticket.begin();
    kernel.enqueue(new DeviceCall(this, operands, ticket));
    ticket.end();
    return ticket;
  }

  void launchKernel(CudaKernel kernel, int blocks, int threads, Object[] arguments) {
    if (blocks < 1 || threads < 1 || threads > MAX_THREADS_PER_BLOCK) {
      throw new BadInputException(
          "'%s' cannot run as %d blocks of %d threads: it takes at least one block, of 1 to 1024."
              .formatted(kernel.function(), blocks, threads));
    }
    Pointer parameters =
        Pointer.to(Arrays.stream(arguments).map(Pointers::toScalar).toArray(Pointer[]::new));
    context.check(
        "cuLaunchKernel",
        cuLaunchKernel(
            modules.functionOf(kernel), blocks, 1, 1, threads, 1, 1, 0, compute, parameters, null));
  }

  Cublas cublas() {
    return cublas;
  }

  @Override
  public void synchronize() {
    context.synchronize();
  }

  @Override
  public @Nullable String failure() {
    return context.failure();
  }

  @Override
  public void fail(String cause) {
    context.markLost(cause);
  }

  @Override
  public synchronized void close() {
    if (closed) return;
    closed = true;
    context.synchronize();
    memory.clear();
    context.close();
  }
}
