package dev.tessera.nbody.tree;

/**
 * A window of bodies and one of cells in a worker's own arrays, and the inner loops over them.
 * Positions are taken from a point near the targets, so that FP32 mostly suffices.
 */
public interface PullLoops {
  /** The most that a window holds, which fits the first-level cache. */
  int CAPACITY = 512;

  /** A multiple of every vector's lanes. Windows are padded to it. */
  int LANES = 16;

  /** Between two fields of a window, which are those of a source or of a cell. */
  int STRIDE = CAPACITY + LANES;

  /** A source's four, six second moments, and the sizes of the third and fourth orders. */
  int CELL_FIELDS = 12;

  /** Each target's sums: its acceleration, m / r, its squared error and, in FP32, m / r^3. */
  int SUMS = 6;

  void set(int at, double value);

  /** Adds the pull of the window's bodies to a target's sums. */
  void pullOfBodies(int count, double[] target, double[] sums, int at);

  /**
   * The same for cells, to the quadrupole of Plummer's kernel. A target is x, y, z, softening^2.
   */
  void pullOfCells(int count, double[] target, double[] sums, int at);
}
