package dev.tessera.nbody.brownian;

import dev.tessera.cuda.KernelSources;
import dev.tessera.graph.CudaKernel;
import dev.tessera.graph.ElementType;
import dev.tessera.nbody.gravity.GravityKernels;
import dev.tessera.nbody.integration.EnsembleModel;
import dev.tessera.nbody.tree.BarnesHut;
import java.util.List;
import java.util.stream.Stream;

/** The CUDA sources of gravity and Brownian dynamics. */
public final class SimulationSources implements KernelSources {
  @Override
  public List<CudaKernel> kernels() {
    return Stream.concat(
            Stream.of(BarnesHut.CUDA, EnsembleModel.kernel(1)),
            Stream.of(ElementType.FLOAT, ElementType.DOUBLE)
                .flatMap(
                    type ->
                        Stream.of(
                            GravityKernels.CUDA.kernel(type, "attract"),
                            MobilityTiles.CUDA.kernel(type, "mobility"))))
        .toList();
  }
}
