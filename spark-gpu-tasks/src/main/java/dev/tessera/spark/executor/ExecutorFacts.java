package dev.tessera.spark.executor;

import dev.tessera.error.TesseraException;
import java.io.Serializable;
import java.util.List;

/**
 * What an executor has.
 *
 * @param usedBytes the part of the memory budget that holds values now
 * @param gpuProblems why a GPU is not in use
 */
public record ExecutorFacts(
    String id,
    String processor,
    int cores,
    long budgetBytes,
    long usedBytes,
    long freeDiskBytes,
    List<Gpu> gpus,
    List<String> gpuProblems)
    implements Serializable {
  /** A GPU in use. */
  public record Gpu(String label, String model, long budgetBytes) implements Serializable {}

  /** Throws, with the causes, unless a GPU is in use. */
  public void requireGpu() {
    if (gpus.isEmpty()) {
      throw new TesseraException(
          "Executor %s has no usable GPU: %s.".formatted(id, String.join("; ", gpuProblems)));
    }
  }
}
