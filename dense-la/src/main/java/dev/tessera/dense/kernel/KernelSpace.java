package dev.tessera.dense.kernel;

import dev.tessera.dense.kernel.KernelNode.Pair;
import dev.tessera.dense.kernel.KernelNode.Scaled;
import dev.tessera.dense.kernel.KernelNode.Turned;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Where points lie as a kernel sees them. Each leaf has coordinates of its own, in which a unit is
 * about its range.
 */
public record KernelSpace(KernelNode node, int columns, boolean onSphere) {
  /** For each point, its coordinates for all leaves, one leaf after another. */
  public double[][] placesOf(double[][] points) {
    int axes = IntStream.of(axesByLeaf()).sum();
    double[][] places = new double[points.length][axes];
    for (int row = 0; row < points.length; row++) {
      put(node, inSpace(row, points[row]), DoubleBuffer.wrap(places[row]));
    }
    return places;
  }

  public int[] axesByLeaf() {
    int axes = onSphere ? columns + 1 : columns;
    return node.leaves().mapToInt(leaf -> periodOf(leaf) > 0 ? 2 * axes : axes).toArray();
  }

  private double[] inSpace(int row, double[] point) {
    if (!onSphere) return point;
    double[] place = Arrays.copyOf(Covariance.inSpace(row, point[0], point[1]), columns + 1);
    System.arraycopy(point, 2, place, 3, columns - 2);
    return place;
  }

  private void put(KernelNode part, double[] point, DoubleBuffer place) {
    if (part instanceof Pair pair) {
      put(pair.left(), point, place);
      put(pair.right(), point, place);
    } else if (part instanceof Scaled scaled) {
      put(scaled.leaf(), point, place);
    } else if (part instanceof Turned turned) {
      put(turned.inner(), turned.of(point), place);
    } else {
      putForLeaf(part, point, place);
    }
  }

  private void putForLeaf(KernelNode leaf, double[] point, DoubleBuffer place) {
    double period = periodOf(leaf);
    for (int axis = 0; axis < point.length; axis++) {
      int range = Covariance.rangeOf(axis, onSphere);
      double scale =
          leaf instanceof KernelTerm term ? term.scale(range) : ((FormulaTerm) leaf).scale(range);
      if (period > 0) {
        double angle = 2 * Math.PI * point[axis] / period;
        place.put(Math.cos(angle) * scale / 2).put(Math.sin(angle) * scale / 2);
      } else {
        place.put(point[axis] * scale);
      }
    }
  }

  private static double periodOf(KernelNode leaf) {
    return leaf instanceof KernelTerm term && term.shape() == KernelTerm.Shape.PERIODIC
        ? term.form()
        : 0;
  }
}
