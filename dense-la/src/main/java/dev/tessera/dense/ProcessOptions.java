package dev.tessera.dense;

import dev.tessera.error.BadInputException;
import dev.tessera.text.TextTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link GaussianProcess} has beside its kernel, and how its parameters are searched for.
 * Immutable.
 *
 * <pre>{@code
 * ProcessOptions.defaults().mean("linear").tolerance(1e-7).free("smoothness").bounds("range", 0.1, 5)
 * }</pre>
 *
 * <p>A parameter is {@code variance}, {@code range}, {@code smoothness}, {@code period}, {@code
 * angle} or {@code noise}. That names all of its kind; {@code range2} is the second term's alone,
 * and {@code range2[0]} that term's along the first axis.
 */
public final class ProcessOptions {
  private static final List<String> MEANS = List.of("zero", "constant", "linear");

  @Nullable Double noise;
  @Nullable Matrix noiseOfEach;
  String mean = "zero";
  @Nullable Matrix covariates;
  @Nullable Double tolerance;
  boolean restricted;
  @Nullable Boolean exact;
  int mostEvaluations = 2000;

  /** Whether a name is free. A later entry overrules an earlier one. */
  final Map<String, Boolean> freedoms = new LinkedHashMap<>();

  final Map<String, List<Double>> bounds = new LinkedHashMap<>();

  private ProcessOptions() {}

  /** No noise and a mean of zero, on dense tiles. A search fits variances, ranges and the noise. */
  public static ProcessOptions defaults() {
    return new ProcessOptions();
  }

  /** The variance of each value's error, or nugget. A search starts from it. */
  public ProcessOptions noise(double variance) {
    return with(
        copy -> {
          copy.noise = variance;
          copy.noiseOfEach = null;
        });
  }

  /** A column of each value's own, which a search leaves as it is. */
  public ProcessOptions noise(TiledMatrix variances) {
    return with(copy -> copy.noiseOfEach = variances.matrix());
  }

  /** {@code zero}, {@code constant}, or {@code linear}: a constant and a slope along each axis. */
  public ProcessOptions mean(String kind) {
    if (!MEANS.contains(kind)) {
      throw new BadInputException(
          "The mean must be one of %s, not %s.".formatted(MEANS, TextTable.quote(kind)));
    }
    return with(copy -> copy.mean = kind);
  }

  /** Further terms of the mean, a column each. Sites then have them as their last columns. */
  public ProcessOptions covariates(TiledMatrix columns) {
    return with(copy -> copy.covariates = columns.matrix());
  }

  /**
   * Compresses the factor.
   *
   * @param error each tile's, in Frobenius's norm, over the smallest entry of the matrix's diagonal
   */
  public ProcessOptions tolerance(double error) {
    if (!(error > 0 && error < 1)) {
      throw new BadInputException(
          "A tolerance lies between 0 and 1, as 1e-7 does, and is not %s. For dense tiles, give none."
              .formatted(error));
    }
    return with(copy -> copy.tolerance = error);
  }

  /** Searches on the restricted likelihood, which allows for the mean's coefficients. */
  public ProcessOptions reml() {
    return with(copy -> copy.restricted = true);
  }

  /**
   * Whether a search ends on the full likelihood, or on Vecchia's. By default it does up to 10,000
   * points.
   */
  public ProcessOptions exact(boolean wanted) {
    return with(copy -> copy.exact = wanted);
  }

  /** Keeps a parameter as it was given. */
  public ProcessOptions fix(String parameter) {
    return withFreedom(parameter, false);
  }

  /** Fits a parameter that would stay: a smoothness, a period or an angle. */
  public ProcessOptions free(String parameter) {
    return withFreedom(parameter, true);
  }

  /** Fits a parameter within bounds. */
  public ProcessOptions bounds(String parameter, double lower, double upper) {
    if (!(lower < upper)) {
      throw new BadInputException(
          "The bounds of %s must rise, and are %s and %s. To keep it as given, fix it."
              .formatted(TextTable.quote(parameter), lower, upper));
    }
    return free(parameter).with(copy -> copy.bounds.put(parameter, List.of(lower, upper)));
  }

  /** Of each likelihood that a search uses; 2,000 by default. */
  public ProcessOptions maxEvaluations(int count) {
    if (count < 1) throw new BadInputException("A search needs an evaluation, not " + count + ".");
    return with(copy -> copy.mostEvaluations = count);
  }

  private ProcessOptions withFreedom(String parameter, boolean free) {
    return with(
        copy -> {
          copy.freedoms.remove(parameter);
          copy.freedoms.put(parameter, free);
        });
  }

  private ProcessOptions with(Consumer<ProcessOptions> change) {
    ProcessOptions copy = new ProcessOptions();
    copy.noise = noise;
    copy.noiseOfEach = noiseOfEach;
    copy.mean = mean;
    copy.covariates = covariates;
    copy.tolerance = tolerance;
    copy.restricted = restricted;
    copy.exact = exact;
    copy.mostEvaluations = mostEvaluations;
    copy.freedoms.putAll(freedoms);
    copy.bounds.putAll(bounds);
    change.accept(copy);
    return copy;
  }
}
