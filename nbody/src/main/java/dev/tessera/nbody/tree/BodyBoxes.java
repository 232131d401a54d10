package dev.tessera.nbody.tree;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Lists of boxes, each around a run of a region's bodies, with the square of the error that one
 * cell's pull on them may have. Groups are such boxes, and so is what a region demands of others.
 */
final class BodyBoxes {
  /** The least x, y and z, then the greatest, and then these. */
  static final int LIMIT = 6;

  static final int FIRST = 7;
  static final int COUNT = 8;

  /** The interactions that a group's walk has taken. */
  static final int WORK = 9;

  static final int WIDTH = 10;

  /** The most bodies that share a walk, as in tree.cu. */
  static final int GROUP = 64;

  private BodyBoxes() {}

  /** What a region demands of others has about so many boxes, and its crown as many leaves. */
  static int coarseSize(CellTree tree) {
    return Math.max(GROUP, tree.sourceCount / 32);
  }

  /** The largest cells of a region's tree that have at most so many bodies, with no limit yet. */
  static double[] of(CellTree tree, int most) {
    int[] found = new int[tree.cellCount];
    int count = 0;
    for (int at = 0; at < CellTree.WIDTH * tree.cellCount; ) {
      boolean small = tree.cells[at + CellTree.COUNT] <= most;
      if (small) found[count++] = at;
      at += CellTree.WIDTH * (small ? (int) tree.cells[at + CellTree.SPAN] : 1);
    }
    double[] boxes = new double[WIDTH * count];
    for (int i = 0, at = 0; i < count; i++, at += WIDTH) {
      boxes[at + FIRST] = tree.cells[found[i] + CellTree.FIRST];
      boxes[at + COUNT] = tree.cells[found[i] + CellTree.COUNT];
      boxes[at + LIMIT] = Double.POSITIVE_INFINITY;
      enclose(tree.sources, (int) boxes[at + FIRST], end(boxes, at), boxes, at);
    }
    return boxes;
  }

  /** Fewer boxes that demand no less: each joins the groups that start in one of some others. */
  static double[] joined(double[] groups, double[] larger) {
    double[] boxes = new double[Math.min(groups.length, larger.length)];
    int last = -WIDTH;
    for (int at = 0, around = -WIDTH; at < groups.length; at += WIDTH) {
      if (around >= 0 && groups[at + FIRST] < end(larger, around)) {
        for (int axis = 0; axis < 3; axis++) {
          boxes[last + axis] = Math.min(boxes[last + axis], groups[at + axis]);
          boxes[last + 3 + axis] = Math.max(boxes[last + 3 + axis], groups[at + 3 + axis]);
        }
        boxes[last + LIMIT] = Math.min(boxes[last + LIMIT], groups[at + LIMIT]);
        boxes[last + COUNT] = end(groups, at) - boxes[last + FIRST];
      } else {
        while (around < 0 || groups[at + FIRST] >= end(larger, around)) around += WIDTH;
        last += WIDTH;
        System.arraycopy(groups, at, boxes, last, WIDTH);
      }
    }
    return Arrays.copyOf(boxes, last + WIDTH);
  }

  static double work(double[] groups) {
    return IntStream.range(0, groups.length / WIDTH)
        .mapToDouble(group -> groups[WIDTH * group + WORK])
        .sum();
  }

  static int end(double[] boxes, int at) {
    return (int) (boxes[at + FIRST] + boxes[at + COUNT]);
  }

  /** Rounding keeps it monotone: a box inside another is never nearer. */
  static double squaredDistance(double[] boxes, int at, double x, double y, double z) {
    double dx = outside(boxes[at] - x, x - boxes[at + 3]);
    double dy = outside(boxes[at + 1] - y, y - boxes[at + 4]);
    double dz = outside(boxes[at + 2] - z, z - boxes[at + 5]);
    return (dx * dx + dy * dy + dz * dz) / 4;
  }

  static void enclose(double[] sources, int from, int to, double[] box, int at) {
    for (int axis = 0; axis < 3; axis++) {
      double least = sources[CellTree.SOURCE_WIDTH * from + axis];
      double most = least;
      for (int i = CellTree.SOURCE_WIDTH * from + axis;
          i < CellTree.SOURCE_WIDTH * to;
          i += CellTree.SOURCE_WIDTH) {
        if (sources[i] < least) least = sources[i];
        if (sources[i] > most) most = sources[i];
      }
      box[at + axis] = least;
      box[at + 3 + axis] = most;
    }
  }

  /** Twice whichever is positive, or 0, without the branches that a walk would mispredict. */
  private static double outside(double below, double above) {
    return (below + Math.abs(below)) + (above + Math.abs(above));
  }
}
