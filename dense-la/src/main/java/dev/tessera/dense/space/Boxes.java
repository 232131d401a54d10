package dev.tessera.dense.space;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** Knows which blocks of points lie so far apart that their covariances are smooth. */
public final class Boxes implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The least distance of far blocks, as a share of the larger one's diameter. */
  private static final double SEPARATION = 0.3;

  /**
   * In ranges. Between larger blocks, a few points might covary unseen by the others, so the blocks
   * must lie further apart: up to where an RBF has vanished.
   */
  private static final double SMALL = 3;

  private static final double OUT_OF_REACH = 8;

  /** Past this, no blocks lie apart, and their boxes would only weigh the program down. */
  private static final int MOST_AXES = 64;

  private final int[] axesByLeaf;
  private final List<Box> boxes;

  /** With no blocks yet. Each of a kernel's leaves has its own axes, and must see blocks apart. */
  public Boxes(int[] axesByLeaf) {
    this(axesByLeaf, List.of());
  }

  private Boxes(int[] axesByLeaf, List<Box> boxes) {
    this.axesByLeaf = axesByLeaf;
    this.boxes = boxes;
  }

  /** With the blocks of more points after its own. */
  public Boxes followedBy(double[][] places, int[] order, int block) {
    List<Box> all = new ArrayList<>(boxes);
    for (int from = 0; from < order.length && canBeFar(places[0].length); from += block) {
      all.add(Box.around(places, order, from, Math.min(from + block, order.length)));
    }
    return new Boxes(axesByLeaf, all);
  }

  public boolean areFar(int first, int second) {
    if (boxes.isEmpty() || first == second) return false;
    Box a = boxes.get(first);
    Box b = boxes.get(second);
    for (int leaf = 0, from = 0; leaf < axesByLeaf.length; from += axesByLeaf[leaf++]) {
      int to = from + axesByLeaf[leaf];
      double diameter = Math.max(a.diameter(from, to), b.diameter(from, to));
      double least = Math.max(SEPARATION * diameter, Math.min(diameter - SMALL, OUT_OF_REACH));
      if (a.distance(b, from, to) < least) return false;
    }
    return true;
  }

  static boolean canBeFar(int axes) {
    return axes <= MOST_AXES;
  }
}
