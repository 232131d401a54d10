package dev.tessera.dense;

import dev.tessera.dense.kernel.FormulaTerm;
import dev.tessera.dense.kernel.KernelNode;
import dev.tessera.dense.kernel.KernelTerm;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** Names a kernel's parameters, and makes the kernel anew with other values for them. */
final class KernelParameters {
  enum Kind {
    VARIANCE,
    RANGE,
    SMOOTHNESS,
    PERIOD,
    ANGLE,
    NOISE;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  enum Role {
    /** Multiplying all of these multiplies the kernel. */
    SCALES,
    /** Another parameter has the same effect. */
    REDUNDANT,
    /** A range that is no length. */
    PURE_NUMBER,
    OTHER
  }

  /**
   * One parameter.
   *
   * @param name its kind; then its term's number, from 1, if there are several; then its axis, from
   *     0, if each has one: {@code range2[0]}
   * @param axis negative if it is not of one
   */
  record Parameter(String name, Kind kind, int axis, Role role, double value) {
    boolean isCalled(String key) {
      return key.equals(name) || key.equals(kind.label()) || name.startsWith(key + "[");
    }
  }

  private final ToDoubleFunction<Parameter> change;
  private final boolean numbered;
  private int leaves;

  private KernelParameters(Kernel kernel, ToDoubleFunction<Parameter> change) {
    this.change = change;
    numbered = kernel.node().leaves().count() > 1;
  }

  static List<Parameter> of(Kernel kernel) {
    List<Parameter> all = new ArrayList<>();
    changed(
        kernel,
        each -> {
          all.add(each);
          return each.value();
        });
    return all;
  }

  /** The parameters are met in the order of {@link #of}. */
  static Kernel changed(Kernel kernel, ToDoubleFunction<Parameter> change) {
    KernelParameters walk = new KernelParameters(kernel, change);
    return kernel.with(walk.visit(kernel.node(), Role.SCALES, Role.SCALES));
  }

  /** The roles are those of the node's first variance, and of the others of its sum. */
  private KernelNode visit(KernelNode node, Role first, Role others) {
    if (node instanceof KernelNode.Pair pair) {
      KernelNode left = visit(pair.left(), first, others);
      return new KernelNode.Pair(
          pair.multiplies(),
          left,
          pair.multiplies()
              ? visit(pair.right(), Role.REDUNDANT, Role.OTHER)
              : visit(pair.right(), others, others));
    }
    if (node instanceof KernelNode.Turned turned) {
      double degrees = ask(Kind.ANGLE, -1, Role.OTHER, turned.degrees());
      return new KernelNode.Turned(degrees, visit(turned.inner(), first, others));
    }
    if (node instanceof KernelNode.Scaled scaled) {
      double variance = ask(Kind.VARIANCE, -1, first, scaled.variance());
      return new KernelNode.Scaled(variance, visit(scaled.leaf(), first, others));
    }
    KernelNode leaf = node;
    if (node instanceof KernelTerm term) leaf = visit(term, first);
    if (node instanceof FormulaTerm term && !term.takesPoints()) {
      leaf = term.withRanges(ranges(term, Role.OTHER));
    }
    leaves++;
    return leaf;
  }

  private KernelTerm visit(KernelTerm term, Role role) {
    double variance = ask(Kind.VARIANCE, -1, role, term.variance());
    List<Double> ranges =
        ranges(
            term,
            switch (term.shape()) {
              case LINEAR -> Role.REDUNDANT;
              case PERIODIC -> Role.PURE_NUMBER;
              default -> Role.OTHER;
            });
    if (term.isMatern()) {
      double smoothness = ask(Kind.SMOOTHNESS, -1, Role.OTHER, term.form());
      return KernelTerm.matern(smoothness, variance, 1).withRanges(ranges);
    }
    double period = term.form() > 0 ? ask(Kind.PERIOD, -1, Role.OTHER, term.form()) : 0;
    return new KernelTerm(term.shape(), period, variance, ranges);
  }

  /** An infinite range says that its axis does not count, and is no parameter. */
  private List<Double> ranges(KernelNode leaf, Role role) {
    List<Double> ranges = new ArrayList<>();
    for (double range : leaf.ranges()) {
      int axis = leaf.ranges().size() == 1 ? -1 : ranges.size();
      ranges.add(Double.isFinite(range) ? ask(Kind.RANGE, axis, role, range) : range);
    }
    return List.copyOf(ranges);
  }

  private double ask(Kind kind, int axis, Role role, double value) {
    String name =
        kind.label()
            + (numbered ? String.valueOf(leaves + 1) : "")
            + (axis < 0 ? "" : "[" + axis + "]");
    return change.applyAsDouble(new Parameter(name, kind, axis, role, value));
  }
}
