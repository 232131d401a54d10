package dev.tessera.advisor;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.tessera.error.BadInputException;
import dev.tessera.graph.ElementType;
import dev.tessera.metrics.cost.JsonFields;
import dev.tessera.settings.Setting;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * One of the commands at a size and a precision.
 *
 * @param size a matrix's order, or the number of bodies
 * @param precision fp64 or fp32
 * @param steps of an N-body run; 1 for the others
 */
public record Workload(Kind command, int size, String precision, int steps) {
  /** A matrix of this order has the most tiles that a layout allows, at the largest default. */
  private static final int MAX_ORDER = 4_000_000;

  private static final int MAX_BODIES = 1 << 23;
  private static final double FLOPS_PER_INTERACTION = 20;

  /** The commands that can be predicted. */
  public enum Kind {
    CHOLESKY,
    GEMM,
    NBODY;

    public static Optional<Kind> named(String name) {
      return Arrays.stream(values()).filter(kind -> kind.name().equalsIgnoreCase(name)).findFirst();
    }

    @JsonValue
    @Override
    public String toString() {
      return Setting.spell(this);
    }
  }

  public Workload {
    precision = precision.toLowerCase(Locale.ROOT);
    int most = command == Kind.NBODY ? MAX_BODIES : MAX_ORDER;
    if (size < 1 || size > most) {
      throw new BadInputException(
          "The size of %s is %d, and must be from 1 to %d.".formatted(command, size, most));
    }
    if (!precision.matches("fp(64|32)")) {
      throw new BadInputException("The precision is '" + precision + "'. Use fp64 or fp32.");
    }
    if (steps < 1 || (steps > 1 && command != Kind.NBODY)) {
      throw new BadInputException(
          "%s cannot take %d steps: only nbody has steps, and at least one."
              .formatted(command, steps));
    }
  }

  /** The kind that an object's {@code command} field names. */
  public static Kind kindIn(JsonFields fields) {
    return Kind.named(fields.text("command"))
        .orElseThrow(() -> fields.bad("command", "cholesky, gemm or nbody"));
  }

  public double flops() {
    double n = size;
    return switch (command) {
      case CHOLESKY -> n * n * n / 3;
      case GEMM -> 2 * n * n * n;
      case NBODY -> FLOPS_PER_INTERACTION * n * n * steps;
    };
  }

  /** The command that runs it on a generated input. */
  public List<String> arguments() {
    String input =
        command == Kind.NBODY
            ? "--plummer " + size + " --dt 0.001 --softening 0.01 --steps " + steps
            : "--size " + size;
    return List.of((command + " " + input + " --precision " + precision).split(" "));
  }

  ElementType type() {
    return precision.equals("fp64") ? ElementType.DOUBLE : ElementType.FLOAT;
  }

  /** The codelet that does nearly all the work. */
  String mainCodelet() {
    return command == Kind.NBODY ? "gravity" : "gemm";
  }

  @Override
  public String toString() {
    return command == Kind.NBODY
        ? "nbody, %d bodies, %d steps, %s".formatted(size, steps, precision)
        : "%s, n = %d, %s".formatted(command, size, precision);
  }
}
