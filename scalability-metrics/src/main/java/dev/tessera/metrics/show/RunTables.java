package dev.tessera.metrics.show;

import dev.tessera.html.DisplayTable;
import dev.tessera.html.Html;
import dev.tessera.html.NumberFormats;
import dev.tessera.memory.Bytes;
import dev.tessera.metrics.RunMetrics;
import dev.tessera.metrics.scaling.Resource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Runs as tables, for a page and for a terminal alike. */
final class RunTables {
  private static final int NAME_WIDTH = 32;
  private static final int STAGE_WIDTH = 60;
  private static final int STAGES_ON_A_TERMINAL = 5;

  private RunTables() {}

  static DisplayTable overview(List<Findings.Priced> runs) {
    DisplayTable grid =
        new DisplayTable(
            "application",
            "name",
            "wall time",
            "driver only",
            "cores",
            "GPUs",
            "cores busy",
            "tasks",
            "failed",
            "skew");
    for (Findings.Priced priced : runs) {
      RunMetrics run = priced.run();
      grid.row(
          run.identity().appId(),
          shortName(run) + (run.time().finished() ? "" : " (unfinished)"),
          time(run.time().observedMs()),
          time(run.time().driverOnlyMs()),
          run.capacity().peakCores(),
          run.capacity().peakGpus(),
          NumberFormats.percent(run.capacity().coreUtilization()),
          run.work().tasksSucceeded(),
          run.work().tasksFailed(),
          skew(run));
    }
    return grid;
  }

  static String shortName(RunMetrics run) {
    return StringUtils.abbreviate(run.identity().appName(), NAME_WIDTH);
  }

  /** Blocks of text on one run. */
  static List<String> describe(RunMetrics run) {
    List<String> lines =
        new ArrayList<>(
            List.of(DisplayTable.printable(run.identity().appName() + ": " + origin(run))));
    Stream.of(headlines(run), details(run))
        .forEach(
            figures ->
                figures.forEach(
                    (name, value) ->
                        lines.add(DisplayTable.printable("  %-17s %s".formatted(name, value)))));
    List<String> blocks = new ArrayList<>(List.of(String.join(System.lineSeparator(), lines)));
    Stream.of(regions(run), programs(run), devices(run), stages(run, STAGES_ON_A_TERMINAL, false))
        .filter(grid -> !grid.isEmpty())
        .forEach(grid -> blocks.add(grid.toText()));
    return blocks;
  }

  static String origin(RunMetrics run) {
    RunMetrics.Identity identity = run.identity();
    return Stream.of(
            identity.appId(),
            "Spark " + identity.sparkVersion(),
            identity.master(),
            "started " + Instant.ofEpochSecond(run.time().startMs() / 1000))
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(", "));
  }

  static List<String> warnings(RunMetrics run) {
    List<String> warnings = new ArrayList<>(run.warnings());
    if (!run.time().finished()) {
      warnings.add(0, "The application is unfinished: these are its figures so far.");
    }
    return warnings;
  }

  static Map<String, String> headlines(RunMetrics run) {
    Map<String, String> figures = new LinkedHashMap<>();
    figures.put("wall time", time(run.time().observedMs()));
    figures.put("driver only", time(run.time().driverOnlyMs()));
    figures.put("core-seconds", NumberFormats.format(run.capacity().coreSeconds()));
    if (run.capacity().peakGpus() > 0) {
      figures.put("GPU-seconds", NumberFormats.format(run.capacity().gpuSeconds()));
    }
    figures.put("cores busy", NumberFormats.percent(run.capacity().coreUtilization()));
    if (run.gpuBusySeconds() > 0) {
      figures.put(
          "GPUs busy", NumberFormats.percent(run.gpuBusySeconds() / run.capacity().gpuSeconds()));
    }
    figures.put("skew", skew(run));
    figures.put("failed work", time(run.work().failedWorkMs()));
    if (run.work().flops() > 0) {
      figures.put("useful GFLOP", NumberFormats.format(run.work().flops() / 1e9));
    }
    return figures;
  }

  static Map<String, String> details(RunMetrics run) {
    RunMetrics.Capacity held = run.capacity();
    RunMetrics.Work work = run.work();
    Map<String, String> figures = new LinkedHashMap<>();
    RunMetrics.Timing timing = run.timing();
    if (timing != null) {
      figures.put(
          "timed",
          "%s %s in %s s"
              .formatted(timing.command(), timing.size(), NumberFormats.format(timing.seconds())));
    }
    figures.put(
        "executors",
        "%d added, %d removed".formatted(held.executorsAdded(), held.executorsRemoved()));
    figures.put(
        "at most",
        String.join(
            ", ",
            Resource.EXECUTOR.count(held.peakExecutors()),
            Resource.NODE.count(held.peakNodes()),
            Resource.CORE.count(held.peakCores()),
            Resource.GPU.count(held.peakGpus())));
    figures.put(
        "jobs", "%d succeeded, %d failed".formatted(work.jobsSucceeded(), work.jobsFailed()));
    figures.put(
        "tasks",
        "%d succeeded, %d failed, %d killed"
            .formatted(work.tasksSucceeded(), work.tasksFailed(), work.tasksKilled()));
    figures.put(
        "task time",
        "%s running, %s CPU, %s GC"
            .formatted(
                time(work.executorRunTimeMs()),
                time(work.executorCpuTimeMs()),
                time(work.gcTimeMs())));
    figures.put(
        "shuffle",
        "%s written, %s read, %s waiting"
            .formatted(
                Bytes.format(work.shuffleWriteBytes()),
                Bytes.format(work.shuffleReadBytes()),
                time(work.shuffleWaitMs())));
    figures.put(
        "data",
        "%s in, %s out, %s spilled"
            .formatted(
                Bytes.format(work.inputBytes()),
                Bytes.format(work.outputBytes()),
                Bytes.format(work.spilledBytes())));
    return figures;
  }

  static DisplayTable regions(RunMetrics run) {
    DisplayTable grid = new DisplayTable("region", "entries", "seconds", "task time");
    run.regions()
        .forEach(
            region ->
                grid.row(
                    region.name(),
                    region.entries(),
                    region.seconds(),
                    time(region.executorRunTimeMs())));
    return grid;
  }

  static DisplayTable programs(RunMetrics run) {
    DisplayTable grid =
        new DisplayTable("program", "runs", "seconds", "GFLOP/s", "sent", "spilled");
    for (RunMetrics.ProgramTotal program : run.programs()) {
      grid.row(
          program.name(),
          program.runs(),
          program.seconds(),
          giga(program.flops() / program.seconds()),
          Bytes.format(program.bytesSent()),
          Bytes.format(program.bytesSpilled()));
    }
    return grid;
  }

  static DisplayTable devices(RunMetrics run) {
    DisplayTable grid =
        new DisplayTable(
            "executor",
            "device",
            "workers",
            "tasks",
            "GFLOP",
            "busy s",
            "copy s",
            "wait s",
            "busy");
    for (RunMetrics.Device device : run.devices()) {
      grid.row(
          device.executor(),
          device.device(),
          device.workers(),
          device.tasks(),
          giga(device.flops()),
          device.busySeconds(),
          device.copySeconds(),
          device.waitSeconds(),
          NumberFormats.percent(
              device.busySeconds() / (device.busySeconds() + device.waitSeconds())));
    }
    return grid;
  }

  static DisplayTable stages(RunMetrics run, int most, boolean linked) {
    DisplayTable grid =
        new DisplayTable("stage", "name", "time", "tasks", "median task", "longest task");
    run.stages().stream()
        .limit(most)
        .forEach(
            stage ->
                grid.row(
                    idOf(stage, linked),
                    StringUtils.abbreviate(stage.name(), STAGE_WIDTH)
                        + (stage.failed() ? " (failed)" : ""),
                    time(stage.durationMs()),
                    stage.tasks(),
                    time(stage.medianTaskMs()),
                    time(stage.maxTaskMs())));
    return grid;
  }

  /** Work that states no flops has no rate. */
  private static double giga(double flops) {
    return flops > 0 ? flops / 1e9 : Double.NaN;
  }

  /** A link leads from the tab to Spark's own page of the stage. */
  private static Object idOf(RunMetrics.Stage stage, boolean linked) {
    String id = stage.id() + (stage.attempt() > 0 ? "." + stage.attempt() : "");
    return linked
        ? Html.of(
            "<a href=\"../stages/stage/?id={}&amp;attempt={}\">{}</a>",
            stage.id(),
            stage.attempt(),
            id)
        : id;
  }

  private static String skew(RunMetrics run) {
    Double skew = run.work().skew();
    return skew == null ? NumberFormats.ABSENT : NumberFormats.format(skew, 3) + "x";
  }

  static String time(long millis) {
    double seconds = millis / 1e3;
    return seconds < 7200
        ? NumberFormats.format(seconds, 3) + " s"
        : NumberFormats.format(seconds / 3600, 3) + " h";
  }
}
