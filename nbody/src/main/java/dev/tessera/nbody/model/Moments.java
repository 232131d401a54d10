package dev.tessera.nbody.model;

import java.util.List;

/** The sums over bodies that gravity conserves, but for the potential. */
public final class Moments {
  public static final List<String> QUANTITIES =
      List.of("energy", "kinetic", "potential", "px", "py", "pz", "lx", "ly", "lz");
  public static final int KINETIC = 1;
  public static final int POTENTIAL = 2;
  private static final int MOMENTUM = 3;
  private static final int ANGULAR_MOMENTUM = 6;

  /** Energy that is off by more than this share has drifted. */
  public static final double DRIFT = 0.01;

  private Moments() {}

  /** Adds the body whose values start at an index. */
  public static void add(double[] bodies, int at, double[] sums) {
    double mass = bodies[at + Frame.MASS];
    int velocity = at + Frame.VELOCITY;
    for (int axis = 0; axis < 3; axis++) {
      int next = (axis + 1) % 3;
      int last = (axis + 2) % 3;
      double speed = bodies[velocity + axis];
      sums[KINETIC] += mass * speed * speed / 2;
      sums[MOMENTUM + axis] += mass * speed;
      sums[ANGULAR_MOMENTUM + axis] +=
          mass * bodies[at + next] * bodies[velocity + last]
              - mass * bodies[at + last] * bodies[velocity + next];
    }
  }

  /** A change of energy as a share of its start. One that starts near 0 goes by its potential. */
  public static double energyError(double change, double energy, double potential) {
    return change == 0 ? 0 : change / Math.max(Math.abs(energy), 1e-3 * Math.abs(potential));
  }

  /** For each value of a body, its sum weighted by mass; and last the mass. */
  public static double[] weighted(double[] bodies) {
    double[] sums = new double[Frame.WIDTH];
    for (int at = 0; at < bodies.length; at += Frame.WIDTH) {
      for (int field = 0; field < Frame.MASS; field++) {
        sums[field] += bodies[at + Frame.MASS] * bodies[at + field];
      }
      sums[Frame.MASS] += bodies[at + Frame.MASS];
    }
    return sums;
  }

  /** The bodies as seen from the centre of mass that such sums give, if there is any mass. */
  public static double[] centred(double[] bodies, double[] weighted) {
    double[] moved = bodies.clone();
    for (int at = 0; at < moved.length && weighted[Frame.MASS] > 0; at += Frame.WIDTH) {
      for (int field = 0; field < Frame.MASS; field++) {
        moved[at + field] -= weighted[field] / weighted[Frame.MASS];
      }
    }
    return moved;
  }
}
