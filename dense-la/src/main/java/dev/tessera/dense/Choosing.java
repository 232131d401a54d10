package dev.tessera.dense;

import dev.tessera.dense.algorithm.Copying;
import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.algorithm.Picking;
import dev.tessera.dense.algorithm.Picks;
import dev.tessera.dense.algorithm.Tiles;
import dev.tessera.dense.frame.AxisLabels;
import dev.tessera.dense.frame.SortedIds;
import dev.tessera.error.BadInputException;
import dev.tessera.graph.TaskGraph;
import dev.tessera.text.TextTable;
import java.io.Serializable;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Lazy choices of rows, and stacks. For columns, transpose before and after. */
final class Choosing {
  /** A list travels to every rank with the program. */
  private static final int MOST_LISTED = 1 << 24;

  private Choosing() {}

  /** Works on the columns of a matrix for axis 1, as on its rows for axis 0. */
  static Matrix along(Matrix a, int axis, UnaryOperator<Matrix> onRows) {
    if (axis < -2 || axis > 1) {
      throw new BadInputException("An axis is 0 or 1, or -2 or -1, not " + axis + ".");
    }
    return axis % 2 == 0 ? onRows.apply(a) : onRows.apply(a.t()).t();
  }

  static Matrix take(Matrix a, long[] positions) {
    if (positions.length > MOST_LISTED) {
      throw new BadInputException(
          "Cannot pick %d at once: the most is %d. Pick from slices, and stack the results."
              .formatted(positions.length, MOST_LISTED));
    }
    long[] own = positions.clone();
    for (long position : own) requireWithin(a, position);
    return pick(a, row -> own[(int) row], own.length);
  }

  static Matrix takeEvery(Matrix a, long step, long first, long count) {
    if (count < 0
        || (count > 1 && (count > a.rows() || step == 0 || Math.abs((double) step) > a.rows()))) {
      throw new BadInputException(
          "Cannot take %d at steps of %d from %d.".formatted(count, step, a.rows()));
    }
    if (count > 0) {
      LongStream.of(first, first + (count - 1) * step).forEach(end -> requireWithin(a, end));
    }
    return pick(a, row -> first + row * step, count);
  }

  static Matrix compress(Matrix a, Matrix mask) {
    Matrix column = mask.cols() == 1 && mask.rows() == a.rows() ? mask : mask.t();
    Algebra.meet(
        a.rowAxis(),
        column.rowAxis(),
        column.cols() == 1,
        () -> "choose among %d by a mask of %s".formatted(a.rows(), mask.shape()));
    double[] flags = Outputs.column(column);
    return take(
        a, IntStream.range(0, flags.length).filter(at -> flags[at] != 0).asLongStream().toArray());
  }

  static Matrix select(Matrix a, List<?> ids) {
    List<String> keys = ids.stream().map(SortedIds::keyOf).toList();
    Map<String, Long> known = new HashMap<>();
    List<String> names = a.rowAxis().names();
    if (a.rowAxis() instanceof SortedIds sorted) {
      known.putAll(sorted.positionsOf(Set.copyOf(keys)));
    } else if (names.size() == a.rows()) {
      for (int at = names.size() - 1; at >= 0; at--) known.put(names.get(at), (long) at);
    } else {
      keys.stream()
          .filter(key -> key.matches("\\d{1,18}") && Long.parseLong(key) < a.rows())
          .forEach(key -> known.put(key, Long.valueOf(key)));
    }
    Set<Long> chosen = a.rowAxis() instanceof SortedIds ? new TreeSet<>() : new LinkedHashSet<>();
    for (String key : keys) {
      Long position = known.get(key);
      if (position == null) {
        throw new BadInputException("There is no id %s to select.".formatted(TextTable.quote(key)));
      }
      if (!chosen.add(position)) {
        throw new BadInputException("The id %s is selected twice.".formatted(TextTable.quote(key)));
      }
    }
    return take(a, chosen.stream().mapToLong(Long::longValue).toArray());
  }

  /** One under another. */
  static Matrix stack(List<Matrix> parts) {
    if (parts.isEmpty()) throw new BadInputException("There is nothing to stack.");
    Matrix first = parts.get(0);
    AxisLabels rows = first.rowAxis();
    AxisLabels cols = first.colAxis();
    for (Matrix next : parts.subList(1, parts.size())) {
      cols =
          Algebra.meet(
              cols,
              next.colAxis(),
              true,
              () ->
                  "stack matrices whose common side is %d in one and %d in another"
                      .formatted(first.cols(), next.cols()));
      rows = rows.followedBy(next.rowAxis());
    }
    return asStored(
        Derivation.of("stack", parts.toArray(Matrix[]::new)),
        first,
        (graph, on, target) ->
            Copying.beside(graph, on.stream().map(Tiles::t).toList(), target.t()).t(),
        rows,
        cols);
  }

  @FunctionalInterface
  private interface Filling extends Serializable {
    Tiles submit(TaskGraph graph, List<Tiles> operands, Tiles target);
  }

  private static Matrix pick(Matrix a, Picks picks, long count) {
    return asStored(
        Derivation.of("pick", a),
        a,
        (graph, on, target) -> Picking.rows(graph, on.get(0), picks, target),
        a.rowAxis().pick(picks, count),
        a.colAxis());
  }

  /** The result is stored the same way round as a model, so that no entry is transposed. */
  private static Matrix asStored(
      Derivation derivation, Matrix model, Filling filling, AxisLabels rows, AxisLabels cols) {
    boolean turned = model.transposed();
    Matrix stored =
        derivation.matrix(
            (graph, kernels, on, layout) -> {
              Tiles target = Tiles.create(graph, layout);
              filling.submit(graph, on, turned ? target.t() : target);
              return target;
            },
            turned ? cols : rows,
            turned ? rows : cols,
            Structure.GENERAL);
    return turned ? stored.t() : stored;
  }

  private static void requireWithin(Matrix a, long position) {
    if (position < 0 || position >= a.rows()) {
      throw new BadInputException(
          "There is no position %d among %d. Positions count from 0."
              .formatted(position, a.rows()));
    }
  }
}
