package dev.tessera.nbody.model;

import static dev.tessera.nbody.model.Frame.MASS;
import static dev.tessera.nbody.model.Frame.VELOCITY;
import static dev.tessera.nbody.model.Frame.WIDTH;

import dev.tessera.random.CounterRandom;

/** Seeded initial conditions, which are the same on every machine. */
public final class InitialConditions {
  /** The scale radius that makes a Plummer sphere's energy -1/4, with G and its mass 1. */
  private static final double PLUMMER_RADIUS = 3 * Math.PI / 16;

  /** The rest of the mass would lie very far out. */
  private static final double MASS_WITHIN = 0.999;

  /** Each body's first draws give its radius and two directions; its speed takes the others. */
  private static final int FIRST_SPEED_DRAW = 5;

  private InitialConditions() {}

  /** By the recipe of Aarseth, Hénon and Wielen (1974), at rest around the origin. */
  public static Frame plummer(int count, long seed) {
    return plummer(count, seed, 0, count, plummerSums(seed, 0, count));
  }

  /** Some bodies of that sphere, given the sums over all. */
  public static Frame plummer(int count, long seed, int from, int to, double[] sums) {
    CounterRandom draws = CounterRandom.of(seed);
    double[] values = new double[WIDTH * (to - from)];
    for (int i = from, at = 0; i < to; i++, at += WIDTH) {
      drawStar(draws, i, values, at);
      for (int field = 0; field < MASS; field++) values[at + field] -= sums[field] / count;
      values[at + MASS] = 1.0 / count;
    }
    return new Frame(0, values);
  }

  /** The sums of some bodies' positions and velocities, before the sphere is brought to rest. */
  public static double[] plummerSums(long seed, int from, int to) {
    CounterRandom draws = CounterRandom.of(seed);
    double[] star = new double[MASS];
    double[] sums = new double[MASS];
    for (int i = from; i < to; i++) {
      drawStar(draws, i, star, 0);
      for (int field = 0; field < MASS; field++) sums[field] += star[field];
    }
    return sums;
  }

  private static void drawStar(CounterRandom draws, int i, double[] values, int at) {
    double enclosed = MASS_WITHIN * (1 - draws.uniform(i, 0));
    double r = 1 / Math.sqrt(StrictMath.pow(enclosed, -2.0 / 3) - 1);
    double escape = Math.sqrt(2 / PLUMMER_RADIUS / Math.sqrt(1 + r * r));
    point(values, at, PLUMMER_RADIUS * r, draws.uniform(i, 1), draws.uniform(i, 2));
    double speed = escape * shareOfEscapeSpeed(draws, i);
    point(values, at + VELOCITY, speed, draws.uniform(i, 3), draws.uniform(i, 4));
  }

  /**
   * Each bead at a random place in its own cell of a grid over a cube around the origin, so that
   * none overlap if the cells are wide enough.
   */
  public static Frame beads(int count, double side, double radius, long seed) {
    CounterRandom draws = CounterRandom.of(seed);
    int along = 1;
    while (along * along * along < count) along++;
    double spacing = side / along;
    double play = Math.max(0, spacing - 2 * radius);
    double[] values = new double[WIDTH * count];
    for (int cell = 0, left = along * along * along, bead = 0; bead < count; cell++, left--) {
      if (draws.uniform(cell, -1) * left >= count - bead) continue;
      for (int axis = 0, place = cell; axis < 3; axis++, place /= along) {
        values[WIDTH * bead + axis] =
            (place % along + 0.5) * spacing
                - side / 2
                + play * (draws.uniform(cell, -2 - axis) - 0.5);
      }
      bead++;
    }
    return new Frame(0, values);
  }

  /** By rejection from q^2 (1 - q^2)^3.5, which stays below 0.1. */
  private static double shareOfEscapeSpeed(CounterRandom draws, int body) {
    for (int draw = FIRST_SPEED_DRAW; ; draw += 2) {
      double q = draws.uniform(body, draw);
      if (0.1 * draws.uniform(body, draw + 1) < q * q * StrictMath.pow(1 - q * q, 3.5)) return q;
    }
  }

  private static void point(double[] values, int at, double length, double height, double turn) {
    double z = 2 * height - 1;
    double across = length * Math.sqrt(1 - z * z);
    values[at] = across * StrictMath.cos(2 * Math.PI * turn);
    values[at + 1] = across * StrictMath.sin(2 * Math.PI * turn);
    values[at + 2] = length * z;
  }
}
