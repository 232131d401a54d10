package dev.tessera.dense.kernel;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The covariances of two blocks that lie far apart, from a few of their rows and columns: adaptive
 * cross approximation. It ends when both the last cross and what is left of some watched lines are
 * small. Half of those are a block's first, whose points are spread over all of it, outliers
 * included. The others are from anywhere in it, so that a tight clump counts by its number.
 */
final class Crosses {
  private static final int WATCHED = 4;

  /** When all seems done, so many are. */
  private static final int CHECKED = 20;

  /** Its multiples fall evenly. */
  private static final double GOLDEN = (Math.sqrt(5) - 1) / 2;

  /** Both signs of convergence are estimates, so they must be this far under the error. */
  private static final double MARGIN = 32;

  /** One block, and lines that run over its points. */
  private static final class Side {
    final double[][] coordinates;
    final Covariances.Line line;
    final List<double[]> factors = new ArrayList<>();

    /** By the other block's point. */
    final Map<Integer, double[]> watched = new LinkedHashMap<>();

    final BitSet usedOfOther = new BitSet();
    int nextToWatch;

    Side(double[][] coordinates, Function<double[][], Covariances.Line> lines) {
      this.coordinates = coordinates;
      line = lines.apply(coordinates);
    }

    int size() {
      return coordinates[0].length;
    }

    /** What the crosses leave of the covariances with one of the other block's points. */
    double[] rest(Side other, int index) {
      double[] point = new double[coordinates.length];
      for (int axis = 0; axis < point.length; axis++) point[axis] = other.coordinates[axis][index];
      double[] rest = line.covariancesWith(point).clone();
      for (int k = 0; k < factors.size(); k++) {
        Rule.linear(1, -other.factors.get(k)[index]).apply(rest, factors.get(k));
      }
      return rest;
    }

    /** Takes the latest cross from the watched lines. A pivot's line shows nothing more. */
    void watch(Side other) {
      int last = factors.size() - 1;
      watched.keySet().removeIf(usedOfOther::get);
      watched.forEach(
          (index, rest) ->
              Rule.linear(1, -other.factors.get(last)[index]).apply(rest, factors.get(last)));
      widen(other, WATCHED);
    }

    void widen(Side other, int count) {
      for (; watched.size() < count && nextToWatch < 2 * other.size(); nextToWatch++) {
        int half = nextToWatch / 2;
        int index = nextToWatch % 2 == 0 ? half : (int) ((half + 1) * GOLDEN % 1 * other.size());
        if (!usedOfOther.get(index)) watched.computeIfAbsent(index, absent -> rest(other, index));
      }
    }

    /** The watched line of which most is left, and the tile's norm if all lines were so. */
    Suspect worst(Side other) {
      Suspect worst = new Suspect(this, -1, 0);
      for (Map.Entry<Integer, double[]> each : watched.entrySet()) {
        double norm = normOf(each.getValue()) * Math.sqrt(other.size());
        if (!(norm <= worst.norm)) worst = new Suspect(this, each.getKey(), norm);
      }
      return worst;
    }
  }

  private record Suspect(Side over, int index, double norm) {}

  private final Side down;
  private final Side across;

  Crosses(Covariances covariance, double[][] left, double[][] right) {
    Function<double[][], Covariances.Line> lines = covariance.lines();
    down = new Side(left, lines);
    across = new Side(right, lines);
  }

  /** Gives a sum that is zero these covariances, within an error. */
  void start(SchurSum sum, double error) {
    if (converge(error / MARGIN, Math.min(down.size(), across.size()) / 4)) {
      for (int k = 0; k < down.factors.size(); k++) {
        sum.addCross(down.factors.get(k), across.factors.get(k));
      }
      return;
    }
    down.factors.clear();
    HostEntries cells = Workbench.cells(sum.start());
    for (int col = 0; col < across.size(); col++) cells.write(0, col, down.rest(across, col));
  }

  private boolean converge(double error, int most) {
    Suspect next = new Suspect(across, -1, 0);
    down.widen(across, WATCHED);
    across.widen(down, WATCHED);
    for (int step = 0; ; step++) {
      next = worstOf(next);
      if (next.norm <= error) {
        down.widen(across, CHECKED);
        across.widen(down, CHECKED);
        next = worstOf(next);
        if (next.norm <= error) return true;
      }
      if (step == most || !Double.isFinite(next.norm)) return false;
      next = cross(next.over, next.over.equals(down) ? across : down, next.index);
    }
  }

  private Suspect worstOf(Suspect known) {
    return Collections.max(
        List.of(known, down.worst(across), across.worst(down)),
        Comparator.comparingDouble(Suspect::norm));
  }

  /** Adds a cross through the largest entry of a line, and suggests the next line. */
  private Suspect cross(Side over, Side other, int start) {
    int index = start;
    double[] first = over.rest(other, index);
    int at = largestOf(first, other.usedOfOther);
    double[] second = other.rest(over, at);
    int better = largestOf(second, over.usedOfOther);
    if (Math.abs(second[better]) > 2 * Math.abs(second[index])) {
      index = better;
      first = over.rest(other, index);
    }
    double pivot = second[index];
    if (pivot == 0) return new Suspect(over, -1, 0);
    Rule.quotient(pivot).apply(second, second);
    over.factors.add(first);
    other.factors.add(second);
    over.usedOfOther.set(index);
    other.usedOfOther.set(at);
    over.watch(other);
    other.watch(over);
    return new Suspect(over, largestOf(second, over.usedOfOther), normOf(first) * normOf(second));
  }

  private static int largestOf(double[] line, BitSet used) {
    int largest = used.nextClearBit(0);
    for (int k = largest; k < line.length; k++) {
      if (Math.abs(line[k]) > Math.abs(line[largest]) && !used.get(k)) largest = k;
    }
    return largest;
  }

  private static double normOf(double[] line) {
    double[] squares = line.clone();
    Rule.MULTIPLY.apply(squares, line);
    return Math.sqrt(Fold.sum(squares));
  }
}
