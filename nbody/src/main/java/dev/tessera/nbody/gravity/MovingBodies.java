package dev.tessera.nbody.gravity;

import dev.tessera.graph.Handle;

/** Bodies inside a program, as an integrator sees them: with no word on how forces are found. */
public interface MovingBodies {
  /** x += time v. It must come before any use of forces, and stops the run if a body is lost. */
  void drift(double time, long step);

  /** v += time a(x) */
  void kick(double time);

  /**
   * A double for each of the first blocks. Together they are the sum of m m' / r over all pairs.
   */
  Handle[] binding();

  /** The bodies as they are now, in their blocks, for the caller to keep or discard. */
  Handle[] frame();

  void discard();
}
