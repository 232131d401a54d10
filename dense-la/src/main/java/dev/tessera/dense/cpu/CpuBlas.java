package dev.tessera.dense.cpu;

import dev.tessera.blas.Blas;
import dev.tessera.blas.Block;

/** BLAS on host memory, on the calling thread. */
public interface CpuBlas extends Blas {
  /**
   * Overwrites the lower triangle with its Cholesky factor.
   *
   * @return 0, or the pivot (from 1) at which it stopped; it may not stop at a NaN
   */
  int potrf(Block a);

  /** The library and the kernel that it chose. */
  String describe();
}
