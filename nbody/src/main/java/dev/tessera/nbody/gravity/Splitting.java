package dev.tessera.nbody.gravity;

import java.io.Serializable;
import java.util.List;

/**
 * A time step as leapfrog steps of these shares of it. Each is half a drift, a kick and half a
 * drift, so positions and velocities are all that one step hands to the next.
 */
public record Splitting(double dt, List<Double> shares) implements Serializable {
  /** The force evaluations in a step. */
  public int kicks() {
    return shares.size();
  }

  public double kick(int stage) {
    return dt * shares.get(stage);
  }

  /** The drift before a kick or, for the stage after the last, the one that ends the step. */
  public double drift(int stage) {
    return ((stage > 0 ? kick(stage - 1) : 0) + (stage < kicks() ? kick(stage) : 0)) / 2;
  }
}
