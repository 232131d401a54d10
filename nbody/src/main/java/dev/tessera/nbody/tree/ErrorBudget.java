package dev.tessera.nbody.tree;

import static dev.tessera.nbody.tree.CellTree.WIDTH;

import java.io.Serializable;
import java.util.Arrays;

/**
 * Turns the tolerance into a limit for each group. The constants were fitted on spheres, discs,
 * lattices and lines; TreeTest holds the outcome.
 */
record ErrorBudget(double tolerance, double softening2) implements Serializable {
  /** Of the tolerated error, the share that one cell gets at 1e-2. Finer walks have more cells. */
  private static final double SHARE_OF_A_CELL = 0.07;

  /** A body's error, at worst in a ring, over the root of its walk's summed squares. */
  private static final double TAIL = 2.5;

  /** The square of the reach over distance at which a guess opens a cell. */
  private static final double COARSE = 0.5;

  /** Sets each group's limit from a coarse walk for the centre of the box that it lies in. */
  void guess(CellTree tree, double[] larger, double[] groups) {
    double share = SHARE_OF_A_CELL * tolerance * StrictMath.pow(tolerance / 1e-2, 0.3);
    for (int box = 0, at = 0; box < larger.length; box += BodyBoxes.WIDTH) {
      double limit = share * share * squaredPull(tree, larger, box);
      for (;
          at < groups.length && groups[at + BodyBoxes.FIRST] < BodyBoxes.end(larger, box);
          at += BodyBoxes.WIDTH) {
        groups[at + BodyBoxes.LIMIT] = limit;
      }
    }
  }

  /**
   * The groups with a body whose pull has turned out too small for its error, with lower limits.
   */
  double[] tooCoarse(double[] groups, double[] pulls) {
    double[] again = new double[groups.length];
    int end = 0;
    for (int at = 0; at < groups.length; at += BodyBoxes.WIDTH) {
      double limit = groups[at + BodyBoxes.LIMIT];
      for (int body = (int) groups[at + BodyBoxes.FIRST];
          body < BodyBoxes.end(groups, at);
          body++) {
        limit =
            Math.min(limit, limitFor(pulls, Walk.PULL_WIDTH * body, groups[at + BodyBoxes.LIMIT]));
      }
      if (!(limit < groups[at + BodyBoxes.LIMIT])) continue;
      System.arraycopy(groups, at, again, end, BodyBoxes.WIDTH);
      again[end + BodyBoxes.LIMIT] = limit;
      end += BodyBoxes.WIDTH;
    }
    return Arrays.copyOf(again, end);
  }

  private double limitFor(double[] pulls, int at, double used) {
    double pull =
        Math.sqrt(
            pulls[at] * pulls[at] + pulls[at + 1] * pulls[at + 1] + pulls[at + 2] * pulls[at + 2]);
    double error = TAIL * Math.sqrt(pulls[at + Walk.ERROR]);
    if (error <= tolerance * pull) return used;
    // A pull that drowns in its error may be none at all, as at a centre of symmetry.
    double allowed = tolerance * Math.max(pull - error, 1e-3 * error);
    // The summed error falls about as one cell's to the power 3/4.
    return Math.min(used, error * error) * StrictMath.pow(0.45 * allowed / error, 8.0 / 3);
  }

  private double squaredPull(CellTree tree, double[] groups, int group) {
    double[] cells = tree.cells;
    double x = (groups[group] + groups[group + 3]) / 2;
    double y = (groups[group + 1] + groups[group + 4]) / 2;
    double z = (groups[group + 2] + groups[group + 5]) / 2;
    double blur2 =
        softening2
            + Math.pow(groups[group] - x, 2)
            + Math.pow(groups[group + 1] - y, 2)
            + Math.pow(groups[group + 2] - z, 2);
    double ax = 0;
    double ay = 0;
    double az = 0;
    for (int at = 0; at < WIDTH * tree.cellCount; ) {
      double dx = cells[at] - x;
      double dy = cells[at + 1] - y;
      double dz = cells[at + 2] - z;
      double r2 = dx * dx + dy * dy + dz * dz + blur2;
      boolean wide = cells[at + CellTree.REACH] > COARSE * r2;
      if (wide && cells[at + CellTree.SPAN] > 1) {
        at += WIDTH;
        continue;
      }
      if (wide) r2 += cells[at + CellTree.REACH] / 2;
      double pull = r2 > 0 ? cells[at + CellTree.MASS] / (r2 * Math.sqrt(r2)) : 0;
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
      at += WIDTH * (int) cells[at + CellTree.SPAN];
    }
    return ax * ax + ay * ay + az * az;
  }
}
