package dev.tessera.dense.cpu;

import dev.tessera.blas.Blas;
import dev.tessera.blas.Block;
import dev.tessera.blas.Flag;
import dev.tessera.graph.ElementType;

/** BLAS and LAPACK on host memory, on the calling thread. */
public interface CpuBlas extends Blas {
  /** Enough for the blocked forms of LAPACK's routines. */
  int WORK_PER_COLUMN = 64;

  /**
   * As {@link #call}, for LAPACK, whose status it returns. Pivots and workspace are heap arrays.
   */
  int lapack(String routine, ElementType type, Object... arguments);

  /**
   * Overwrites the lower triangle with its Cholesky factor.
   *
   * @return 0, or the pivot (from 1) at which it stopped; it may not stop at a NaN
   */
  default int potrf(Block a) {
    return lapack("potrf", a.type(), Flag.LOWER, a.rows(), new Output(a, true));
  }

  /**
   * Overwrites a symmetric matrix of this order with its eigenvectors, a column each.
   *
   * @param values gets the eigenvalues, rising
   * @return LAPACK's status, which is 0 on success
   */
  int syev(int order, double[] matrix, double[] values);

  /**
   * Overwrites a block with its LU factors, by partial pivoting, which goes on past a zero pivot.
   *
   * @return for each step, the row (from 1) that was swapped in
   */
  default int[] getrf(Block a) {
    int[] pivots = new int[Math.min(a.rows(), a.cols())];
    lapack("getrf", a.type(), a.rows(), a.cols(), new Output(a, true), pivots);
    return pivots;
  }

  /**
   * A = (I - u u') A, where A may be transposed. The vectors are rows, and the second is scratch.
   */
  default void reflect(Block a, Block u, Block work) {
    Block stored = a.stored();
    int rows = stored.rows();
    int cols = stored.cols();
    call("gemv", a.type(), a.t().op(), rows, cols, 1.0, stored, u, 0.0, new Output(work, false));
    Block down = a.transposed() ? work : u;
    call(
        "ger",
        a.type(),
        rows,
        cols,
        -1.0,
        down,
        a.transposed() ? u : work,
        new Output(stored, true));
  }

  /** Overwrites a block that is not wide with R and V, and sets the upper T, of Q = I - V T V'. */
  default void geqrt(Block a, Block t) {
    lapack("geqrt3", a.type(), a.rows(), a.cols(), new Output(a, true), new Output(t, false));
  }

  /** Overwrites a tall FP64 block with R and its reflectors, and returns their scales. */
  default double[] geqrf(Block a) {
    double[] scales = new double[a.cols()];
    double[] work = new double[WORK_PER_COLUMN * a.cols()];
    lapack("geqrf", a.type(), a.rows(), a.cols(), new Output(a, true), scales, work, work.length);
    return scales;
  }

  /** C = Q' C, for the Q of what {@link #geqrf} left. */
  default void ormqr(Block reflectors, double[] scales, Block c) {
    double[] work = new double[WORK_PER_COLUMN * (c.cols() + 2 * WORK_PER_COLUMN)];
    Object[] arguments = {
      Flag.LEFT,
      Flag.TRANSPOSED,
      c.rows(),
      c.cols(),
      reflectors.cols(),
      reflectors,
      scales,
      new Output(c, true),
      work,
      work.length
    };
    lapack("ormqr", c.type(), arguments);
  }

  /** Overwrites what {@link #geqrf} left with as many columns of Q. */
  default void orgqr(Block a, double[] scales) {
    int n = a.cols();
    double[] work = new double[WORK_PER_COLUMN * n];
    lapack("orgqr", a.type(), a.rows(), n, n, new Output(a, true), scales, work, work.length);
  }

  /**
   * The singular values, falling, and the right vectors, a row each, of a tall FP64 block, which it
   * spoils.
   *
   * @return LAPACK's status, which is 0 on success
   */
  default int gesvd(Block a, double[] values, Block right) {
    double[] work = new double[(a.cols() + 4 * WORK_PER_COLUMN) * a.cols() + a.rows()];
    Object[] arguments = {
      Flag.PLAIN,
      Flag.ALL,
      a.rows(),
      a.cols(),
      new Output(a, true),
      values,
      new double[1],
      1,
      new Output(right, false),
      work,
      work.length
    };
    return lapack("gesvd", a.type(), arguments);
  }

  /**
   * Overwrites a symmetric tridiagonal matrix's diagonal with its eigenvalues, rising.
   *
   * @param vectors gets a column for each
   * @return LAPACK's status, which is 0 on success
   */
  int stedc(double[] diagonal, double[] beside, double[] vectors);

  /** Runs calls of this BLAS, with subnormal numbers taken as zero where they would be slow. */
  default void atFullSpeed(Runnable calls) {
    calls.run();
  }

  /** The library and the kernel that it chose. */
  String describe();
}
