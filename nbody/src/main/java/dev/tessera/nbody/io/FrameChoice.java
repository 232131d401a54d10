package dev.tessera.nbody.io;

import dev.tessera.error.BadInputException;
import dev.tessera.text.TextTable;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;

/** Finds the last of the frames that some rows may be, from how many rows show each reading. */
final class FrameChoice {
  /** Of these, the first that varies numbers the frames, unless it is a counter with fractions. */
  static final List<String> CLOCKS =
      List.of("step", "frame", "snapshot", "timestep", "iteration", "time", "t");

  private static final List<String> TIMES = List.of("time", "t");

  /** The rows whose clock, by its place among the table's, shows a value. */
  record Tick(int clock, Double value) {}

  private final String name;
  private final BodyColumns columns;
  private final List<String> clocks;
  private final Map<List<Object>, Long> readings;

  /** A reading is a Double, or else text, for each of {@link #clocksOf} the table. */
  FrameChoice(String name, BodyColumns columns, Map<List<Object>, Long> readings) {
    this.name = name;
    this.columns = columns;
    this.readings = readings;
    clocks = clocksOf(columns);
  }

  static List<String> clocksOf(BodyColumns columns) {
    return CLOCKS.stream().filter(clock -> columns.of(clock) >= 0).toList();
  }

  /** Empty if all the rows are bodies. Names are the distinct ids. */
  Optional<Tick> last(long names) {
    String clock =
        clocks.stream()
            .filter(each -> sizes(each).size() > 1)
            .min(Comparator.comparing(each -> !canTell(each)))
            .orElse(null);
    if (clock == null) return Optional.empty();
    long count = readings.values().stream().mapToLong(Long::longValue).sum();
    Map<Object, Long> sizes = sizes(clock);
    boolean surely =
        names < count && (names > 1 || (clock.equals("step") && clocks.contains("time")));
    boolean evenly = sizes.size() < count && new HashSet<>(sizes.values()).size() == 1;
    // Bodies that all have their own names may have their own times too.
    if (names == count && !evenly) return Optional.empty();
    if (!surely || !canTell(clock) || !sizes.keySet().stream().allMatch(Double.class::isInstance)) {
      throw unclear(clock);
    }
    TreeMap<Object, Long> frames = new TreeMap<>(sizes);
    Map.Entry<Object, Long> last = frames.pollLastEntry();
    // A run may have gone backwards from 0.
    if (!((Double) last.getKey() > 0)) throw unclear(clock);
    if (last.getValue() < frames.lastEntry().getValue()) {
      throw new BadInputException(
          "%s: the last frame has %d bodies, and the one before %d. It may be cut short. Keep only the rows of one %s."
              .formatted(name, last.getValue(), frames.lastEntry().getValue(), clock));
    }
    Tick tick = new Tick(clocks.indexOf(clock), (Double) last.getKey());
    requireLatest(tick);
    return Optional.of(tick);
  }

  BadInputException unclear(String clock) {
    return new BadInputException(
        "%s: the column %s varies, so the rows may be several frames of the same bodies. Keep only one frame's rows or, if each row is a body, drop that column."
            .formatted(name, TextTable.quote(columns.names().get(columns.of(clock)))));
  }

  /** A run that went backwards from 0 ends at its least time. */
  private void requireLatest(Tick tick) {
    String clock = clocks.get(tick.clock);
    for (String time : TIMES) {
      DoubleSummaryStatistics all = numbers(time, reading -> true).summaryStatistics();
      double end = clock.equals("step") && all.getMax() == 0 ? all.getMin() : all.getMax();
      if (all.getCount() > 0
          && numbers(time, reading -> reading.get(tick.clock).equals(tick.value))
              .noneMatch(at -> at == all.getMax() || at == end)) {
        throw unclear(clock);
      }
    }
  }

  /** A counter with fractions is something else, such as the length of a step. */
  private boolean canTell(String clock) {
    return TIMES.contains(clock) || numbers(clock, reading -> true).allMatch(tick -> tick % 1 == 0);
  }

  private Map<Object, Long> sizes(String clock) {
    Map<Object, Long> sizes = new HashMap<>();
    readings.forEach(
        (reading, rows) -> sizes.merge(reading.get(clocks.indexOf(clock)), rows, Long::sum));
    return sizes;
  }

  private DoubleStream numbers(String clock, Predicate<List<Object>> among) {
    if (!clocks.contains(clock)) return DoubleStream.empty();
    return readings.keySet().stream()
        .filter(among)
        .map(reading -> reading.get(clocks.indexOf(clock)))
        .filter(Double.class::isInstance)
        .mapToDouble(Double.class::cast);
  }
}
