package dev.tessera.nbody.integration;

import java.io.Serializable;

/**
 * One system's clock: how it cuts each step into substeps, and when a substep's sweeps are done.
 */
final class Substeps {
  static final String STALLED =
      "the encounter is too close for any substep, as in a collision. Use softening or, if the time step spans very many orbits, a shorter one.";

  /** Of the shortest timescale, the share at which a substep's error is below rounding. */
  static final double SHARE = 0.2;

  /** What further sweeps may be expected to change, as a share of the strongest acceleration. */
  static final double SETTLED = 1e-18;

  private static final int MOST_SWEEPS = 12;
  private static final double MOST_GROWTH = 4;
  private static final double LEAST_GROWTH = 1.0 / 16;

  /**
   * What follows a substep.
   *
   * @param ratio of the next one's length to its own; 0 if its terms say nothing of the next's
   */
  record Verdict(boolean accepted, double ratio, double next) implements Serializable {}

  private final double dt;
  private long steps;
  private double remaining;
  private double length;
  private int sweeps;
  private double lastChange;

  /** A remaining time or a length of 0 stands for a whole step. */
  Substeps(double dt, long steps, double remaining, double length) {
    this.dt = dt;
    this.steps = steps;
    this.remaining = remaining == 0 ? dt : remaining;
    this.length = length == 0 ? dt : length;
  }

  long steps() {
    return steps;
  }

  double remaining() {
    return remaining;
  }

  double length() {
    return length;
  }

  boolean isStalled() {
    return Math.abs(length) < 0x1p-52 * Math.abs(dt);
  }

  /** Counts a sweep. Changes fall geometrically, until rounding stops them. */
  boolean settles(double change, double strongest) {
    double before = lastChange;
    lastChange = change;
    if (++sweeps == 1) return change <= SETTLED * strongest;
    return !(change < before)
        || change * change <= SETTLED * strongest * before
        || sweeps == MOST_SWEEPS;
  }

  /**
   * Accepts or rejects the substep, by the shortest timescale that it found, and picks the next.
   */
  Verdict judge(double timescale) {
    sweeps = 0;
    double growth = Math.min(SHARE * timescale, MOST_GROWTH);
    boolean accepted = growth >= 0.5;
    boolean lost = !(growth >= LEAST_GROWTH);
    if (accepted) remaining -= length;
    if (remaining == 0) {
      steps++;
      remaining = dt;
    }
    double before = length;
    double pieces = Math.ceil(remaining / (before * (lost ? LEAST_GROWTH : growth)));
    // Rounded so that the substeps add up to the step exactly.
    length = remaining - (remaining - remaining / pieces);
    return new Verdict(accepted, lost ? 0 : length / before, length);
  }
}
