package dev.tessera.nbody.tree;

import static dev.tessera.nbody.tree.CellTree.SOURCE_WIDTH;
import static dev.tessera.nbody.tree.CellTree.WIDTH;
import static dev.tessera.nbody.tree.PullLoops.CAPACITY;
import static dev.tessera.nbody.tree.PullLoops.STRIDE;
import static dev.tessera.nbody.tree.PullLoops.SUMS;

import dev.tessera.nbody.gravity.ForceLoops;
import dev.tessera.nbody.gravity.ForceLoopsProvider;
import java.nio.DoubleBuffer;
import java.util.Arrays;

/** A core's walk of a tree, for one group after another. tree.cu does the same on a GPU. */
final class Walk {
  /** A body's pull is its acceleration, and then these. */
  static final int POTENTIAL = 3;

  /** The summed squares of the cells' errors. */
  static final int ERROR = 4;

  static final int PULL_WIDTH = 5;

  /** Under this tolerance, FP32 would too often have to be done again. */
  static final double LEAST_IN_FP32 = 1e-5;

  private static final ThreadLocal<PullLoops> FLOATS = loops("FloatPullLoops");
  private static final ThreadLocal<PullLoops> DOUBLES = loops("DoublePullLoops");

  private final double[] cells;
  private final double[] sources;
  private final double softening2;
  private final double tolerance;
  private final int[] farCells;
  private final int[] nearBodies;
  private final double[] centre = new double[3];
  private final double[] target = new double[4];
  private final double[] sums = new double[SUMS * BodyBoxes.GROUP];
  private int farCount;
  private int nearCount;

  /** The bodies in hand. */
  private int first;

  private int end;

  Walk(CellTree tree, ErrorBudget budget) {
    cells = tree.cells;
    sources = tree.sources;
    softening2 = budget.softening2();
    tolerance = budget.tolerance();
    farCells = new int[tree.cellCount];
    nearBodies = new int[tree.sourceCount + 1];
    target[3] = softening2;
  }

  private static ThreadLocal<PullLoops> loops(String name) {
    return ForceLoopsProvider.perThread(PullLoops.class, name, PlainPullLoops::new);
  }

  /** Sets the pulls of the groups' bodies, and each group's work. */
  void run(double[] groups, DoubleBuffer pulls) {
    for (int group = 0; group < groups.length; group += BodyBoxes.WIDTH) {
      first = (int) groups[group + BodyBoxes.FIRST];
      end = BodyBoxes.end(groups, group);
      list(groups, group);
      double radius = 0;
      for (int axis = 0; axis < 3; axis++) {
        centre[axis] = (groups[group + axis] + groups[group + 3 + axis]) / 2;
        radius += centre[axis] - groups[group + axis];
      }
      if (tolerance >= LEAST_IN_FP32) sum(FLOATS.get());
      if (tolerance < LEAST_IN_FP32 || !isSound(radius)) {
        // Moving the origin would round the positions of close pairs.
        Arrays.fill(centre, 0);
        sum(DOUBLES.get());
      }
      for (int body = first; body < end; body++) {
        for (int k = 0; k < PULL_WIDTH; k++) {
          pulls.put(PULL_WIDTH * body + k, sums[SUMS * (body - first) + k]);
        }
      }
      groups[group + BodyBoxes.WORK] = (double) (end - first) * (nearCount + 2 * farCount);
    }
  }

  /** Lists the cells that stand for their bodies, and the other bodies, the group's own first. */
  private void list(double[] groups, int group) {
    double limit = groups[group + BodyBoxes.LIMIT];

    farCount = 0;
    nearCount = 0;
    for (int body = first; body < end; body++) nearBodies[nearCount++] = SOURCE_WIDTH * body;
    for (int at = 0, last = WIDTH * (int) cells[CellTree.SPAN]; at < last; ) {
      double outside2 =
          BodyBoxes.squaredDistance(groups, group, cells[at], cells[at + 1], cells[at + 2]);

      int span = (int) cells[at + CellTree.SPAN];
      if (cells[at + CellTree.MASS] == 0) {
        at += WIDTH * span;
      } else if (CellTree.suffices(cells, at, outside2 + softening2, limit)
          && (outside2 > 2 * cells[at + CellTree.REACH] || !overlaps(at))) {
        farCells[farCount++] = at;

        at += WIDTH * span;
      } else {
        if (span == 1 && !overlaps(at)) listBodiesOf(at);
        at += WIDTH;
      }
    }
  }

  /** Whether a cell has any of the group's bodies, which must not pull at themselves. */
  private boolean overlaps(int at) {
    return cells[at + CellTree.FIRST] < end
        && cells[at + CellTree.FIRST] + cells[at + CellTree.COUNT] > first
        && cells[at + CellTree.COUNT] > 0;
  }

  private void listBodiesOf(int at) {
    int from = SOURCE_WIDTH * (int) cells[at + CellTree.FIRST];
    int to = from + SOURCE_WIDTH * (int) cells[at + CellTree.COUNT];
    if (from == to) throw new IllegalStateException("A walk has opened a cell that was pruned");
    for (int source = from; source < to; source += SOURCE_WIDTH) {
      nearBodies[nearCount] = source;
      if (sources[source + 3] > 0) nearCount++;
    }
  }

  private void sum(PullLoops loops) {
    Arrays.fill(sums, 0);
    for (int from = 0; from < nearCount; from += CAPACITY) {
      int count = Math.min(CAPACITY, nearCount - from);
      for (int j = 0; j < count; j++) load(loops, j, nearBodies[from + j]);
      pad(loops, count, SOURCE_WIDTH);
      for (int i = 0; i < end - first; i++) {
        if (from == 0) blank(loops, i, SOURCE_WIDTH);
        loops.pullOfBodies(count, aimAt(i), sums, SUMS * i);
        if (from == 0) load(loops, i, nearBodies[i]);
      }
    }
    for (int from = 0; from < farCount; from += CAPACITY) {
      int count = Math.min(CAPACITY, farCount - from);
      for (int j = 0; j < count; j++) loadCell(loops, j, farCells[from + j]);
      pad(loops, count, PullLoops.CELL_FIELDS);
      for (int i = 0; i < end - first; i++) loops.pullOfCells(count, aimAt(i), sums, SUMS * i);
    }
  }

  /**
   * Whether rounding, of positions and of sums, has kept well within the tolerance and the range.
   */
  private boolean isSound(double radius) {
    for (int at = 0; at < SUMS * (end - first); at += SUMS) {
      double pull =
          Math.sqrt(
              sums[at] * sums[at] + sums[at + 1] * sums[at + 1] + sums[at + 2] * sums[at + 2]);
      double tides = sums[at + PULL_WIDTH];
      double rounding = 0x1p-24 * (radius * tides + Math.sqrt(sums[at + POTENTIAL] * tides));
      if (!(rounding < tolerance / 4 * pull && pull > 1e-10 && pull + sums[at + ERROR] < 1e30)) {
        return false;
      }
    }
    return true;
  }

  private double[] aimAt(int member) {
    for (int axis = 0; axis < 3; axis++) {
      target[axis] = sources[SOURCE_WIDTH * (first + member) + axis] - centre[axis];
    }
    return target;
  }

  private void load(PullLoops loops, int j, int source) {
    // Two massless bodies may be at one point.
    if (sources[source + 3] == 0) {
      blank(loops, j, SOURCE_WIDTH);
      return;
    }
    for (int axis = 0; axis < 3; axis++) {
      loops.set(axis * STRIDE + j, sources[source + axis] - centre[axis]);
    }
    loops.set(3 * STRIDE + j, sources[source + 3]);
  }

  private void loadCell(PullLoops loops, int j, int at) {
    for (int axis = 0; axis < 3; axis++) {
      loops.set(axis * STRIDE + j, cells[at + axis] - centre[axis]);
    }
    loops.set(3 * STRIDE + j, cells[at + CellTree.MASS]);
    for (int k = 0; k < 6; k++) loops.set((4 + k) * STRIDE + j, cells[at + CellTree.MOMENTS + k]);
    loops.set(10 * STRIDE + j, cells[at + CellTree.THIRD]);
    loops.set(11 * STRIDE + j, cells[at + CellTree.FOURTH]);
  }

  private static void pad(PullLoops loops, int count, int fields) {
    for (int j = count; j % PullLoops.LANES != 0; j++) blank(loops, j, fields);
  }

  private static void blank(PullLoops loops, int j, int fields) {
    for (int field = 0; field < fields; field++) {
      loops.set(field * STRIDE + j, field < 3 ? ForceLoops.NOWHERE : 0);
    }
  }
}
