package dev.tessera.dense.kernel;

import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A covariance function as an expression. A leaf is a term, a formula or a given matrix. */
public interface KernelNode extends Serializable {
  /** The sum or the product of two. */
  record Pair(boolean multiplies, KernelNode left, KernelNode right) implements KernelNode {
    @Override
    public Stream<KernelNode> leaves() {
      return Stream.concat(left.leaves(), right.leaves());
    }

    @Override
    public KernelNode withLeaves(UnaryOperator<KernelNode> change) {
      return new Pair(multiplies, left.withLeaves(change), right.withLeaves(change));
    }

    @Override
    public KernelNode times(double factor) {
      return new Pair(multiplies, left.times(factor), multiplies ? right : right.times(factor));
    }

    @Override
    public double largestVariance() {
      double first = left.largestVariance();
      return multiplies ? first * right.largestVariance() : first + right.largestVariance();
    }
  }

  /** Gives a variance to a leaf that has none. */
  record Scaled(double variance, KernelNode leaf) implements KernelNode {
    @Override
    public Stream<KernelNode> leaves() {
      return leaf.leaves();
    }

    @Override
    public KernelNode withLeaves(UnaryOperator<KernelNode> change) {
      return new Scaled(variance, change.apply(leaf));
    }

    @Override
    public KernelNode times(double factor) {
      return new Scaled(variance * factor, leaf);
    }
  }

  /** With its first two axes turned anticlockwise. */
  record Turned(double degrees, KernelNode inner) implements KernelNode {
    @Override
    public Stream<KernelNode> leaves() {
      return inner.leaves();
    }

    @Override
    public KernelNode withLeaves(UnaryOperator<KernelNode> change) {
      return new Turned(degrees, inner.withLeaves(change));
    }

    @Override
    public KernelNode times(double factor) {
      return new Turned(degrees, inner.times(factor));
    }

    @Override
    public double largestVariance() {
      return inner.largestVariance();
    }

    /** A point's coordinates along the turned axes. */
    public double[] of(double[] point) {
      double cos = Math.cos(Math.toRadians(degrees));
      double sin = Math.sin(Math.toRadians(degrees));
      double[] turned = point.clone();
      turned[0] = cos * point[0] + sin * point[1];
      turned[1] = cos * point[1] - sin * point[0];
      return turned;
    }
  }

  /** A leaf's: one for all axes, one for each, or none. */
  default List<Double> ranges() {
    return List.of();
  }

  /** Of any one point; infinite if that depends on the point, or is not known. */
  default double largestVariance() {
    return Double.POSITIVE_INFINITY;
  }

  /** Whether any of it is. */
  default boolean isTurned() {
    return this instanceof Turned
        || (this instanceof Pair pair && (pair.left.isTurned() || pair.right.isTurned()));
  }

  default Stream<KernelNode> leaves() {
    return Stream.of(this);
  }

  default KernelNode withLeaves(UnaryOperator<KernelNode> change) {
    return change.apply(this);
  }

  default KernelNode times(double factor) {
    return new Scaled(factor, this);
  }
}
