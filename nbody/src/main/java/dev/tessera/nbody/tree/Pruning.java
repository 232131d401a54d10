package dev.tessera.nbody.tree;

import static dev.tessera.nbody.tree.CellTree.COUNT;
import static dev.tessera.nbody.tree.CellTree.FIRST;
import static dev.tessera.nbody.tree.CellTree.MASS;
import static dev.tessera.nbody.tree.CellTree.REACH;
import static dev.tessera.nbody.tree.CellTree.SPAN;
import static dev.tessera.nbody.tree.CellTree.WIDTH;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Copies as much of other regions' trees as the walks of some boxes can reach. */
final class Pruning {
  /** A GPU rounds otherwise, and must still want no cell that was left out. */
  private static final double MARGIN = 0.999;

  private final CellTree into = new CellTree();
  private final double[] demands;
  private final double softening2;

  /** A stack of lists: for each open cell, the demands that it does not satisfy. */
  private int[] unmet;

  Pruning(double[] demands, double softening2) {
    this.demands = demands;
    this.softening2 = softening2;
    unmet =
        IntStream.range(0, demands.length / BodyBoxes.WIDTH)
            .map(box -> BodyBoxes.WIDTH * box)
            .toArray();
  }

  /** The cells of a tree that have many bodies, and their children. */
  static CellTree crownOf(CellTree tree, int many) {
    CellTree crown = new CellTree();
    if (tree.cellCount > 0) addCrown(tree, 0, many, crown);
    return crown;
  }

  /** What is needed of one tree. */
  CellTree of(DoubleBuffer tree) {
    if (CellTree.countOf(tree) > 0) {
      copy(tree, CellTree.HEADER, 0, demands.length / BodyBoxes.WIDTH);
    }
    return into;
  }

  /**
   * One tree over all regions, whose first sources are those of the region that makes the demands.
   * It is the same whether the others' trees are whole or were pruned for these demands and more.
   */
  CellTree around(int own, List<DoubleBuffer> trees, double[] cuts) {
    into.appendSources(trees.get(own));
    join(own, trees, cuts, 0, trees.size(), Regions.next(cuts, 0, true));
    return into;
  }

  private static void addCrown(CellTree tree, int from, int many, CellTree crown) {
    int at = crown.addCell();
    System.arraycopy(tree.cells, from, crown.cells, at, WIDTH);
    crown.cells[at + COUNT] = 0;
    if (tree.cells[from + COUNT] > many && tree.cells[from + SPAN] > 1) {
      addCrown(tree, from + WIDTH, many, crown);
      addCrown(tree, tree.secondChild(from), many, crown);
    }
    crown.close(at);
  }

  /** The cells above the regions are the cuts'. */
  private void join(int own, List<DoubleBuffer> trees, double[] cuts, int from, int to, int cut) {
    if (to - from > 1) {
      int at = into.addCell();
      join(own, trees, cuts, from, cut, Regions.next(cuts, cut, false));
      join(own, trees, cuts, cut, to, Regions.next(cuts, cut, true));
      into.close(at);
      into.merge(at);
      bound(at);
      into.cells[at + COUNT] = from <= own && own < to ? Integer.MAX_VALUE : 0;
    } else if (CellTree.countOf(trees.get(from)) == 0) {
      into.close(into.addCell());
    } else if (from == own) {
      into.appendCells(trees.get(own));
    } else {
      of(trees.get(from));
    }
  }

  /** Upper bounds, since the regions' third moments are not at hand. */
  private void bound(int at) {
    double[] cells = into.cells;
    double reach = 0;
    for (int child : new int[] {at + WIDTH, into.secondChild(at)}) {
      if (cells[child + MASS] == 0) continue;
      double apart2 = 0;
      for (int axis = 0; axis < 3; axis++) {
        apart2 += Math.pow(cells[child + axis] - cells[at + axis], 2);
      }
      reach = Math.max(reach, Math.sqrt(apart2) + Math.sqrt(cells[child + REACH]));
    }
    int moments = at + CellTree.MOMENTS;
    double second = cells[moments] + cells[moments + 3] + cells[moments + 5];
    cells[at + REACH] = reach * reach;
    cells[at + CellTree.THIRD] = second * reach;
    cells[at + CellTree.FOURTH] = second * reach * reach;
  }

  private void copy(DoubleBuffer tree, int from, int firstDemand, int endOfDemands) {
    int at = into.addCell();
    tree.get(from, into.cells, at, WIDTH);
    int end = filter(into.cells, at, firstDemand, endOfDemands);
    int count = (int) into.cells[at + COUNT];
    into.cells[at + COUNT] = 0;
    if (end > endOfDemands && into.cells[at + SPAN] > 1) {
      copy(tree, from + WIDTH, endOfDemands, end);
      copy(tree, from + WIDTH + WIDTH * (int) tree.get(from + WIDTH + SPAN), endOfDemands, end);
    } else if (end > endOfDemands && count > 0) {
      int start = CellTree.sourcesOf(tree) + CellTree.SOURCE_WIDTH * (int) into.cells[at + FIRST];
      int first = into.addSources(tree, start, count);
      into.cells[at + FIRST] = first;
      into.cells[at + COUNT] = count;
    }
    into.close(at);
  }

  /** Pushes those of the top list that would open a cell, and returns the end of the stack. */
  private int filter(double[] cells, int at, int from, int to) {
    if (cells[at + MASS] == 0) return to;
    if (unmet.length < 2 * to - from) unmet = Arrays.copyOf(unmet, 2 * to);
    int end = to;
    for (int i = from; i < to; i++) {
      int box = unmet[i];
      double distance2 =
          BodyBoxes.squaredDistance(demands, box, cells[at], cells[at + 1], cells[at + 2]);
      unmet[end] = box;
      if (!CellTree.suffices(
          cells, at, MARGIN * (distance2 + softening2), demands[box + BodyBoxes.LIMIT])) {
        end++;
      }
    }
    return end;
  }
}
