package dev.tessera.blas;

/** Level-3 BLAS on one device. An output block is never a transposed view. */
public interface Blas {
  /** Which side of the unknown a triangle stands on. */
  enum Side {
    LEFT,
    RIGHT
  }

  /** C = alpha A B + beta C. With beta 0, C is not read. */
  void gemm(double alpha, Block a, Block b, double beta, Block c);

  /** The lower triangle of C = alpha A A' + beta C. */
  void syrk(double alpha, Block a, double beta, Block c);

  /**
   * Overwrites B with the X of T X = B or X T = B, where T is a lower triangle or its transpose.
   */
  void trsm(Side side, Block triangle, Block b);
}
