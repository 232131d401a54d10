package dev.tessera.dense.kernel;

import java.util.List;

/**
 * One term of a covariance function.
 *
 * @param form Matern's smoothness nu, or the period; unused by other shapes
 * @param ranges one for all axes, or one for each
 */
public record KernelTerm(Shape shape, double form, double variance, List<Double> ranges)
    implements KernelNode {
  /** Functions of the scaled distance x, but for the first. The CUDA source gets these by name. */
  public enum Shape {
    LINEAR,
    RBF,
    MATERN_1_2,
    MATERN_3_2,
    MATERN_5_2,
    MATERN,
    /** An RBF on a circle for each axis. */
    PERIODIC
  }

  /** Three smoothnesses have closed forms. */
  public static KernelTerm matern(double smoothness, double variance, double range) {
    Shape shape = Shape.MATERN;
    if (smoothness == 0.5) shape = Shape.MATERN_1_2;
    if (smoothness == 1.5) shape = Shape.MATERN_3_2;
    if (smoothness == 2.5) shape = Shape.MATERN_5_2;
    return new KernelTerm(shape, smoothness, variance, List.of(range));
  }

  public boolean isMatern() {
    return form > 0 && shape != Shape.PERIODIC;
  }

  public KernelTerm withRanges(List<Double> perAxis) {
    return new KernelTerm(shape, form, variance, perAxis);
  }

  @Override
  public KernelTerm times(double factor) {
    return new KernelTerm(shape, form, variance * factor, ranges);
  }

  @Override
  public double largestVariance() {
    return shape == Shape.LINEAR ? Double.POSITIVE_INFINITY : variance;
  }

  /** What a difference along an axis is multiplied by. */
  double scale(int axis) {
    double factor =
        switch (shape) {
          case LINEAR, RBF -> 1;
          case PERIODIC -> 2;
          default -> Math.sqrt(2 * form);
        };
    return factor / ranges.get(ranges.size() == 1 ? 0 : axis);
  }
}
