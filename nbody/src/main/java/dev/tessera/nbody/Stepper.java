package dev.tessera.nbody;

import dev.tessera.lazy.Lazy;
import dev.tessera.nbody.io.SnapshotRows;
import dev.tessera.nbody.io.SpreadBodies;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.FrameLoop;
import dev.tessera.nbody.model.Model;
import dev.tessera.nbody.model.StepFailure;
import dev.tessera.settings.Setting;
import dev.tessera.spark.CachedResult;
import dev.tessera.spark.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Runs a model to the end of its schedule, in stretches that are each one program. */
final class Stepper {
  private static final long FRAME_BYTES_PER_STRETCH = 64 << 20;
  private static final int FRAMES_PER_STRETCH = 4096;

  /** A few minutes of a core. */
  private static final double CHECKPOINT_FLOPS_PER_CORE = 5e12;

  /** The same, for steps whose work shows only as they run. */
  private static final double CHECKPOINT_NANOS = 300e9;

  /** The least that a step costs, in flops' worth of time. */
  private static final double STEP_OVERHEAD_FLOPS = 5e3;

  private final Engine engine;
  private final Model model;
  private final FramesType type;
  private final Schedule schedule;
  private final ProgressRecorder recorder;
  private final double flopsPerStep;
  private final long firstStep;
  private long steppingNanos;

  Stepper(
      Engine engine,
      Model model,
      int ranks,
      Schedule schedule,
      ProgressRecorder recorder,
      double flopsPerStep) {
    this.engine = engine;
    this.model = model;
    type = new FramesType(model.blocks(), model.motion().width(), 1, ranks);
    this.schedule = schedule;
    this.recorder = recorder;
    this.flopsPerStep = flopsPerStep;
    firstStep = recorder.step();
  }

  /** That of one frame. */
  FramesType type() {
    return type;
  }

  Trajectory run(FrameKeeper keeper, SnapshotRows shape) {
    if (!recorder.saves()) keeper.requireRoomFor(schedule.snapshots());

    try (keeper) {
      while (recorder.progress() == null || recorder.step() < schedule.steps()) {
        keeper.withLoaded(recorder.progress(), start -> stretch(keeper, start));
      }
    } catch (StepFailure e) {
      throw new StepFailedException(
          e.step(), keeper.idsAt(e.slots()), String.valueOf(e.getMessage()));
    }
    Trajectory.Effort effort =
        new Trajectory.Effort(schedule.steps() - firstStep, steppingNanos * 1e-9, type.ranks());
    return new Trajectory(
        engine,
        new Trajectory.Run(
            keeper, model, Objects.requireNonNull(recorder.progress()), shape, effort),
        false);
  }

  private void stretch(FrameKeeper keeper, Lazy<FramesType> start) {
    if (recorder.progress() == null) record(keeper, start, List.of(0L));
    List<Long> stops = nextStops();
    if (stops.isEmpty()) return;
    FrameLoop steps = model.motion().advance(recorder.step(), stops);
    long began = System.nanoTime();
    try (Lazy<FramesType> reached =
        FramesType.apply("simulate", steps, start, stops.size()).cache()) {
      steppingNanos += System.nanoTime() - began;
      record(keeper, reached, stops);
    }
  }

  /** Only a stretch's last frame can be one that is not measured. */
  private void record(FrameKeeper keeper, Lazy<FramesType> state, List<Long> steps) {
    List<Frame> frames = keeper.collect(state, steps);
    List<Frame> wanted =
        frames.stream().filter(frame -> schedule.isMeasured(frame.step())).toList();
    recorder.add(keeper, state, frames, wanted.isEmpty() ? List.of() : measure(wanted, state));
  }

  private List<double[]> measure(List<Frame> frames, Lazy<FramesType> state) {
    return model.measure(
        frames,
        loop ->
            FramesType.apply("measure", loop, state, frames.size())
                .withData(CachedResult::collect));
  }

  private List<Long> nextStops() {
    long step = recorder.step();
    long most =
        Math.max(1, Math.min(model.motion().stepsPerProgram(type.ranks()), stepsPerCheckpoint()));
    long end = step + Math.min(schedule.steps() - step, most);
    long bytes = (long) Double.BYTES * type.width() * type.blocks().bodies();
    // Spread snapshots come out by run of rows, so one at a time keeps them in the order of steps.
    long frames =
        type.blocks().bodies() > SpreadBodies.RUN
            ? 1
            : Math.min(FRAMES_PER_STRETCH, 1 + FRAME_BYTES_PER_STRETCH / bytes);
    List<Long> stops = new ArrayList<>();
    while (step < end && stops.size() < frames) {
      step = Math.min(end, schedule.nextMeasured(step));
      stops.add(step);
    }
    return stops;
  }

  private long stepsPerCheckpoint() {
    if (!recorder.saves()) return Long.MAX_VALUE;
    double flops =
        engine
            .settings()
            .get(Setting.CHECKPOINT_FLOPS)
            .orElseGet(
                () ->
                    CHECKPOINT_FLOPS_PER_CORE * type.ranks() * engine.cluster().coresPerExecutor());
    long byWork = (long) (flops / Math.max(STEP_OVERHEAD_FLOPS, flopsPerStep));
    if (model.motion().hasFixedWork()) return byWork;
    long taken = recorder.step() - firstStep;
    return Math.min(
        byWork,
        taken == 0
            ? 1
            : (long) ((double) taken * Math.min(16, CHECKPOINT_NANOS / (double) steppingNanos)));
  }
}
