package dev.tessera.runtime;

import dev.tessera.memory.Traffic.Route;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/**
 * What runs did.
 *
 * @param tasks by back end: {@code cpu}, {@code gpu0} and so on
 */
public record Usage(
    Map<String, Long> tasks, double flops, Map<Route, Long> bytes, List<TraceEvent> trace)
    implements Serializable {
  /** A rank's timeline ends after this many events. */
  public static final int MAX_TRACE_EVENTS = 200_000;

  public static final Usage NONE = new Usage(Map.of(), 0, Map.of(), List.of());

  public long bytes(Route route) {
    return bytes.getOrDefault(route, 0L);
  }

  public Usage plus(Usage other) {
    List<TraceEvent> events = new ArrayList<>(trace);
    events.addAll(other.trace);
    return new Usage(
        merge(tasks, other.tasks, Long::sum),
        flops + other.flops,
        merge(bytes, other.bytes, Long::sum),
        events);
  }

  private static <K, V> Map<K, V> merge(Map<K, V> a, Map<K, V> b, BinaryOperator<V> sum) {
    Map<K, V> merged = new TreeMap<>(a);
    b.forEach((key, value) -> merged.merge(key, value, sum));
    return merged;
  }
}
