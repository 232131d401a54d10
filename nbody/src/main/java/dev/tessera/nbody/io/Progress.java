package dev.tessera.nbody.io;

import dev.tessera.nbody.model.Frame;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a simulation has come, and all that it has to show.
 *
 * @param settings all that its paths depend on
 * @param frame the bodies now or, if they are spread, a few of them
 * @param sliced all of those, if they are spread and saved
 */
public record Progress(
    Map<String, Object> settings,
    Frame frame,
    SnapshotBatch.@Nullable Sliced sliced,
    List<Sample> samples,
    List<SnapshotBatch> batches) {}
