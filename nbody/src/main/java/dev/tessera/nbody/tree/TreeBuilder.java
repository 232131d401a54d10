package dev.tessera.nbody.tree;

import static dev.tessera.nbody.tree.CellTree.COUNT;
import static dev.tessera.nbody.tree.CellTree.FIRST;
import static dev.tessera.nbody.tree.CellTree.MASS;
import static dev.tessera.nbody.tree.CellTree.MOMENTS;
import static dev.tessera.nbody.tree.CellTree.SOURCE_WIDTH;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * Builds one region's tree by halving the bodies' box along its longest side. The tree, and the
 * order that it puts the bodies in, follow from the set of bodies and not from their order.
 */
final class TreeBuilder {
  /** The most bodies in a leaf, as in tree.cu. */
  static final int LEAF = 16;

  /** Below this, bodies are split by their slots, which bounds tree.cu's stack. */
  private static final int DEEPEST = 96;

  private final CellTree tree = new CellTree();
  private final double[] sources;

  /** Each body's slot in the upper half, and its place in the input in the lower. */
  private final long[] tags;

  /** The third moments of the cells that are being built, two for each depth. */
  private final double[][] thirds = new double[2 * (DEEPEST + Integer.SIZE + 1)][10];

  private final double[] box = new double[6];

  /** Takes the sources, and reorders them. */
  TreeBuilder(double[] sources, IntUnaryOperator slotOf) {
    this.sources = sources;
    tags = new long[sources.length / SOURCE_WIDTH];
    Arrays.setAll(tags, body -> ((long) slotOf.applyAsInt(body) << Integer.SIZE) | body);
    tree.reserve(tags.length / 6, 0);
    tree.sources = sources;
    tree.sourceCount = tags.length;
    if (tags.length > 0) build(0, tags.length, 0, thirds[0]);
  }

  CellTree tree() {
    return tree;
  }

  /** Where the body at a place in the tree was in the input. */
  int originOf(int body) {
    return (int) tags[body];
  }

  private void build(int from, int to, int depth, double[] third) {
    int at = tree.addCell();
    tree.cells[at + FIRST] = from;
    tree.cells[at + COUNT] = to - from;
    Arrays.fill(third, 0);
    if (to - from <= LEAF) {
      sortBySlot(from, to);
      sumUp(at, from, to, third);
    } else {
      int middle = split(from, to, depth);
      build(from, middle, depth + 1, thirds[2 * depth + 2]);
      build(middle, to, depth + 1, thirds[2 * depth + 3]);
      tree.merge(at);
      shift(at + CellTree.WIDTH, at, thirds[2 * depth + 2], third);
      shift(tree.secondChild(at), at, thirds[2 * depth + 3], third);
    }
    tree.close(at);
    bound(at, from, to, third);
  }

  private int split(int from, int to, int depth) {
    BodyBoxes.enclose(sources, from, to, box, 0);
    int axis = 0;
    for (int other = 1; other < 3; other++) {
      if (box[3 + other] - box[other] > box[3 + axis] - box[axis]) axis = other;
    }
    if (box[axis] == box[3 + axis] || depth >= DEEPEST) return splitBySlot(from, to);
    double plane = Math.min(box[axis] / 2 + box[3 + axis] / 2, Math.nextDown(box[3 + axis]));
    plane = Math.max(plane, box[axis]);
    int low = from;
    for (int high = to - 1; ; swap(low, high)) {
      while (sources[SOURCE_WIDTH * low + axis] <= plane) low++;
      while (sources[SOURCE_WIDTH * high + axis] > plane) high--;
      if (low > high) return low;
    }
  }

  private int splitBySlot(int from, int to) {
    long[] sorted = Arrays.copyOfRange(tags, from, to);
    Arrays.sort(sorted);
    int low = from;
    for (int body = from; body < to; body++) {
      if (tags[body] < sorted[sorted.length / 2]) swap(low++, body);
    }
    return low;
  }

  private void sortBySlot(int from, int to) {
    for (int next = from + 1; next < to; next++) {
      for (int at = next; at > from && tags[at] < tags[at - 1]; at--) swap(at, at - 1);
    }
  }

  private void swap(int a, int b) {
    long tag = tags[a];
    tags[a] = tags[b];
    tags[b] = tag;
    for (int field = 0; field < SOURCE_WIDTH; field++) {
      double value = sources[SOURCE_WIDTH * a + field];
      sources[SOURCE_WIDTH * a + field] = sources[SOURCE_WIDTH * b + field];
      sources[SOURCE_WIDTH * b + field] = value;
    }
  }

  /** A leaf's moments, from its bodies. */
  private void sumUp(int at, int from, int to, double[] third) {
    double[] cells = tree.cells;
    int first = SOURCE_WIDTH * from;
    double mass = 0;
    for (int body = first; body < SOURCE_WIDTH * to; body += SOURCE_WIDTH) {
      mass += sources[body + 3];
      for (int i = 0; i < 3; i++) {
        cells[at + i] += sources[body + 3] * (sources[body + i] - sources[first + i]);
      }
    }
    double perMass = mass > 0 ? 1 / mass : 0;
    cells[at + MASS] = mass;
    for (int i = 0; i < 3; i++) cells[at + i] = sources[first + i] + cells[at + i] * perMass;
    for (int body = first; body < SOURCE_WIDTH * to; body += SOURCE_WIDTH) {
      double x = sources[body] - cells[at];
      double y = sources[body + 1] - cells[at + 1];
      double z = sources[body + 2] - cells[at + 2];
      double share = sources[body + 3] * perMass;
      cells[at + MOMENTS] += share * x * x;
      cells[at + MOMENTS + 1] += share * x * y;
      cells[at + MOMENTS + 2] += share * x * z;
      cells[at + MOMENTS + 3] += share * y * y;
      cells[at + MOMENTS + 4] += share * y * z;
      cells[at + MOMENTS + 5] += share * z * z;
      addPoint(third, sources[body + 3], x, y, z);
    }
  }

  /** In the order xxx, xxy, xxz, xyy, xyz, xzz, yyy, yyz, yzz, zzz. */
  private static void addPoint(double[] third, double mass, double x, double y, double z) {
    double xx = mass * x * x;
    double yy = mass * y * y;
    double zz = mass * z * z;
    third[0] += xx * x;
    third[1] += xx * y;
    third[2] += xx * z;
    third[3] += yy * x;
    third[4] += mass * x * y * z;
    third[5] += zz * x;
    third[6] += yy * y;
    third[7] += yy * z;
    third[8] += zz * y;
    third[9] += zz * z;
  }

  /** Adds a child's third moments, moved to its parent's centre. */
  private void shift(int child, int parent, double[] own, double[] third) {
    double[] cells = tree.cells;
    double mass = cells[child + MASS];
    double x = cells[child] - cells[parent];
    double y = cells[child + 1] - cells[parent + 1];
    double z = cells[child + 2] - cells[parent + 2];
    double xx = mass * cells[child + MOMENTS];
    double xy = mass * cells[child + MOMENTS + 1];
    double xz = mass * cells[child + MOMENTS + 2];
    double yy = mass * cells[child + MOMENTS + 3];
    double yz = mass * cells[child + MOMENTS + 4];
    double zz = mass * cells[child + MOMENTS + 5];
    addPoint(third, mass, x, y, z);
    third[0] += own[0] + 3 * xx * x;
    third[1] += own[1] + xx * y + 2 * xy * x;
    third[2] += own[2] + xx * z + 2 * xz * x;
    third[3] += own[3] + yy * x + 2 * xy * y;
    third[4] += own[4] + xy * z + xz * y + yz * x;
    third[5] += own[5] + zz * x + 2 * xz * z;
    third[6] += own[6] + 3 * yy * y;
    third[7] += own[7] + yy * z + 2 * yz * y;
    third[8] += own[8] + zz * y + 2 * yz * z;
    third[9] += own[9] + 3 * zz * z;
  }

  /** What a walk needs to judge a cell. */
  private void bound(int at, int from, int to, double[] t) {
    double[] cells = tree.cells;
    double reach2 = 0;
    double fourth = 0;
    for (int body = SOURCE_WIDTH * from; body < SOURCE_WIDTH * to; body += SOURCE_WIDTH) {
      double x = sources[body] - cells[at];
      double y = sources[body + 1] - cells[at + 1];
      double z = sources[body + 2] - cells[at + 2];
      double r2 = x * x + y * y + z * z;
      if (r2 > reach2 && sources[body + 3] > 0) reach2 = r2;
      fourth += sources[body + 3] * r2 * r2;
    }
    cells[at + CellTree.REACH] = reach2;
    double third2 =
        t[0] * t[0]
            + t[6] * t[6]
            + t[9] * t[9]
            + 6 * t[4] * t[4]
            + 3
                * (t[1] * t[1]
                    + t[2] * t[2]
                    + t[3] * t[3]
                    + t[5] * t[5]
                    + t[7] * t[7]
                    + t[8] * t[8]);
    if (cells[at + MASS] == 0) return;
    cells[at + CellTree.THIRD] = Math.sqrt(third2) / cells[at + MASS];
    cells[at + CellTree.FOURTH] = CellTree.fourthOrderShare(cells, at) * fourth / cells[at + MASS];
  }
}
