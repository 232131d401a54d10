package dev.tessera.spark.executor;

import dev.tessera.runtime.Usage;
import dev.tessera.schedule.Timing;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What ranks tell the driver. A failure travels as a value, because Spark would retry an exception.
 *
 * @param notes fallbacks that the user should hear of
 */
public record Report(
    Usage usage,
    Set<String> notes,
    List<Timing> timings,
    long keptBytes,
    @Nullable RuntimeException failure)
    implements Serializable {
  public static final Report EMPTY = new Report(Usage.NONE, Set.of(), List.of(), 0, null);

  public static Report failed(RuntimeException failure) {
    return new Report(Usage.NONE, Set.of(), List.of(), 0, Failures.portable(failure));
  }

  public Report withKeptBytes(long bytes) {
    return new Report(usage, notes, timings, bytes, failure);
  }

  public Report plus(Report other) {
    Set<String> allNotes = new TreeSet<>(notes);
    allNotes.addAll(other.notes);
    List<Timing> allTimings = new ArrayList<>(timings);
    allTimings.addAll(other.timings);
    return new Report(
        usage.plus(other.usage),
        allNotes,
        allTimings,
        keptBytes + other.keptBytes,
        failure != null ? failure : other.failure);
  }

  public Report orThrow() {
    if (failure != null) throw failure;
    return this;
  }
}
