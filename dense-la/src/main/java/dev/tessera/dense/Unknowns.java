package dev.tessera.dense;

import dev.tessera.dense.KernelParameters.Kind;
import dev.tessera.dense.KernelParameters.Parameter;
import dev.tessera.dense.KernelParameters.Role;
import dev.tessera.error.BadInputException;
import dev.tessera.text.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import org.apache.commons.math3.linear.ArrayRealVector;

/**
 * The parameters that a search may change, as coordinates in which a step of 1 is large but not
 * absurd. Where the likelihood's scale has a closed form, the first variance is not among them.
 */
final class Unknowns {
  /** A period is known far more sharply than a range. */
  private static final double STEPS_OF_PERIOD = 30;

  /**
   * What the data say of sizes.
   *
   * @param spans of the points, along each axis
   * @param values their mean square about the ordinary fit
   * @param prior the mean of the given kernel's variances
   * @param leastNoise as a share of the kernel's variance
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Sizes(double[] spans, double values, double prior, double leastNoise) {
    double spanOf(int axis) {
      return axis < 0 ? new ArrayRealVector(spans).getNorm() : spans[axis];
    }
  }

  private record Unknown(
      int index, Parameter parameter, double lower, double upper, boolean hasOwnBounds) {}

  final boolean profilesScale;
  private final int profiled;
  private final Kernel kernel;
  private final Nugget noise;
  private final Sizes sizes;
  private final List<Parameter> all = new ArrayList<>();
  private final List<Unknown> free = new ArrayList<>();

  Unknowns(Kernel kernel, ProcessOptions options, Sizes sizes) {
    this.kernel = kernel;
    this.sizes = sizes;
    noise = Nugget.of(options);
    all.addAll(KernelParameters.of(kernel));
    if (noise.column() == null) {
      all.add(new Parameter("noise", Kind.NOISE, -1, Role.SCALES, noise.variance()));
    }
    for (String key : options.freedoms.keySet()) {
      if (all.stream().noneMatch(each -> each.isCalled(key))) {
        throw new BadInputException(
            "There is no parameter %s. There are %s."
                .formatted(TextTable.quote(key), all.stream().map(Parameter::name).toList()));
      }
    }
    profilesScale =
        noise.column() == null
            && all.stream()
                .filter(each -> each.role() == Role.SCALES)
                .allMatch(
                    each ->
                        isFree(each, options)
                            ? boundsOf(each, options).isEmpty()
                            : each.value() == 0);
    profiled = profilesScale ? all.stream().map(Parameter::role).toList().indexOf(Role.SCALES) : -1;
    for (int index = 0; index < all.size(); index++) {
      if (index != profiled && isFree(all.get(index), options)) free.add(bounded(index, options));
    }
  }

  double[] lower() {
    return free.stream().mapToDouble(Unknown::lower).toArray();
  }

  double[] upper() {
    return free.stream().mapToDouble(Unknown::upper).toArray();
  }

  boolean hasOwnBounds(int coordinate) {
    return free.get(coordinate).hasOwnBounds;
  }

  /**
   * What a coordinate's bound stops. A share of the first variance is greatest where that is least.
   */
  String nameAtBound(int coordinate, double[] point) {
    Unknown unknown = free.get(coordinate);
    boolean isShare = profiled >= 0 && unknown.parameter.role() == Role.SCALES;
    return (isShare && point[coordinate] >= unknown.upper ? all.get(profiled) : unknown.parameter)
        .name();
  }

  /** The parameters as they were given, with a tenth of the variance for noise that was not. */
  double[] given() {
    return start(
        each -> each.kind() == Kind.NOISE && each.value() == 0 ? sizes.prior / 10 : each.value());
  }

  /**
   * With the data's own variance, and a share of noise. The ranges keep their proportions between
   * terms, and the longest is a share of the points' span.
   */
  double[] guess(double ofSpan, double ofNoise) {
    double variance = profilesScale ? sizes.prior : sizes.values;
    return start(
        each -> {
          if (each.kind() == Kind.NOISE) return ofNoise * variance;
          if (each.role() == Role.SCALES) return each.value() * variance / sizes.prior;
          if (!isLength(each)) return each.value();
          double longest =
              all.stream()
                  .filter(other -> isLength(other) && other.axis() == each.axis())
                  .mapToDouble(Parameter::value)
                  .max()
                  .orElseThrow();
          return ofSpan * sizes.spanOf(each.axis()) * each.value() / longest;
        });
  }

  Kernel kernelAt(double[] point, double scale) {
    PrimitiveIterator.OfDouble values = DoubleStream.of(valuesAt(point, scale)).iterator();
    return KernelParameters.changed(kernel, each -> values.nextDouble());
  }

  Nugget noiseAt(double[] point, double scale) {
    return noise.column() == null
        ? new Nugget(valuesAt(point, scale)[all.size() - 1], null)
        : noise;
  }

  private double[] valuesAt(double[] point, double scale) {
    double[] values = all.stream().mapToDouble(Parameter::value).toArray();
    for (int at = 0; at < point.length; at++) {
      values[free.get(at).index] = valueOf(free.get(at).parameter.kind(), point[at]);
    }
    for (int index = 0; index < values.length; index++) {
      if (all.get(index).role() == Role.SCALES) values[index] *= scale;
    }
    return values;
  }

  private double[] start(ToDoubleFunction<Parameter> value) {
    return free.stream()
        .mapToDouble(
            each -> {
              double wanted =
                  coordinateOf(each.parameter.kind(), value.applyAsDouble(each.parameter));
              return Math.max(each.lower, Math.min(wanted, each.upper));
            })
        .toArray();
  }

  private boolean isFree(Parameter parameter, ProcessOptions options) {
    boolean isFree =
        switch (parameter.kind()) {
          case VARIANCE, NOISE, RANGE -> parameter.role() != Role.REDUNDANT;
          default -> false;
        };
    for (Map.Entry<String, Boolean> said : options.freedoms.entrySet()) {
      // A name for many frees none that would only repeat another.
      boolean meant = parameter.role() != Role.REDUNDANT || said.getKey().equals(parameter.name());
      if (meant && parameter.isCalled(said.getKey())) isFree = said.getValue();
    }
    return isFree && !(isLength(parameter) && sizes.spanOf(parameter.axis()) == 0);
  }

  private static List<Double> boundsOf(Parameter parameter, ProcessOptions options) {
    return options.bounds.entrySet().stream()
        .filter(entry -> parameter.isCalled(entry.getKey()))
        .map(Map.Entry::getValue)
        .reduce(List.of(), (earlier, later) -> later);
  }

  /** A bound of zero or infinity stands for the usual one. */
  private Unknown bounded(int index, ProcessOptions options) {
    Parameter parameter = all.get(index);
    Kind kind = parameter.kind();
    double[] usual = usualBounds(parameter);
    List<Double> given = boundsOf(parameter, options);
    double lower = coordinateOf(kind, given.isEmpty() ? Double.NaN : given.get(0));
    double upper = coordinateOf(kind, given.isEmpty() ? Double.NaN : given.get(1));
    if (!given.isEmpty()
        && kind != Kind.ANGLE
        && (given.get(0) < 0 || (kind == Kind.SMOOTHNESS && given.get(0) >= usual[1]))) {
      throw new BadInputException(
          "The %s cannot lie within %s.".formatted(parameter.name(), given));
    }
    if (!Double.isFinite(upper)) upper = coordinateOf(kind, usual[1]);
    if (!Double.isFinite(lower)) lower = Math.min(coordinateOf(kind, usual[0]), upper - 1);
    if (kind == Kind.SMOOTHNESS) upper = Math.min(upper, Math.log(Kernel.MAX_SMOOTHNESS));
    return new Unknown(
        index, parameter, lower, upper > lower ? upper : lower + 1, !given.isEmpty());
  }

  private double[] usualBounds(Parameter parameter) {
    double value = parameter.value();
    double variance = profilesScale ? sizes.prior : sizes.values;
    double natural = parameter.role() == Role.SCALES ? value * variance / sizes.prior : value;
    double length = isLength(parameter) ? sizes.spanOf(parameter.axis()) : 1;
    return switch (parameter.kind()) {
      case VARIANCE -> new double[] {natural * 1e-10, natural * 1e10};
      case NOISE -> new double[] {variance * sizes.leastNoise, variance * 1e8};
      case RANGE -> new double[] {Math.min(length * 1e-6, value), Math.max(length * 1e4, value)};
      case SMOOTHNESS -> new double[] {Math.min(0.05, value), Math.max(50, value)};
      case PERIOD -> new double[] {value / 10, value * 10};
      case ANGLE -> new double[] {value - 360, value + 360};
    };
  }

  private static boolean isLength(Parameter parameter) {
    return parameter.kind() == Kind.RANGE && parameter.role() == Role.OTHER;
  }

  private static double coordinateOf(Kind kind, double value) {
    if (kind == Kind.ANGLE) return Math.toRadians(value);
    return Math.log(value) * (kind == Kind.PERIOD ? STEPS_OF_PERIOD : 1);
  }

  private static double valueOf(Kind kind, double coordinate) {
    if (kind == Kind.ANGLE) return Math.toDegrees(coordinate);
    return Math.exp(coordinate / (kind == Kind.PERIOD ? STEPS_OF_PERIOD : 1));
  }
}
