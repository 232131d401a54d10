package dev.tessera.nbody.io;

import dev.tessera.error.BadInputException;
import dev.tessera.nbody.model.Frame;
import dev.tessera.text.TextTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of a text table or a DataFrame, which may be several frames of the same bodies. */
final class BodyRows<I> {

  private static final List<String> CONSTANTS = List.of("g", "softening", "box", "radius");

  private final String name;
  private final BodyColumns columns;
  private final boolean whole;
  private final List<double[]> values = new ArrayList<>();
  private final List<I> ids = new ArrayList<>();
  private final List<I> systems = new ArrayList<>();
  private final List<Long> lines = new ArrayList<>();
  private final Map<String, List<Object>> others = new LinkedHashMap<>();

  /** Of a table that is not whole, the frame was chosen and ids that mean nothing were dropped. */
  BodyRows(String name, BodyColumns columns, boolean whole) {
    this.whole = whole;
    this.name = name;
    this.columns = columns;
    Stream.concat(FrameChoice.CLOCKS.stream(), CONSTANTS.stream())
        .filter(meaning -> columns.of(meaning) >= 0)
        .forEach(meaning -> others.put(meaning, new ArrayList<>()));
    // Alone, a small g is more likely a colour or a surface's gravity.
    if (!columns.names().contains("G") && columns.of("softening") < 0) others.remove("g");
  }

  /** The columns whose cells {@link #add} asks for. */
  List<Integer> otherColumns() {
    return others.keySet().stream().map(columns::of).toList();
  }

  /**
   * Adds a row.
   *
   * @param line 0 if the source has no lines
   * @param cell a column's Double, or else its text
   */
  void add(double[] body, @Nullable I id, @Nullable I system, long line, IntFunction<Object> cell) {
    BodyTable.requireCount(name, values.size() + 1L);
    values.add(body);
    if (id != null) ids.add(id);
    if (system != null) systems.add(system);
    lines.add(line);
    others.forEach(
        (meaning, cells) -> {
          Object value = cell.apply(columns.of(meaning));
          Object above = cells.isEmpty() ? value : cells.get(cells.size() - 1);
          // Equal cells share their memory.
          cells.add(value.equals(above) ? above : value);
        });
  }

  /** The bodies of the last frame of each system. */
  BodyTable toTable(Function<List<I>, BodyIds> toIds) {
    BodyTable.requireCount(name, values.size());
    Map<Object, IntStream.Builder> bySystem = new LinkedHashMap<>();
    for (int row = 0; row < values.size(); row++) {
      bySystem
          .computeIfAbsent(systems.isEmpty() ? "" : systems.get(row), system -> IntStream.builder())
          .add(row);
    }
    Stream<int[]> rows = bySystem.values().stream().map(own -> own.build().toArray());
    return tableOf(
        (whole || !systems.isEmpty() ? rows.map(this::lastFrame) : rows).toList(), toIds);
  }

  private BodyTable tableOf(List<int[]> bySystem, Function<List<I>, BodyIds> toIds) {
    int[] rows = bySystem.stream().flatMapToInt(IntStream::of).toArray();
    double[] frame = new double[Frame.WIDTH * rows.length];
    for (int i = 0; i < rows.length; i++) {
      System.arraycopy(values.get(rows[i]), 0, frame, Frame.WIDTH * i, Frame.WIDTH);
    }
    Map<String, Double> constants = new HashMap<>();
    others.forEach(
        (meaning, cells) -> {
          boolean uniform = IntStream.of(rows).mapToObj(cells::get).distinct().count() == 1;
          constants.put(
              meaning, uniform && cells.get(rows[0]) instanceof Double one ? one : Double.NaN);
        });
    return new BodyTable(
        columns.header(name, constants),
        idsOf(bySystem, rows, toIds),
        new Frame(0, frame),
        systems.isEmpty() ? null : toIds.apply(IntStream.of(rows).mapToObj(systems::get).toList()));
  }

  private int[] lastFrame(int[] rows) {
    List<List<Object>> clocks = FrameChoice.clocksOf(columns).stream().map(others::get).toList();
    if (clocks.isEmpty()) return rows;
    Map<List<Object>, Long> readings = new HashMap<>();
    for (int row : rows) {
      readings.merge(clocks.stream().map(cells -> cells.get(row)).toList(), 1L, Long::sum);
    }
    long names = ids.isEmpty() ? 0 : IntStream.of(rows).mapToObj(ids::get).distinct().count();
    return new FrameChoice(name, columns, readings)
        .last(names)
        .map(
            tick ->
                IntStream.of(rows)
                    .filter(row -> clocks.get(tick.clock()).get(row).equals(tick.value()))
                    .toArray())
        .orElse(rows);
  }

  /** Ids that are all the same, as NBabel's -1, are no ids. Others must differ within a system. */
  private BodyIds idsOf(List<int[]> bySystem, int[] rows, Function<List<I>, BodyIds> toIds) {
    List<I> kept = ids.isEmpty() ? ids : IntStream.of(rows).mapToObj(ids::get).toList();
    if (kept.isEmpty()
        || (whole
            && rows.length > bySystem.size()
            && Collections.frequency(kept, kept.get(0)) == rows.length)) {
      return BodyIds.of(
          bySystem.stream().flatMapToLong(own -> LongStream.range(0, own.length)).toArray());
    }
    bySystem.forEach(this::requireDistinct);
    return toIds.apply(kept);
  }

  private void requireDistinct(int[] rows) {
    Set<I> seen = new HashSet<>();
    for (int row : rows) {
      if (seen.add(ids.get(row))) continue;
      throw new BadInputException(
          "%s: the id %s is given twice. Give each body its own or, if these are several frames, number them in a column named step."
              .formatted(
                  lines.get(row) > 0 ? name + ", line " + lines.get(row) : name,
                  TextTable.quote(ids.get(row).toString())));
    }
  }
}
