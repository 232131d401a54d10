package dev.tessera.dense.space;

import java.io.Serializable;
import java.util.stream.IntStream;

/** The smallest box around some points. Sizes are taken over a range of its axes. */
@SuppressWarnings("ArrayRecordComponent")
record Box(double[] low, double[] high) implements Serializable {
  static Box around(double[][] places, int[] order, int from, int to) {
    Box box = new Box(places[order[from]].clone(), places[order[from]].clone());
    for (int at = from + 1; at < to; at++) {
      double[] place = places[order[at]];
      for (int axis = 0; axis < place.length; axis++) {
        box.low[axis] = Math.min(box.low[axis], place[axis]);
        box.high[axis] = Math.max(box.high[axis], place[axis]);
      }
    }
    return box;
  }

  int widestAxis() {
    int widest = 0;
    for (int axis = 1; axis < low.length; axis++) {
      if (high[axis] - low[axis] > high[widest] - low[widest]) widest = axis;
    }
    return widest;
  }

  double[] centre() {
    return IntStream.range(0, low.length).mapToDouble(at -> (low[at] + high[at]) / 2).toArray();
  }

  double diameter(int from, int to) {
    double sum = 0;
    for (int axis = from; axis < to; axis++) sum += Math.pow(high[axis] - low[axis], 2);
    return Math.sqrt(sum);
  }

  double distance(Box other, int from, int to) {
    double sum = 0;
    for (int axis = from; axis < to; axis++) {
      double gap = Math.max(low[axis] - other.high[axis], other.low[axis] - high[axis]);
      if (gap > 0) sum += gap * gap;
    }
    return Math.sqrt(sum);
  }
}
