package dev.tessera.nbody.model;

import java.io.Serializable;

/**
 * All bodies at one step. Each has {@link #WIDTH} values, of which the first three are its position
 * and the rest are its model's own. The array is shared, and never written once it is here.
 */
public final class Frame implements Serializable {
  private static final long serialVersionUID = 1L;

  public static final int WIDTH = 7;

  /** Where gravity, and any table of bodies, keep the velocity's three values. */
  public static final int VELOCITY = 3;

  /** Where gravity, and any table of bodies, keep the mass. */
  public static final int MASS = 6;

  private final long step;
  private final double[] values;

  private final double[] carried;

  public Frame(long step, double[] values) {
    this(step, values, new double[0]);
  }

  /** With what an integrator carries from step to step, by slot. */
  public Frame(long step, double[] values, double[] carried) {
    this.step = step;
    this.values = values;
    this.carried = carried;
  }

  public double[] carried() {
    return carried;
  }

  public long step() {
    return step;
  }

  public double[] values() {
    return values;
  }

  public int bodies() {
    return values.length / WIDTH;
  }

  public double get(int body, int field) {
    return values[WIDTH * body + field];
  }

  public long bytes() {
    return (long) Double.BYTES * values.length;
  }
}
