package dev.tessera.metrics;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The figures of one Spark application, which are the same live and from its log. JSON, CSV and
 * DataFrames give the fields of the first four parts as fields of the run.
 *
 * @param stages the twenty longest
 * @param programs Tessera's runs, summed by name
 * @param devices what the workers did during those
 * @param warnings what was damaged or missing
 */
public record RunMetrics(
    Identity identity,
    Time time,
    Capacity capacity,
    Work work,
    @Nullable Timing timing,
    List<Stage> stages,
    List<RegionTotal> regions,
    List<ProgramTotal> programs,
    List<Device> devices,
    Timeline timeline,
    long damagedLines,
    List<String> warnings) {

  /** The time of Tessera's kernels on all GPUs. */
  public double gpuBusySeconds() {
    return devices.stream()
        .filter(device -> !device.device.equals("cpu"))
        .mapToDouble(Device::busySeconds)
        .sum();
  }

  /**
   * Which application this is.
   *
   * @param source the log's path; empty for a live application
   * @param settings its {@code spark.tessera.*} keys, without that prefix
   */
  public record Identity(
      String source,
      String appId,
      String appName,
      String sparkVersion,
      String master,
      Map<String, String> settings) {}

  /**
   * How long it took.
   *
   * @param durationMs null if it has not finished
   * @param observedMs the duration or, if it has not finished, the time so far
   * @param driverOnlyMs the time when no job was running
   */
  public record Time(
      boolean finished,
      long startMs,
      @Nullable Long durationMs,
      long observedMs,
      long driverOnlyMs) {}

  /**
   * What it held, as executors came and went.
   *
   * @param peakNodes the most hosts that had an executor at once
   * @param coreUtilization the share of {@code coreSeconds} that ran Spark's tasks or, during
   *     Tessera's programs, kernels
   */
  public record Capacity(
      int executorsAdded,
      int executorsRemoved,
      int peakExecutors,
      int peakCores,
      int peakGpus,
      int peakNodes,
      double coreSeconds,
      double gpuSeconds,
      double coreUtilization) {}

  /**
   * What Spark's tasks did. Sums are over all that ended, however they ended.
   *
   * @param failedWorkMs the time of tasks that failed, were killed, or had to run again
   * @param skew a stage's longest task over its median one, averaged by the stages' durations; null
   *     if no stage had two tasks
   * @param flops of Tessera's programs
   */
  public record Work(
      long jobsSucceeded,
      long jobsFailed,
      long tasksSucceeded,
      long tasksFailed,
      long tasksKilled,
      long executorRunTimeMs,
      long executorCpuTimeMs,
      long gcTimeMs,
      long failedWorkMs,
      @Nullable Double skew,
      long shuffleReadBytes,
      long shuffleWriteBytes,
      long shuffleWaitMs,
      long spilledBytes,
      long inputBytes,
      long outputBytes,
      double flops) {}

  /**
   * The {@code seconds} that one of Tessera's commands reported, and the flops of one repetition.
   */
  public record Timing(String command, String size, double seconds, double flops) {}

  /** One attempt at a stage, and its successful tasks. The median has three digits. */
  public record Stage(
      int id,
      int attempt,
      String name,
      boolean failed,
      long durationMs,
      long tasks,
      long medianTaskMs,
      long maxTaskMs) {}

  /**
   * All entries into a region.
   *
   * @param executorRunTimeMs of the tasks that were started in it, nested regions included
   */
  public record RegionTotal(String name, long entries, double seconds, long executorRunTimeMs) {}

  /** All runs of one of Tessera's programs. */
  public record ProgramTotal(
      String name, long runs, double seconds, double flops, long bytesSent, long bytesSpilled) {}

  /**
   * An executor's cores, or one of its GPUs. Times are summed over the workers.
   *
   * @param busySeconds in kernels
   * @param copySeconds on copies, which a GPU may overlap with its kernels
   * @param waitSeconds the rest of the programs' wall time, when no kernel ran
   */
  public record Device(
      String executor,
      String device,
      int workers,
      long tasks,
      double flops,
      double busySeconds,
      double copySeconds,
      double waitSeconds) {}

  /** The mean numbers of cores in each step of time from the start, in at most 128 steps. */
  public record Timeline(long stepMs, List<Double> heldCores, List<Double> busyCores) {}
}
