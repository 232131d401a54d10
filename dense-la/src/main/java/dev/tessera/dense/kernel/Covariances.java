package dev.tessera.dense.kernel;

import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;

/**
 * A covariance function, as tasks on blocks of points. A block holds FP64 coordinates, an axis to a
 * column.
 */
public sealed interface Covariances extends Serializable permits Covariance, CompoundCovariance {
  /** Submits the tasks of one program. */
  interface Tasks {
    /** The covariances of two blocks. */
    void between(Tile left, Tile right, Tile target);

    /** Replaces what the data explains of each point's variance by what is left of it. */
    void remainingVariance(Tile points, Handle explained);
  }

  /** Some points' covariances with another, on a core. */
  @FunctionalInterface
  interface Line {
    /** The answer holds until the next call. */
    double[] covariancesWith(double[] point);
  }

  static Covariances of(KernelNode node, int columns, boolean onSphere) {
    if (!isPlainSum(node)) return new CompoundCovariance(node, columns, onSphere);
    return new Covariance(
        leavesOf(node, KernelTerm.class), leavesOf(node, FormulaTerm.class), columns, onSphere);
  }

  /** How many the user's points have. */
  int columns();

  /** Whether the first two columns are longitude and latitude, which become three axes. */
  boolean onSphere();

  default int axes() {
    return onSphere() ? columns() + 1 : columns();
  }

  Tasks in(TaskGraph graph);

  /** Whether it has no formula, so that a task can compute single {@link #lines}. */
  boolean hasLines();

  /** Gives the line over some points, whose coordinates are an array for each axis. */
  Function<double[][], Line> lines();

  private static boolean isPlainSum(KernelNode node) {
    return node instanceof KernelNode.Pair pair
        ? !pair.multiplies() && isPlainSum(pair.left()) && isPlainSum(pair.right())
        : node instanceof KernelTerm || node instanceof FormulaTerm;
  }

  private static <T> List<T> leavesOf(KernelNode node, Class<T> kind) {
    return node.leaves().filter(kind::isInstance).map(kind::cast).toList();
  }
}
