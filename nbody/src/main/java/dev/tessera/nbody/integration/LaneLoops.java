package dev.tessera.nbody.integration;

/**
 * The inner loops over {@link Lanes}. None fuses a multiply and an add, so all give the same bits.
 */
public interface LaneLoops {
  /** A multiple of every vector's lanes. */
  int GROUP = 8;

  /** Sets the trial positions, at a share of each lane's substep, from weights of the terms. */
  void predict(Lanes lanes, double share, double[] weights);

  /** Sets a node's term from the trial accelerations, given the polynomials' values there. */
  void correct(Lanes lanes, int node, double[] values);

  /** Sets the accelerations at the trial positions, and lowers each lane's nearest distance. */
  void pull(Lanes lanes, int sources, double softening2);

  /** Adds a multiple of one row to another. */
  void advance(Lanes lanes, int row, double factor, int rate);
}
