package dev.tessera.metrics.compare;

import dev.tessera.error.BadInputException;
import dev.tessera.metrics.RunMetrics;
import dev.tessera.metrics.scaling.Measurement;
import dev.tessera.metrics.scaling.Resource;
import dev.tessera.metrics.scaling.Scaling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a measurement of each run that can be compared.
 *
 * @param per null for what the runs say, and else cores
 * @param region the region to time; null for a command's own time, and else the application's
 * @param notes hears of each run that is left out
 */
public record Comparison(@Nullable Resource per, @Nullable String region, Consumer<String> notes) {
  /** The settings that make another program of a command, unless its labels are given. */
  private static final List<String> VARIANTS =
      List.of("precision", "device", "scheduler", "exchange", "tile", "blas", "tf32");

  /** What Spark calls interactive sessions, which share a name and nothing else. */
  private static final Set<String> SHELLS =
      Set.of("Spark shell", "PySparkShell", "pyspark-shell", "Databricks Shell");

  /** Repetitions are numbered in the order of the list. */
  public Scaling of(List<RunMetrics> runs) {
    Resource counted = per != null ? per : statedResource(runs);
    Map<List<Object>, Integer> repetitions = new HashMap<>();
    List<Measurement> measurements = new ArrayList<>();
    for (RunMetrics run : runs) {
      int units = units(run, counted);
      double seconds = seconds(run);
      String obstacle = obstacle(run, units, counted, seconds);
      if (obstacle != null) {
        notes.accept("%s is left out of the scaling: %s.".formatted(nameOf(run), obstacle));
        continue;
      }
      Measurement first = new Measurement(labels(run), size(run), units, 1, seconds);
      int repetition =
          repetitions.merge(List.of(first.labels(), first.size(), units), 1, Integer::sum);
      measurements.add(new Measurement(first.labels(), first.size(), units, repetition, seconds));
    }
    return Scaling.of(counted, measurements);
  }

  /** A run's id and its name, for a sentence. */
  public static String nameOf(RunMetrics run) {
    RunMetrics.Identity app = run.identity();
    return app.appName().isEmpty() ? app.appId() : app.appId() + " (" + app.appName() + ")";
  }

  /** A session that says nothing of what it did. */
  private static boolean isShell(RunMetrics run) {
    return run.timing() == null
        && !run.identity().settings().containsKey("metrics.labels")
        && size(run).isEmpty()
        && SHELLS.contains(run.identity().appName());
  }

  /** The same words for the runs that did the same work. */
  public static String problem(RunMetrics run) {
    if (isShell(run)) return nameOf(run);
    String size = size(run);
    return String.join(", ", new TreeMap<>(labels(run)).values())
        + (size.isEmpty() ? "" : " of size " + size);
  }

  /** The value of {@code spark.tessera.metrics.labels} that stands for these labels. */
  public static String encode(Map<String, String> labels) {
    UnaryOperator<String> escape =
        text -> text.replace("%", "%25").replace(",", "%2C").replace("=", "%3D");
    return labels.entrySet().stream()
        .map(label -> escape.apply(label.getKey()) + "=" + escape.apply(label.getValue()))
        .collect(Collectors.joining(","));
  }

  private static Map<String, String> decode(String text) {
    UnaryOperator<String> unescape =
        part -> part.strip().replace("%3D", "=").replace("%2C", ",").replace("%25", "%");
    Map<String, String> labels = new HashMap<>();
    for (String label : text.split(",", -1)) {
      String[] sides = label.split("=", 2);
      if (!label.isBlank()) {
        labels.put(unescape.apply(sides[0]), sides.length > 1 ? unescape.apply(sides[1]) : "");
      }
    }
    return labels;
  }

  private static Map<String, String> labels(RunMetrics run) {
    Map<String, String> settings = run.identity().settings();
    String stated = settings.get("metrics.labels");
    if (stated != null) return decode(stated);
    Map<String, String> labels = new HashMap<>(settings);
    labels.keySet().retainAll(VARIANTS);
    RunMetrics.Timing timing = run.timing();
    labels.put("application", timing == null ? run.identity().appName() : timing.command());
    return labels;
  }

  private static String size(RunMetrics run) {
    RunMetrics.Timing timing = run.timing();
    return run.identity()
        .settings()
        .getOrDefault("metrics.size", timing == null ? "" : timing.size());
  }

  private static Resource statedResource(List<RunMetrics> runs) {
    List<Resource> stated =
        runs.stream()
            .flatMap(run -> Stream.ofNullable(run.identity().settings().get("metrics.per")))
            .map(Resource::parse)
            .distinct()
            .toList();
    if (stated.size() > 1) {
      throw new BadInputException(
          "These runs count different things, " + stated + ". Choose one with --per.");
    }
    return stated.isEmpty() ? Resource.CORE : stated.get(0);
  }

  private static int units(RunMetrics run, Resource counted) {
    return switch (counted) {
      case CORE -> run.capacity().peakCores();
      case GPU -> run.capacity().peakGpus();
      case EXECUTOR -> run.capacity().peakExecutors();
      case NODE -> run.capacity().peakNodes();
    };
  }

  private double seconds(RunMetrics run) {
    if (region != null) {
      return run.regions().stream()
          .filter(total -> total.name().equals(region))
          .mapToDouble(RunMetrics.RegionTotal::seconds)
          .sum();
    }
    RunMetrics.Timing timing = run.timing();
    return timing == null ? run.time().observedMs() / 1e3 : timing.seconds();
  }

  private @Nullable String obstacle(RunMetrics run, int units, Resource counted, double seconds) {
    boolean whole = region == null && run.timing() == null;
    if (whole && !run.time().finished()) return "it has not finished";
    if (whole && run.work().jobsFailed() > 0) return "one of its jobs failed";
    if (whole && isShell(run)) return "it is a shell's session";
    if (units < 1) return "it had no " + counted.plural();
    if (seconds > 0) return null;
    return region == null ? "it took no time" : "it has no region '" + region + "'";
  }
}
