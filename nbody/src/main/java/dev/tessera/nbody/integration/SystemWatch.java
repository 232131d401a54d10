package dev.tessera.nbody.integration;

import dev.tessera.nbody.model.Frame;

/** Follows the accepted substeps of a lane for its closest approach, a collision or an escape. */
final class SystemWatch {
  private static final int SECANT_STEPS = 4;
  private static final int HALVINGS = 44;

  private final Lanes lanes;
  private final SystemPhysics physics;
  private final double[] start;
  private final double[] end;
  private final double[] between;

  SystemWatch(Lanes lanes, SystemPhysics physics) {
    this.lanes = lanes;
    this.physics = physics;
    start = new double[Frame.WIDTH * lanes.bodies];
    end = start.clone();
    between = start.clone();
  }

  /** The least squared distance between two bodies, of which one has mass. */
  static double nearest(double[] bodies) {
    double least = Double.POSITIVE_INFINITY;
    for (int i = 0; i < bodies.length; i += Frame.WIDTH) {
      for (int j = 0; j < i; j += Frame.WIDTH) {
        if (interact(bodies, i, j)) least = Math.min(least, apart(bodies, i, j));
      }
    }
    return least;
  }

  static double apart(double[] bodies, int i, int j) {
    double dx = bodies[i] - bodies[j];
    double dy = bodies[i + 1] - bodies[j + 1];
    double dz = bodies[i + 2] - bodies[j + 2];
    return dx * dx + dy * dy + dz * dz;
  }

  /** The lane's bodies as a frame has them, until the next call. */
  double[] bodiesOf(int lane, int positions, double[] records, int first) {
    for (int body = 0; body < lanes.bodies; body++) {
      double mass = records[first + physics.width() * body + Frame.MASS];
      start[Frame.WIDTH * body + Frame.MASS] = mass;
      end[Frame.WIDTH * body + Frame.MASS] = mass;
      between[Frame.WIDTH * body + Frame.MASS] = mass;
    }
    lanes.store(lane, start, 0, Frame.WIDTH, positions);
    return start;
  }

  /**
   * Finishes the lane's substep, and notes in the system's record what happened in it. A system
   * that ends is left at that moment.
   *
   * @return the share of the substep that was taken
   */
  double finish(int lane, double[] records, int first) {
    bodiesOf(lane, Lanes.POSITION, records, first);
    lanes.finish(lane);
    lanes.store(lane, end, 0, Frame.WIDTH, Lanes.POSITION);
    double closest = records[first + BodyRecords.CLOSEST];
    double ended = Double.POSITIVE_INFINITY;
    double direction = Math.signum(physics.splitting().dt());
    for (int i = 0; i < end.length; i += Frame.WIDTH) {
      for (int j = 0; j < i; j += Frame.WIDTH) {
        if (!interact(end, i, j)) continue;
        boolean turns =
            direction * receding(start, i, j) < 0 && direction * receding(end, i, j) > 0;
        double share = turns ? turn(lane, i, j) : 1;
        double least = apart(turns ? between : end, i, j);
        closest = Math.min(closest, least);
        if (least < physics.collision() * physics.collision()) ended = Math.min(ended, share);
      }
    }
    if (ended > 1 && !physics.hasEscape(end)) {
      records[first + BodyRecords.CLOSEST] = closest;
      return 1;
    }
    return stopAtEnd(lane, Math.min(1, ended), records, first);
  }

  /** Where a pair is nearest. Leaves the bodies there in {@link #between}. */
  private double turn(int lane, int i, int j) {
    double[] shares = {0, 1};
    double[] rates = {receding(start, i, j), receding(end, i, j)};
    double share = 0;
    for (int step = 0; step < SECANT_STEPS; step++) {
      share = shares[0] + (shares[1] - shares[0]) * rates[0] / (rates[0] - rates[1]);
      lanes.interpolate(lane, share, start, between);
      double rate = receding(between, i, j);
      int side = rate * rates[0] > 0 ? 0 : 1;
      shares[side] = share;
      rates[side] = rate;
    }
    return share;
  }

  private double stopAtEnd(int lane, double ended, double[] records, int first) {
    double high = ended;
    for (int halving = 1; halving <= HALVINGS; halving++) {
      double share = high - Math.scalb(ended, -halving);
      lanes.interpolate(lane, share, start, between);
      if (physics.outcome(between) != 0) high = share;
    }
    lanes.interpolate(lane, high, start, between);
    lanes.load(lane, between, 0, Frame.WIDTH, physics.g());
    records[first + BodyRecords.OUTCOME] =
        physics.outcome(between) == BodyRecords.COLLISION
            ? BodyRecords.COLLISION
            : BodyRecords.ESCAPE;
    records[first + BodyRecords.CLOSEST] =
        Math.min(records[first + BodyRecords.CLOSEST], nearest(between));
    return high;
  }

  private static boolean interact(double[] bodies, int i, int j) {
    return bodies[i + Frame.MASS] + bodies[j + Frame.MASS] > 0;
  }

  private static double receding(double[] bodies, int i, int j) {
    double sum = 0;
    for (int x = 0; x < 3; x++) {
      sum +=
          (bodies[i + x] - bodies[j + x])
              * (bodies[i + Frame.VELOCITY + x] - bodies[j + Frame.VELOCITY + x]);
    }
    return sum;
  }
}
