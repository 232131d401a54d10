package dev.tessera.dense.algorithm;

import static dev.tessera.blas.Blas.Side.RIGHT;
import static dev.tessera.dense.kernel.Update.ADD;

import dev.tessera.dense.kernel.BlasKernels;
import dev.tessera.graph.TaskGraph;

/** The right-looking tiled Cholesky factorization. */
public final class Factorization {
  private Factorization() {}

  /** Overwrites the lower triangle of A with the L of A = L L'. */
  public static void cholesky(TaskGraph graph, BlasKernels kernels, Tiles a) {
    int count = a.tileRows();
    for (int k = 0; k < count; k++) {
      // L(k,k) = chol(A(k,k))
      graph.submit(kernels.potrf(a.tile(k, k)));
      // L(i,k) = A(i,k) inverse(L(k,k)')
      for (int i = k + 1; i < count; i++) {
        graph.submit(kernels.trsm(RIGHT, a.tile(k, k).t(), a.tile(i, k)));
      }
      // A(i,j) -= L(i,k) L(j,k)'
      for (int i = k + 1; i < count; i++) {
        graph.submit(kernels.syrk(-1, a.tile(i, k), a.tile(i, i), ADD));
        for (int j = k + 1; j < i; j++) {
          graph.submit(kernels.gemm(-1, a.tile(i, k), a.tile(j, k).t(), a.tile(i, j), ADD));
        }
      }
      for (int i = k; i < count; i++) a.dropCopies(i, k);
    }
  }
}
