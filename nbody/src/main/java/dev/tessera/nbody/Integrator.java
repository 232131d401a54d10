package dev.tessera.nbody;

import dev.tessera.error.BadInputException;
import java.util.List;

/**
 * How steps are taken. The first three are symplectic; their higher orders are Yoshida's (1990).
 */
public enum Integrator {
  /** Order 2, with one force evaluation a step: drift, kick, drift. */
  LEAPFROG,

  /** Order 4, with three. */
  YOSHIDA4,

  /** Order 6, with seven. */
  YOSHIDA6,

  /** Gauss-Radau, of order 15. It cuts each step into substeps whose error is below rounding. */
  ADAPTIVE;

  /**
   * The integrator of a name, in any case.
   *
   * @throws BadInputException with the nearest valid name
   */
  public static Integrator named(String name) {
    return Arguments.choice("integrator", name, values());
  }

  /** In one step or, for the adaptive one, in a typical substep. */
  public int forceEvaluations() {
    return this == ADAPTIVE ? 22 : shares().size();
  }

  /** A step is leapfrog steps of these shares of it. */
  List<Double> shares() {
    return switch (this) {
      case LEAPFROG -> mirrored();
      case YOSHIDA4 -> mirrored(1 / (2 - StrictMath.cbrt(2)));
      case YOSHIDA6 -> mirrored(0.784513610477560, 0.235573213359357, -1.17767998417887);
      case ADAPTIVE -> List.of();
    };
  }

  /** These, then what makes the whole add up to 1, then these in reverse. */
  private static List<Double> mirrored(double... first) {
    Double[] all = new Double[2 * first.length + 1];
    all[first.length] = 1.0;
    for (int i = 0; i < first.length; i++) {
      all[i] = first[i];
      all[all.length - 1 - i] = first[i];
      all[first.length] -= 2 * first[i];
    }
    return List.of(all);
  }
}
