package dev.tessera.nbody;

import dev.tessera.error.BadInputException;

/** How gravity's forces are found. */
public enum Solver {
  /** Over all pairs, exactly. */
  DIRECT,

  /** By a Barnes-Hut tree, within a tolerance. */
  TREE;

  /**
   * The solver of a name, in any case.
   *
   * @throws BadInputException with the nearest valid name
   */
  public static Solver named(String name) {
    return Arguments.choice("solver", name, values());
  }
}
