package dev.tessera.nbody;

import dev.tessera.error.BadInputException;
import dev.tessera.lazy.Lazy;
import dev.tessera.nbody.io.Progress;
import dev.tessera.nbody.io.ProgressFolder;
import dev.tessera.nbody.io.Sample;
import dev.tessera.nbody.io.SnapshotBatch;
import dev.tessera.nbody.model.Frame;
import dev.tessera.settings.Setting;
import dev.tessera.spark.Engine;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a run's progress, in memory and in its checkpoint folder if it has one. */
final class ProgressRecorder {
  private static final String TILE = "tile";

  private final Schedule schedule;
  private final Optional<ProgressFolder> checkpoint;
  private final Map<String, Object> settings;
  private final List<Sample> samples = new ArrayList<>();
  private final List<SnapshotBatch> batches = new ArrayList<>();
  private @Nullable Progress progress;

  /**
   * Resumes, if the schedule says so.
   *
   * @param physics all that the paths depend on, but the tile
   * @param defaultTile 0 for a run that has none
   */
  ProgressRecorder(Engine engine, Schedule schedule, Map<String, Object> physics, int defaultTile) {
    this.schedule = schedule;
    settings = new LinkedHashMap<>(physics);
    if (defaultTile > 0) {
      engine.settings().get(Setting.TILE).ifPresent(tile -> settings.put(TILE, tile));
    }
    checkpoint =
        schedule.folder().map(folder -> new ProgressFolder(folder.path(), engine.hadoopConf()));
    checkpoint.ifPresent(found -> open(found, schedule.folder().orElseThrow(), engine));
    if (defaultTile > 0) settings.putIfAbsent(TILE, defaultTile);
  }

  /** The bodies in a block. */
  int tile() {
    return (Integer) settings.getOrDefault(TILE, 0);
  }

  long step() {
    return progress == null ? 0 : progress.frame().step();
  }

  boolean saves() {
    return checkpoint.isPresent();
  }

  /** Null until the start has been measured. */
  @Nullable Progress progress() {
    return progress;
  }

  /** Moves on to the last of a state's frames, of which the first ones were measured. */
  void add(
      FrameKeeper keeper, Lazy<FramesType> state, List<Frame> frames, List<double[]> measured) {
    for (int i = 0; i < measured.size(); i++) {
      samples.add(Sample.of(frames.get(i), measured.get(i)));
    }
    if (frames.stream().anyMatch(frame -> schedule.isSnapshot(frame.step()))) {
      batches.add(keeper.keep(state, frames, schedule::isSnapshot, checkpoint));
    }
    Progress reached =
        new Progress(
            settings,
            frames.get(frames.size() - 1),
            keeper.goOnFrom(state, frames, checkpoint),
            samples,
            batches);
    checkpoint.ifPresent(folder -> folder.save(reached));
    progress = reached;
  }

  private void open(ProgressFolder found, Schedule.Folder folder, Engine engine) {
    Progress saved = found.load(settings, folder.resume()).orElse(null);
    if (saved == null) {
      if (folder.resume()) {
        engine.history().note(folder.path() + " has no checkpoint, so the run starts at step 0.");
      }
      return;
    }
    if (saved.settings().containsKey(TILE)) settings.put(TILE, saved.settings().get(TILE));
    samples.addAll(saved.samples());
    batches.addAll(saved.batches());
    progress = new Progress(settings, saved.frame(), saved.sliced(), samples, batches);
    if (step() > schedule.steps()) {
      throw new BadInputException(
          "The checkpoint in %s is at step %d, past the %d asked for. Steps count from the start."
              .formatted(folder.path(), step(), schedule.steps()));
    }
    if (step() == schedule.steps()) {
      engine
          .history()
          .note(
              "The checkpoint is already at step %d. Steps count from the start, so ask for more to go on."
                  .formatted(step()));
    }
  }
}
