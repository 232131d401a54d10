package dev.tessera.dense;

import dev.tessera.dense.kernel.Covariances;
import dev.tessera.dense.kernel.FormulaTerm;
import dev.tessera.dense.kernel.KernelNode;
import dev.tessera.dense.kernel.KernelSpace;
import dev.tessera.dense.kernel.KernelTerm;
import dev.tessera.dense.kernel.KernelTerm.Shape;
import dev.tessera.error.BadInputException;
import dev.tessera.formula.Formula;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * A covariance function. Below, r is the distance of two points, with each axis divided by its
 * range. Immutable; a parameter that is out of range throws {@link BadInputException}.
 */
public final class Kernel implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Beyond this a Matern kernel is an RBF for all purposes. */
  static final double MAX_SMOOTHNESS = 1000;

  private final KernelNode node;
  private final boolean onSphere;

  Kernel(KernelNode node, boolean onSphere) {
    if (onSphere && node.isTurned()) {
      throw new BadInputException("A kernel on the sphere cannot be rotated.");
    }
    this.node = node;
    this.onSphere = onSphere;
  }

  /** The squared exponential: variance times exp(-r^2 / 2). */
  public static Kernel rbf(double range, double variance) {
    return of(
        new KernelTerm(
            Shape.RBF, 0, positive("variance", variance), List.of(positive("range", range))));
  }

  /** Matern's, of any smoothness nu, with the argument sqrt(2 nu) r. Nu = 0.5 gives exp(-r). */
  public static Kernel matern(double smoothness, double range, double variance) {
    if (positive("smoothness", smoothness) > MAX_SMOOTHNESS) {
      throw new BadInputException("A smoothness may be 1000 at most. Its limit is the RBF kernel.");
    }
    return of(
        KernelTerm.matern(smoothness, positive("variance", variance), positive("range", range)));
  }

  /** Variance times the dot product of two points. Its ranges are 1. */
  public static Kernel linear(double variance) {
    return of(new KernelTerm(Shape.LINEAR, 0, positive("variance", variance), List.of(1.0)));
  }

  /**
   * A formula with one output. With one input, that is r, and the ranges are 1. With two, they are
   * the points, as arrays. It must be symmetric and positive definite.
   */
  public static Kernel of(Formula formula) {
    return of(FormulaTerm.of(formula));
  }

  /**
   * Variance times exp(-2 s), where s sums sin(pi difference / period)^2 / range^2 over the axes.
   */
  public static Kernel periodic(double period, double range, double variance) {
    return of(
        new KernelTerm(
            Shape.PERIODIC,
            positive("period", period),
            positive("variance", variance),
            List.of(positive("range", range))));
  }

  /**
   * Variance times the entries of a symmetric matrix, such as a genomic relationship. If it and the
   * points both have ids, a point stands for the row of its id. Otherwise a point's first column is
   * its row's position, from 0.
   */
  public static Kernel precomputed(TiledMatrix matrix, double variance) {
    Matrix symmetric = Algebra.symmetric(matrix.matrix(), "A precomputed kernel");
    return of(new Precomputed(symmetric)).times(variance);
  }

  /** Reads what {@link #toJson} wrote. */
  public static Kernel fromJson(String text) {
    return KernelJson.parse(text);
  }

  /** With a range for each axis, in every term. An infinite one leaves its axis out. */
  public Kernel withRanges(double... ranges) {
    if (ranges.length == 0) throw new BadInputException("Give at least one range.");
    List<Double> checked =
        Arrays.stream(ranges)
            .map(range -> range == Double.POSITIVE_INFINITY ? range : positive("range", range))
            .boxed()
            .toList();
    return with(
        node.withLeaves(
            leaf -> {
              if (leaf instanceof KernelTerm term) return term.withRanges(checked);
              return leaf instanceof FormulaTerm term ? term.withRanges(checked) : leaf;
            }));
  }

  /**
   * With its first two axes turned anticlockwise, so that the first range lies along this angle.
   */
  public Kernel rotated(double degrees) {
    if (!Double.isFinite(degrees)) {
      throw new BadInputException("An angle must be finite, not " + degrees + ".");
    }
    if (isPrecomputed()) {
      throw new BadInputException(
          "A precomputed matrix has no axes. Rotate the other terms alone.");
    }
    return with(new KernelNode.Turned(degrees, node));
  }

  /**
   * For points whose first two columns are longitude and latitude, in degrees. They count as one
   * axis, with a range in kilometres. Its distance is the chord through the Earth, under which
   * every kernel stays positive definite.
   */
  public Kernel onSphere() {
    return new Kernel(node, true);
  }

  /** The sum of two kernels. */
  public Kernel plus(Kernel other) {
    return paired(false, other);
  }

  /** The product of two kernels. */
  public Kernel times(Kernel other) {
    return paired(true, other);
  }

  /** With its variance multiplied. */
  public Kernel times(double factor) {
    return with(node.times(positive("variance", factor)));
  }

  /**
   * As text that later releases read too.
   *
   * @throws BadInputException if it holds a precomputed matrix
   */
  public String toJson() {
    return KernelJson.text(this);
  }

  @Override
  public String toString() {
    return describe(node) + (onSphere ? " on the sphere" : "");
  }

  KernelNode node() {
    return node;
  }

  boolean isOnSphere() {
    return onSphere;
  }

  Kernel with(KernelNode other) {
    return new Kernel(other, onSphere);
  }

  /** Whether any of it is. */
  boolean isPrecomputed() {
    return node.leaves().anyMatch(Precomputed.class::isInstance);
  }

  /** Whether nothing but a test can show that it is symmetric. */
  boolean needsSymmetryTest() {
    return node.leaves().anyMatch(leaf -> leaf instanceof FormulaTerm term && term.takesPoints());
  }

  Covariances between(Matrix left, Matrix right) {
    Algebra.requireProduct(left, right.t());
    return over(Math.toIntExact(left.cols()));
  }

  /** For points of so many columns. */
  Covariances over(int columns) {
    if (onSphere && columns < 2) {
      throw new BadInputException("Points on the sphere need two columns: longitude and latitude.");
    }
    if (node.isTurned() && columns < 2) {
      throw new BadInputException("A rotated kernel needs points of at least two columns.");
    }
    int axes = onSphere ? columns - 1 : columns;
    for (KernelNode leaf : node.leaves().toList()) {
      int ranges = leaf.ranges().size();
      if (ranges > 1 && ranges != axes) {
        throw new BadInputException(
            "The kernel has %d ranges, and the points have %d axes%s."
                .formatted(ranges, axes, onSphere ? ", of which the sphere is one" : ""));
      }
    }
    return Covariances.of(node, columns, onSphere);
  }

  KernelSpace spaceOf(int columns) {
    return new KernelSpace(node, over(columns).columns(), onSphere);
  }

  private Kernel paired(boolean multiplies, Kernel other) {
    if (onSphere != other.onSphere) {
      throw new BadInputException(
          "One term is on the sphere and the other is not. Call onSphere on the %s."
              .formatted(multiplies ? "product" : "sum"));
    }
    return with(new KernelNode.Pair(multiplies, node, other.node));
  }

  private static Kernel of(KernelNode leaf) {
    return new Kernel(leaf, false);
  }

  private static String describe(KernelNode part) {
    if (part instanceof KernelNode.Pair pair) {
      return pair.multiplies()
          ? "(%s) * (%s)".formatted(describe(pair.left()), describe(pair.right()))
          : describe(pair.left()) + " + " + describe(pair.right());
    }
    if (part instanceof KernelNode.Scaled scaled) {
      return scaled.variance() + " * " + describe(scaled.leaf());
    }
    if (part instanceof KernelNode.Turned turned) {
      return "(%s) rotated by %s".formatted(describe(turned.inner()), turned.degrees());
    }
    if (part instanceof FormulaTerm term) {
      return term.formula() + (term.takesPoints() ? "" : " of range " + term.ranges());
    }
    return part instanceof KernelTerm term ? describe(term) : "precomputed";
  }

  private static String describe(KernelTerm term) {
    String name = term.isMatern() ? "matern" : term.shape().name().toLowerCase(Locale.ROOT);
    String form = (term.isMatern() ? "smoothness " : "period ") + term.form() + ", ";
    return "%s(%srange %s, variance %s)"
        .formatted(
            name,
            term.form() > 0 ? form : "",
            term.ranges().size() == 1 ? term.ranges().get(0) : term.ranges(),
            term.variance());
  }

  private static double positive(String what, double value) {
    if (!(value > 0 && Double.isFinite(value))) {
      throw new BadInputException(
          "A kernel's %s must be above zero and finite, not %s.".formatted(what, value));
    }
    return value;
  }
}
