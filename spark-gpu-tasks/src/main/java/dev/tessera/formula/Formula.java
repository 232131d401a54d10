package dev.tessera.formula;

import dev.tessera.error.BadInputException;
import dev.tessera.formula.syntax.Translation;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.annotation.DeveloperApi;
import org.jspecify.annotations.Nullable;

/**
 * A few statements, in the part of C that is also Java, which run for each row of a table or entry
 * of a matrix, on cores and on GPUs. Immutable. The manual's page on formulas has the language.
 *
 * <pre>{@code
 * Formula grown = Formula.of(List.of("x"), List.of("y"), Map.of("rate", 0.05), "y = x * exp(rate);");
 * table.apply(grown.with("rate", 0.03));
 * }</pre>
 */
public final class Formula implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String SEED = "seed";
  private static final double LARGEST_SEED = 0x1p53;

  private final List<String> inputs;
  private final List<String> outputs;

  /** Sorted, which gives each its place in the code, and checkpoints the same bytes. */
  private final Map<String, Double> parameters;

  private final String body;
  private transient volatile @Nullable Translation translation;

  private Formula(
      List<String> inputs, List<String> outputs, Map<String, Double> parameters, String body) {
    this.inputs = inputs;
    this.outputs = outputs;
    this.parameters = parameters;
    this.body = body;
  }

  /**
   * Checks the body now.
   *
   * @param inputs doubles, or arrays of them where the body indexes them
   * @param outputs doubles; {@code "name[3]"} is an array of three
   * @param parameters with their values until {@link #with} changes them
   * @throws BadInputException with the line and column of a mistake
   */
  public static Formula of(
      List<String> inputs,
      List<String> outputs,
      Map<String, ? extends Number> parameters,
      String body) {
    Map<String, Double> values = new TreeMap<>();
    parameters.forEach((name, value) -> values.put(name, checked(name, value.doubleValue())));
    Formula formula = new Formula(List.copyOf(inputs), List.copyOf(outputs), values, body);
    if (!formula.translation().draws() || values.containsKey(SEED)) return formula;
    if (inputs.contains(SEED) || outputs.contains(SEED)) {
      throw new BadInputException(
          "In a formula that draws, 'seed' is the parameter of the draws. Give the column another name.");
    }
    values.put(SEED, 0.0);
    return of(inputs, outputs, values, body);
  }

  /**
   * With another value for a parameter, or for {@code seed} if the formula draws random numbers.
   * Nothing is compiled again.
   */
  public Formula with(String parameter, double value) {
    if (!parameters.containsKey(parameter)) {
      throw new BadInputException(
          "The formula has no parameter '%s'. It has %s."
              .formatted(parameter, parameters.isEmpty() ? "none" : parameters.keySet()));
    }
    Formula changed = new Formula(inputs, outputs, new TreeMap<>(parameters), body);
    changed.parameters.put(parameter, checked(parameter, value));
    changed.translation = translation;
    return changed;
  }

  /**
   * Checked once in each process.
   *
   * @hidden since Javadoc 17 fails on a link to a record that it does not document
   */
  @DeveloperApi
  @SuppressWarnings("InvalidBlockTag")
  public Translation translation() {
    Translation known = translation;
    if (known == null) {
      known = Translation.of(inputs, outputs, List.copyOf(parameters.keySet()), body);
      translation = known;
    }
    return known;
  }

  @DeveloperApi
  public double parameter(String name) {
    return parameters.getOrDefault(name, 0.0);
  }

  /** The arguments of {@link #of}, by their names. */
  @DeveloperApi
  public Map<String, Object> definition() {
    return new TreeMap<>(
        Map.of(
            "inputs",
            inputs,
            "outputs",
            outputs,
            "parameters",
            Map.copyOf(parameters),
            "body",
            body));
  }

  @DeveloperApi
  public long seed() {
    return (long) parameter(SEED);
  }

  @Override
  public String toString() {
    return "Formula[" + inputs + " to " + outputs + ", with " + parameters + "]";
  }

  private static double checked(String parameter, double value) {
    if (parameter.equals(SEED) && !(value == Math.rint(value) && Math.abs(value) < LARGEST_SEED)) {
      throw new BadInputException("A seed is a whole number under 2^53, not " + value + ".");
    }
    return value;
  }
}
