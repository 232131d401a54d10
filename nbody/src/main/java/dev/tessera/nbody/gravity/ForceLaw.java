package dev.tessera.nbody.gravity;

import static dev.tessera.nbody.model.Frame.MASS;
import static dev.tessera.nbody.model.Frame.VELOCITY;
import static dev.tessera.nbody.model.Frame.WIDTH;

import dev.tessera.graph.ElementType;
import dev.tessera.nbody.model.Frame;
import java.io.Serializable;
import java.util.List;

/**
 * The law of force, and the units that its kernels work in. States are FP64 in the user's units.
 * Sources are in the run's precision and are scaled by powers of two, which changes no digit and
 * keeps metres and kilograms within FP32's range.
 */
public record ForceLaw(
    ElementType type, double g, double softening, double perLength, double perMass)
    implements Serializable {
  public static final String CURE =
      "If bodies came too close, use softening or a shorter time step.";

  /** What {@link #of} needs to know of some bodies. */
  public record Extent(long exponents, int counted, double heaviest) implements Serializable {
    public static Extent of(Frame bodies, double softening) {
      long exponents = 0;
      int counted = 0;
      double heaviest = 0;
      for (int i = 0; i < bodies.bodies(); i++) {
        double reach = softening;
        for (int axis = 0; axis < 3; axis++) reach += Math.abs(bodies.get(i, axis));
        if (reach > 0) {
          exponents += Math.getExponent(reach);
          counted++;
        }
        heaviest = Math.max(heaviest, bodies.get(i, MASS));
      }
      return new Extent(exponents, counted, heaviest);
    }
  }

  /** In units in which the bodies' typical distance and largest mass are near 1. */
  public static ForceLaw of(ElementType type, double g, double softening, List<Extent> parts) {
    long exponents = parts.stream().mapToLong(Extent::exponents).sum();
    int counted = parts.stream().mapToInt(Extent::counted).sum();
    double heaviest = parts.stream().mapToDouble(Extent::heaviest).max().orElse(0);
    double perLength = Math.scalb(1.0, (int) (-exponents / Math.max(1, counted)));
    double perMass = heaviest > 0 ? Math.scalb(1.0, -Math.getExponent(heaviest)) : 1;
    return new ForceLaw(type, g, softening, perLength, perMass);
  }

  /** A coordinate as the kernels see it. */
  public double seen(double coordinate) {
    return rounded(coordinate * perLength);
  }

  public double softening2() {
    return softening * perLength * softening * perLength;
  }

  /** Turns the kernels' accelerations into the user's. */
  public double accelerationUnit() {
    return g * perLength * perLength / perMass;
  }

  /** Turns the kernels' sum of m m' / r into the user's potential energy. */
  double potential(double binding) {
    return -g * binding * perLength / perMass / perMass;
  }

  PairSums pairs() {
    return new PairSums(ForceLoopsProvider.ofThisThread(type), softening2());
  }

  void pack(double[] state, double[] sources) {
    for (int from = 0, to = 0; from < state.length; from += WIDTH, to += 4) {
      for (int axis = 0; axis < 3; axis++) sources[to + axis] = seen(state[from + axis]);
      sources[to + 3] = rounded(state[from + MASS] * perMass);
    }
  }

  void kick(double[] state, double[] accelerations, double time) {
    double factor = time * accelerationUnit();
    for (int to = VELOCITY, from = 0; from < accelerations.length; to += WIDTH, from += 3) {
      for (int axis = 0; axis < 3; axis++) state[to + axis] += factor * accelerations[from + axis];
    }
  }

  static void drift(double[] state, double time) {
    for (int at = 0; at < state.length; at += WIDTH) {
      for (int axis = 0; axis < 3; axis++) state[at + axis] += time * state[at + VELOCITY + axis];
    }
  }

  private double rounded(double value) {
    return type == ElementType.DOUBLE ? value : (double) (float) value;
  }
}
