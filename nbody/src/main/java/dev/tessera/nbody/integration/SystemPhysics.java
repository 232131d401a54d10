package dev.tessera.nbody.integration;

import dev.tessera.nbody.gravity.Splitting;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.Moments;
import dev.tessera.nbody.model.RealArrays;
import java.io.Serializable;

/**
 * What small systems are run with, in the user's units.
 *
 * @param splitting with no kicks for adaptive steps
 * @param collision the distance at which two bodies end their system
 * @param escape the same for a body's distance from the centre of mass
 */
public record SystemPhysics(
    double g, double softening, Splitting splitting, double collision, double escape)
    implements Serializable {
  boolean isAdaptive() {
    return splitting.kicks() == 0;
  }

  int width() {
    return isAdaptive() ? BodyRecords.ADAPTIVE_WIDTH : BodyRecords.FIXED_WIDTH;
  }

  /** The records of a system before its first step. */
  public double[] begin(double[] bodies) {
    double[] records = RealArrays.reshaped(bodies, Frame.WIDTH, BodyRecords.FIXED_WIDTH);
    double[] sums = quantities(bodies);
    records[BodyRecords.SIZE] = bodies.length / (double) Frame.WIDTH;
    records[BodyRecords.OUTCOME] = outcome(bodies);
    records[BodyRecords.CLOSEST] = SystemWatch.nearest(bodies);
    records[BodyRecords.FIRST_ENERGY] = sums[0];
    records[BodyRecords.FIRST_POTENTIAL] = sums[Moments.POTENTIAL];
    return records;
  }

  /** What ends a system at these positions; 0 if nothing does. */
  int outcome(double[] bodies) {
    if (!(SystemWatch.nearest(bodies) > collision * collision)
        && (collision > 0 || softening == 0)) {
      return BodyRecords.COLLISION;
    }
    return hasEscape(bodies) ? BodyRecords.ESCAPE : 0;
  }

  boolean hasEscape(double[] bodies) {
    if (escape == Double.POSITIVE_INFINITY) return false;
    double[] weighted = Moments.weighted(bodies);
    for (int at = 0; at < bodies.length; at += Frame.WIDTH) {
      double r2 = 0;
      for (int axis = 0; axis < 3; axis++) {
        r2 += Math.pow(bodies[at + axis] - weighted[axis] / weighted[Frame.MASS], 2);
      }
      if (r2 > escape * escape) return true;
    }
    return false;
  }

  /** Those of {@link Moments#QUANTITIES}. */
  double[] quantities(double[] bodies) {
    double[] sums = new double[Moments.QUANTITIES.size()];
    for (int i = 0; i < bodies.length; i += Frame.WIDTH) {
      Moments.add(bodies, i, sums);
      for (int j = 0; j < i; j += Frame.WIDTH) {
        double masses = bodies[i + Frame.MASS] * bodies[j + Frame.MASS];
        if (masses > 0) {
          sums[Moments.POTENTIAL] -=
              g * masses / Math.sqrt(SystemWatch.apart(bodies, i, j) + softening * softening);
        }
      }
    }
    sums[0] = sums[Moments.KINETIC] + sums[Moments.POTENTIAL];
    return sums;
  }
}
