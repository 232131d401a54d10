package dev.tessera.nbody.model;

import static java.lang.StrictMath.atan2;
import static java.lang.StrictMath.cos;
import static java.lang.StrictMath.sin;

import dev.tessera.error.BadInputException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Kepler's elements about a primary, in the place of a body's position and velocity: semi-major
 * axis, eccentricity, inclination, ascending node, argument of pericentre and true anomaly. The
 * primary's axis is 0, and a hyperbola's is negative.
 */
public final class Orbits {
  public static final List<String> ELEMENTS = List.of("a", "e", "inc", "node", "peri", "f");

  private Orbits() {}

  /** The masses of the bodies that have no orbit. */
  public static double[] primaries(double[] bodies) {
    return IntStream.range(0, bodies.length / Frame.WIDTH)
        .filter(body -> bodies[Frame.WIDTH * body] == 0)
        .mapToDouble(body -> bodies[Frame.WIDTH * body + Frame.MASS])
        .toArray();
  }

  /** The mass of the one primary that some bodies must have. */
  public static double onlyOne(String whose, double[] primaries) {
    if (primaries.length == 1 && primaries[0] > 0) return primaries[0];
    throw new BadInputException(
        "%s has %d bodies whose a is empty or 0. Exactly one must, with a mass above 0: the primary, which the others orbit."
            .formatted(whose, primaries.length));
  }

  /** Positions and velocities, with the primary at rest at the origin. */
  public static double[] placed(double[] bodies, double g, double primary) {
    double[] placed = new double[bodies.length];
    for (int at = 0; at < bodies.length; at += Frame.WIDTH) {
      placed[at + Frame.MASS] = bodies[at + Frame.MASS];
      if (bodies[at] != 0) place(bodies, at, g * (primary + bodies[at + Frame.MASS]), placed);
    }
    return placed;
  }

  /** The elements of a relative position and velocity. A flat orbit has its node at 0. */
  public static double[] elementsOf(double[] state, double mu) {
    double[] r = Arrays.copyOf(state, 3);
    double[] v = Arrays.copyOfRange(state, 3, 6);
    double[] h = cross(r, v);
    double distance = Math.sqrt(dot(r, r));
    double spin = Math.sqrt(dot(h, h));
    double tilt = StrictMath.hypot(h[0], h[1]);
    double node = tilt == 0 ? 0 : atan2(h[0], -h[1]);
    double[] ascending = {cos(node), sin(node), 0};
    double latitude = atan2(dot(r, cross(h, ascending)), spin * dot(r, ascending));
    double along = spin * spin / (mu * distance) - 1;
    double across = spin * dot(r, v) / (mu * distance);
    double anomaly = atan2(across, along);
    return new double[] {
      1 / (2 / distance - dot(v, v) / mu),
      StrictMath.hypot(along, across),
      atan2(tilt, h[2]),
      turned(node),
      turned(latitude - anomaly),
      turned(anomaly)
    };
  }

  /** Solves Kepler's equation by bisection, which no eccentricity upsets. */
  public static double trueAnomaly(double mean, double e) {
    double wanted = e < 1 ? Math.IEEEremainder(mean, 2 * Math.PI) : mean;
    double low = 0;
    double high = e < 1 ? Math.PI : 700;
    for (int i = 0; i < 80; i++) {
      double middle = (low + high) / 2;
      if ((e < 1 ? middle - e * sin(middle) : e * StrictMath.sinh(middle) - middle)
          > Math.abs(wanted)) {
        high = middle;
      } else {
        low = middle;
      }
    }
    double half = e < 1 ? StrictMath.tan(low / 2) : StrictMath.tanh(low / 2);
    return Math.copySign(2 * StrictMath.atan(Math.sqrt((1 + e) / Math.abs(1 - e)) * half), wanted);
  }

  private static void place(double[] elements, int at, double mu, double[] placed) {
    double e = elements[at + 1];
    double inc = elements[at + 2];
    double node = elements[at + 3];
    double anomaly = elements[at + 5];
    double latitude = elements[at + 4] + anomaly;
    double parameter = elements[at] * (1 - e) * (1 + e);
    double speed = Math.sqrt(mu / parameter);
    double[] ascending = {cos(node), sin(node), 0};
    double[] ahead = {-sin(node) * cos(inc), cos(node) * cos(inc), sin(inc)};
    for (int axis = 0; axis < 3; axis++) {
      double outward = cos(latitude) * ascending[axis] + sin(latitude) * ahead[axis];
      double forward = cos(latitude) * ahead[axis] - sin(latitude) * ascending[axis];
      placed[at + axis] = parameter / (1 + e * cos(anomaly)) * outward;
      placed[at + Frame.VELOCITY + axis] =
          speed * (e * sin(anomaly) * outward + (1 + e * cos(anomaly)) * forward);
    }
  }

  private static double turned(double angle) {
    return angle - 2 * Math.PI * Math.floor(angle / (2 * Math.PI));
  }

  private static double dot(double[] a, double[] b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  }

  private static double[] cross(double[] a, double[] b) {
    return new double[] {
      a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
    };
  }
}
