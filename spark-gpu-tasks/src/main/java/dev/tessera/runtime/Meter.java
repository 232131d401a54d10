package dev.tessera.runtime;

import dev.tessera.graph.Codelet;
import dev.tessera.memory.Traffic;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleConsumer;

/** Gathers one rank's {@link Usage}, from any thread. */
public final class Meter implements Traffic {
  private final long epochMicrosAtNanoZero =
      ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()) - System.nanoTime() / 1000;

  private final int rank;
  private final boolean tracing;
  private final DoubleConsumer progress;
  private final Map<String, long[]> tasks = new TreeMap<>();
  private final Map<Route, Long> bytes = new EnumMap<>(Route.class);
  private final List<TraceEvent> trace = new ArrayList<>();
  private double flops;

  /**
   * Makes an empty meter.
   *
   * @param progress hears the flops of each task as it ends
   */
  public Meter(int rank, boolean tracing, DoubleConsumer progress) {
    this.progress = progress;
    this.rank = rank;
    this.tracing = tracing;
  }

  synchronized void ran(Codelet codelet, String backEnd, String lane, long start, long end) {
    tasks.computeIfAbsent(backEnd, unused -> new long[1])[0]++;
    flops += codelet.flops();
    progress.accept(codelet.flops());
    if (tracing) trace(lane, codelet.name(), false, start, end, codelet.flops());
  }

  @Override
  public synchronized void moved(Route route, long count, long startNanos) {
    bytes.merge(route, count, Long::sum);
    if (tracing) {
      String name = route.name().toLowerCase(Locale.ROOT).replace('_', ' ');
      String lane = Thread.currentThread().getName() + " copies";
      trace(lane, name, true, startNanos, System.nanoTime(), (double) count);
    }
  }

  public synchronized Usage usage() {
    Map<String, Long> counts = new TreeMap<>();
    tasks.forEach((backEnd, count) -> counts.put(backEnd, count[0]));
    return new Usage(counts, flops, new TreeMap<>(bytes), new ArrayList<>(trace));
  }

  private void trace(String lane, String name, boolean copy, long start, long end, double amount) {
    if (trace.size() == Usage.MAX_TRACE_EVENTS) return;
    long startMicros = epochMicrosAtNanoZero + start / 1000;
    trace.add(
        new TraceEvent(rank, lane, name, copy, startMicros, end / 1000 - start / 1000, amount));
  }
}
