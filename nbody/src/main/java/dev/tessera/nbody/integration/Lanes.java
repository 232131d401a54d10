package dev.tessera.nbody.integration;

import static dev.tessera.nbody.integration.Radau.TERMS;

import dev.tessera.nbody.model.Frame;
import java.util.Arrays;

/**
 * Systems of equally many bodies, side by side. Each quantity is a row, by body, then axis, then
 * lane. {@link LaneLoops} works on all lanes at once, and the methods here on one.
 */
public final class Lanes {
  /** Where forces are wanted, and the accelerations there. */
  public static final int TRIAL = 0;

  public static final int PULL = 1;

  /** At the start of the substep, with what rounding has taken from them. */
  public static final int POSITION = 2;

  public static final int VELOCITY = 3;
  public static final int LOST_POSITION = 4;
  static final int LOST_VELOCITY = 5;
  public static final int SUBSTEP = 6;

  /** The mean acceleration over the substep, less its first term, as the last sweep left it. */
  static final int GAIN = 7;

  /**
   * Axis 0 has G m, and axis 1 {@link #GHOST} or 0. The first body's axis 2 has the nearest r^2.
   */
  public static final int MASS = 8;

  public static final int TERM = 9;
  static final int ROWS = TERM + TERMS;

  /** Two massless bodies are so far apart, wherever they are. */
  private static final double GHOST = 1e50;

  public final double[] cells;
  public final int count;
  public final int length;
  final int bodies;
  private final double[] terms = new double[TERMS];
  private final double[] powers = new double[TERMS];
  private final double[] sizes = new double[4];

  Lanes(int bodies, int count) {
    this(new double[ROWS * 3 * bodies * count], count);
  }

  Lanes(double[] cells, int count) {
    this.cells = cells;
    this.count = count;
    length = cells.length / ROWS;
    bodies = length / 3 / count;
  }

  /** The row's cell of a lane's coordinate, which is three times the body plus the axis. */
  int at(int row, int coordinate, int lane) {
    return row * length + coordinate * count + lane;
  }

  void load(int lane, double[] records, int first, int width, double g) {
    for (int i = 0; i < 3 * bodies; i++) {
      int body = first + width * (i / 3);
      double mass = records[body + Frame.MASS];
      cells[at(POSITION, i, lane)] = records[body + i % 3];
      cells[at(TRIAL, i, lane)] = records[body + i % 3];
      cells[at(VELOCITY, i, lane)] = records[body + Frame.VELOCITY + i % 3];
      cells[at(MASS, i, lane)] = i % 3 == 0 ? g * mass : i % 3 == 1 && mass == 0 ? GHOST : 0;
      if (width < BodyRecords.ADAPTIVE_WIDTH) continue;
      int memory = body + BodyRecords.MEMORY + BodyRecords.MEMORY_PER_AXIS * (i % 3);
      cells[at(LOST_POSITION, i, lane)] = records[memory];
      cells[at(LOST_VELOCITY, i, lane)] = records[memory + 1];
      cells[at(TERM, i, lane)] = 0;
      for (int k = 1; k < TERMS; k++) cells[at(TERM + k, i, lane)] = records[memory + 1 + k];
      cells[at(GAIN, i, lane)] = gain(at(TERM, i, lane));
    }
  }

  /** Records of a frame's width, or of a fixed step's, get only positions and velocities. */
  void store(int lane, double[] records, int first, int width, int positions) {
    for (int i = 0; i < 3 * bodies; i++) {
      int body = first + width * (i / 3);
      records[body + i % 3] = cells[at(positions, i, lane)];
      records[body + Frame.VELOCITY + i % 3] = cells[at(VELOCITY, i, lane)];
      if (width < BodyRecords.ADAPTIVE_WIDTH) continue;
      int memory = body + BodyRecords.MEMORY + BodyRecords.MEMORY_PER_AXIS * (i % 3);
      records[memory] = cells[at(LOST_POSITION, i, lane)];
      records[memory + 1] = cells[at(LOST_VELOCITY, i, lane)];
      for (int k = 1; k < TERMS; k++) records[memory + 1 + k] = cells[at(TERM + k, i, lane)];
    }
  }

  void setSubstep(int lane, double substep) {
    for (int i = at(SUBSTEP, 0, lane); i < at(SUBSTEP + 1, 0, 0); i += count) cells[i] = substep;
  }

  /** The most that a mean acceleration has changed since this was last asked. */
  double change(int lane) {
    double most = 0;
    for (int i = lane; i < length; i += count) {
      double gain = gain(TERM * length + i);
      most = Math.max(most, Math.abs(gain - cells[GAIN * length + i]));
      cells[GAIN * length + i] = gain;
    }
    return most;
  }

  double strongestPull(int lane) {
    double most = 0;
    for (int i = at(TERM, 0, lane); i < at(TERM + 1, 0, 0); i += count) {
      most = Math.max(most, Math.abs(cells[i]));
    }
    return most;
  }

  /**
   * The time, in substeps, in which a body's acceleration changes at the substep's end, by
   * Aarseth's ratio of derivatives. One that is lost in the rounding of the strongest has none.
   */
  double timescale(int lane, int body, double strongest) {
    for (int order = 0; order < sizes.length; order++) {
      double[] weights = Radau.ABOUT_END[order];
      double squares = 0;
      for (int axis = 0; axis < 3; axis++) {
        int first = at(TERM, 3 * body + axis, lane);
        double sum = 0;
        for (int k = 0; k < TERMS; k++) sum += weights[k] * cells[first + k * length];
        squares += sum * sum;
      }
      sizes[order] = Math.sqrt(squares);
    }
    double curving = 6 * sizes[1] * sizes[3] + 4 * sizes[2] * sizes[2];
    if (sizes[0] + sizes[1] <= 1e-10 * strongest || curving == 0) return Double.POSITIVE_INFINITY;
    return Math.sqrt((2 * sizes[0] * sizes[2] + sizes[1] * sizes[1]) / curving);
  }

  /** Moves to the substep's end, with compensated sums. */
  void finish(int lane) {
    double[] weights = Radau.POSITIONS[TERMS];
    for (int i = lane; i < length; i += count) {
      double sum = 0;
      for (int k = TERMS - 1; k >= 0; k--) sum += weights[k] * cells[(TERM + k) * length + i];
      double dt = cells[SUBSTEP * length + i];
      double velocity = cells[VELOCITY * length + i];
      add(POSITION * length + i, LOST_POSITION * length + i, dt * velocity);
      add(
          POSITION * length + i,
          LOST_POSITION * length + i,
          dt * (cells[LOST_VELOCITY * length + i] + dt * sum));
      add(VELOCITY * length + i, LOST_VELOCITY * length + i, dt * cells[TERM * length + i]);
      add(VELOCITY * length + i, LOST_VELOCITY * length + i, dt * cells[GAIN * length + i]);
    }
  }

  /** Guesses the terms of the substep that a verdict asks for, from those of the last. */
  void prepare(int lane, Substeps.Verdict verdict) {
    double[][] about = verdict.accepted() ? Radau.ABOUT_END : Radau.ABOUT_START;
    powers[0] = 1;
    for (int m = 1; m < TERMS; m++) powers[m] = powers[m - 1] * verdict.ratio();
    for (int first = at(TERM, 0, lane); first < at(TERM + 1, 0, 0); first += count) {
      for (int k = 1; k < TERMS; k++) {
        terms[k] = verdict.ratio() == 0 ? 0 : cells[first + k * length];
      }
      for (int m = 1; m < TERMS; m++) terms[m] = powers[m] * from(m, about[m], terms);
      for (int m = TERMS - 1; m > 0; m--) {
        terms[m] -= from(m + 1, Radau.ABOUT_START[m], terms);
        cells[first + m * length] = terms[m];
      }
      cells[first] = 0;
      cells[first + (GAIN - TERM) * length] = gain(first);
    }
    setSubstep(lane, verdict.next());
  }

  /** Takes bodies, as a frame has them, from the start of the substep to a share of it. */
  void interpolate(int lane, double share, double[] start, double[] into) {
    Arrays.fill(terms, 0);
    Arrays.fill(powers, 0);
    double power = share;
    for (int m = 0; m < TERMS; m++, power *= share) {
      double once = power / (m + 1);
      double twice = once * share / (m + 2);
      for (int k = m; k < TERMS; k++) {
        terms[k] += Radau.ABOUT_START[m][k] * once;
        powers[k] += Radau.ABOUT_START[m][k] * twice;
      }
    }
    double dt = cells[at(SUBSTEP, 0, lane)];
    for (int i = 0; i < 3 * bodies; i++) {
      int x = Frame.WIDTH * (i / 3) + i % 3;
      double gained = 0;
      double bent = 0;
      for (int k = 0; k < TERMS; k++) {
        gained += terms[k] * cells[at(TERM + k, i, lane)];
        bent += powers[k] * cells[at(TERM + k, i, lane)];
      }
      into[x] = start[x] + dt * (share * start[x + Frame.VELOCITY] + dt * bent);
      into[x + Frame.VELOCITY] = start[x + Frame.VELOCITY] + dt * gained;
    }
  }

  /** The weighted sum of the terms from one on. */
  private static double from(int first, double[] weights, double[] terms) {
    double sum = 0;
    for (int k = TERMS - 1; k >= first; k--) sum += weights[k] * terms[k];
    return sum;
  }

  private double gain(int firstTerm) {
    double[] weights = Radau.VELOCITIES[TERMS];
    double sum = 0;
    for (int k = TERMS - 1; k > 0; k--) sum += weights[k] * cells[firstTerm + k * length];
    return sum;
  }

  private void add(int sum, int lost, double addend) {
    double wanted = addend + cells[lost];
    double before = cells[sum];
    cells[sum] = before + wanted;
    cells[lost] = wanted - (cells[sum] - before);
  }
}
