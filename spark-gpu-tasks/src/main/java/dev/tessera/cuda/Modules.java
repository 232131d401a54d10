package dev.tessera.cuda;

import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuModuleUnload;

import dev.tessera.error.BadInputException;
import dev.tessera.error.TesseraException;
import dev.tessera.graph.CudaKernel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;

/** One device's loaded kernels. Cards of one architecture share a compilation. */
final class Modules {
  private static final Map<List<String>, byte[]> CUBINS = new ConcurrentHashMap<>();

  private final Context context;
  private final String architecture;
  private final Map<String, CUmodule> modules = new HashMap<>();
  private final Map<CudaKernel, CUfunction> functions = new HashMap<>();

  Modules(Context context) {
    this.context = context;
    this.architecture = context.architecture();
  }

  CUfunction functionOf(CudaKernel kernel) {
    return functions.computeIfAbsent(kernel, this::lookUp);
  }

  private CUfunction lookUp(CudaKernel kernel) {
    CUmodule module = modules.computeIfAbsent(kernel.source(), source -> load(kernel));
    CUfunction function = new CUfunction();
    int status = cuModuleGetFunction(function, module, kernel.function());
    if (status == CUresult.CUDA_ERROR_NOT_FOUND) {
      throw new BadInputException(
          "The CUDA source has no kernel '%s'. Declare it extern \"C\" __global__."
              .formatted(kernel.function()));
    }
    context.check("cuModuleGetFunction", status);
    return function;
  }

  private CUmodule load(CudaKernel kernel) {
    byte[] cubin =
        CUBINS.computeIfAbsent(List.of(architecture, kernel.source()), key -> compile(kernel));
    CUmodule module = new CUmodule();
    context.check("cuModuleLoadData", cuModuleLoadData(module, cubin));
    context.onClose(() -> cuModuleUnload(module));
    return module;
  }

  private byte[] compile(CudaKernel kernel) {
    try {
      return Nvrtc.compile(kernel, architecture);
    } catch (BadInputException e) {
      throw e;
    } catch (TesseraException e) {
      // As when the card is newer than the compiler: no kernel will ever run on it.
      throw context.fail(e.getMessage() + " for " + architecture);
    }
  }
}
