package dev.tessera.schedule;

import dev.tessera.graph.ElementType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** How long tasks take, per codelet, size, precision and device, learned from those that ran. */
public final class PerformanceModels {
  /** Beyond this many samples the mean moves, and so follows a machine that changes. */
  private static final int MEMORY_IN_SAMPLES = 16;

  private static final double LOG_OF_SIZE_STEP = Math.log(2) / 2;

  /** A codelet at one precision on one model of device. */
  public record Subject(String codelet, ElementType type, String device) {}

  private static final class Mean {
    double secondsPerWork;
    long samples;
  }

  private final Map<Subject, NavigableMap<Integer, Mean>> models = new HashMap<>();

  /** The expected seconds, scaled from the nearest size seen; NaN if none has been. */
  public synchronized double estimate(Subject subject, double work) {
    NavigableMap<Integer, Mean> sizes = models.get(subject);
    if (sizes == null) return Double.NaN;
    int size = sizeClass(work);
    Map.Entry<Integer, Mean> below = sizes.floorEntry(size);
    Map.Entry<Integer, Mean> above = sizes.ceilingEntry(size);
    boolean useAbove =
        below == null || (above != null && above.getKey() - size <= size - below.getKey());
    return (useAbove ? above : below).getValue().secondsPerWork * work;
  }

  public synchronized void observe(Subject subject, double work, double seconds) {
    Mean mean = meanOf(subject, sizeClass(work));
    // The second sample replaces the first, which paid for loading and compiling.
    long weight = Math.max(1, Math.min(mean.samples++, MEMORY_IN_SAMPLES));
    mean.secondsPerWork += (seconds / work - mean.secondsPerWork) / weight;
  }

  /** Takes over each timing that rests on more samples than this model's own. */
  public synchronized void adopt(Collection<Timing> timings) {
    for (Timing timing : timings) {
      Subject subject = new Subject(timing.codelet(), timing.type(), timing.device());
      Mean mean = meanOf(subject, timing.sizeClass());
      if (timing.samples() > mean.samples) {
        mean.samples = timing.samples();
        mean.secondsPerWork = timing.secondsPerWork();
      }
    }
  }

  public synchronized List<Timing> timings() {
    List<Timing> timings = new ArrayList<>();
    models.forEach(
        (subject, sizes) ->
            sizes.forEach((size, mean) -> timings.add(timingOf(subject, size, mean))));
    return timings;
  }

  private static Timing timingOf(Subject subject, int size, Mean mean) {
    return new Timing(
        subject.codelet, subject.type, subject.device, size, mean.secondsPerWork, mean.samples);
  }

  private Mean meanOf(Subject subject, int sizeClass) {
    return models
        .computeIfAbsent(subject, unused -> new TreeMap<>())
        .computeIfAbsent(sizeClass, unused -> new Mean());
  }

  private static int sizeClass(double work) {
    return (int) (Math.log(work) / LOG_OF_SIZE_STEP);
  }
}
