package dev.tessera.nbody.tree;

import dev.tessera.graph.CpuCall;
import java.nio.DoubleBuffer;
import java.util.Arrays;

/**
 * A binary tree in two arrays. Cells are in preorder: the first child follows its parent, and the
 * second the first's span. A source is x, y, z and mass. In a handle, the number of cells comes
 * first, then the cells, then the sources. tree.cu has the same layout.
 */
final class CellTree {
  static final int WIDTH = 16;
  static final int SOURCE_WIDTH = 4;

  /** The doubles ahead of a handle's cells, which keep those on cache lines. */
  static final int HEADER = 8;

  /** After the centre of mass: the square of the farthest body's distance from it. */
  static final int REACH = 3;

  /** The sizes, over the mass, of the two orders that the expansion leaves out first. */
  static final int THIRD = 4;

  static final int FOURTH = 5;

  /** The cells of the subtree. With 1 and no bodies, the cell was pruned and cannot be opened. */
  static final int SPAN = 6;

  static final int MASS = 7;
  static final int FIRST = 8;
  static final int COUNT = 9;

  /** The second moments over the mass: xx, xy, xz, yy, yz and zz. */
  static final int MOMENTS = 10;

  /** The square of the largest reach over distance at which the expansion is trusted. */
  static final double WIDEST = 0.64;

  double[] cells = new double[64 * WIDTH];
  double[] sources = new double[64 * SOURCE_WIDTH];
  int cellCount;
  int sourceCount;

  /** A handle's tree. */
  static CellTree of(DoubleBuffer stored) {
    CellTree tree = new CellTree();
    tree.appendCells(stored);
    tree.appendSources(stored);
    return tree;
  }

  static int countOf(DoubleBuffer stored) {
    return (int) stored.get(0);
  }

  static int bodiesOf(DoubleBuffer stored) {
    return (stored.limit() - sourcesOf(stored)) / SOURCE_WIDTH;
  }

  static int sourcesOf(DoubleBuffer stored) {
    return HEADER + WIDTH * countOf(stored);
  }

  /** Whether a cell may stand for its bodies, if it must err by less than the root of a limit. */
  static boolean suffices(double[] cells, int at, double distance2, double limit) {
    double third = cells[at + THIRD] * cells[at + MASS];
    double fourth = cells[at + FOURTH] * cells[at + MASS];
    double cube = distance2 * distance2 * distance2;
    return cells[at + REACH] < WIDEST * distance2
        && third * third * distance2 + fourth * fourth <= limit * cube * cube;
  }

  /** The fourth order's size over the sum of m r^4. Most cancels in a cube, and none in a line. */
  static double fourthOrderShare(double[] cells, int at) {
    int s = at + MOMENTS;
    double trace = cells[s] + cells[s + 3] + cells[s + 5];
    double squares =
        cells[s] * cells[s]
            + cells[s + 3] * cells[s + 3]
            + cells[s + 5] * cells[s + 5]
            + 2
                * (cells[s + 1] * cells[s + 1]
                    + cells[s + 2] * cells[s + 2]
                    + cells[s + 4] * cells[s + 4]);
    return trace > 0 ? 0.4 + 6 * Math.sqrt(Math.max(0, squares / trace / trace - 1.0 / 3)) : 0;
  }

  /** Returns where the new cell starts in {@link #cells}, which may be a new array. */
  int addCell() {
    reserve(1, 0);
    return WIDTH * cellCount++;
  }

  /** Sets a cell's span, once its subtree has been added. */
  void close(int at) {
    cells[at + SPAN] = cellCount - at / WIDTH;
  }

  /** Returns the first one's index. */
  int addSources(DoubleBuffer from, int start, int count) {
    reserve(0, count);
    from.get(start, sources, SOURCE_WIDTH * sourceCount, SOURCE_WIDTH * count);
    sourceCount += count;
    return sourceCount - count;
  }

  void appendCells(DoubleBuffer stored) {
    int count = countOf(stored);
    reserve(count, 0);
    stored.get(HEADER, cells, WIDTH * cellCount, WIDTH * count);
    cellCount += count;
  }

  void appendSources(DoubleBuffer stored) {
    addSources(stored, sourcesOf(stored), bodiesOf(stored));
  }

  int secondChild(int at) {
    return at + WIDTH + WIDTH * (int) cells[at + WIDTH + SPAN];
  }

  /** Gives a cell the mass, the centre and the second moments of its two children. */
  void merge(int at) {
    int a = at + WIDTH;
    int b = secondChild(at);
    double mass = cells[a + MASS] + cells[b + MASS];
    double ofB = mass > 0 ? cells[b + MASS] / mass : 0;
    double ofA = mass > 0 ? cells[a + MASS] / mass : 1;
    int heavier = ofA < ofB ? b : a;
    cells[at + MASS] = mass;
    for (int i = 0, moment = MOMENTS; i < 3; i++) {
      double apart = cells[b + i] - cells[a + i];
      cells[at + i] = cells[heavier + i] + (heavier == a ? ofB : -ofA) * apart;
      for (int j = i; j < 3; j++, moment++) {
        cells[at + moment] =
            ofA * cells[a + moment]
                + ofB * cells[b + moment]
                + ofA * ofB * apart * (cells[b + j] - cells[a + j]);
      }
    }
  }

  void store(CpuCall call, int operand) {
    call.setLength(
        operand,
        Math.toIntExact(HEADER + (long) WIDTH * cellCount + (long) SOURCE_WIDTH * sourceCount));
    call.doubles(operand)
        .put(Arrays.copyOf(new double[] {cellCount}, HEADER))
        .put(cells, 0, WIDTH * cellCount)
        .put(sources, 0, SOURCE_WIDTH * sourceCount);
  }

  void reserve(int moreCells, int moreSources) {
    cells = atLeast(cells, WIDTH * (cellCount + moreCells));
    sources = atLeast(sources, SOURCE_WIDTH * (sourceCount + moreSources));
  }

  private static double[] atLeast(double[] values, int length) {
    return length <= values.length ? values : Arrays.copyOf(values, length + length / 2);
  }
}
