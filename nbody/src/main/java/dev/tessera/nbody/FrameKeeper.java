package dev.tessera.nbody;

import dev.tessera.lazy.Lazy;
import dev.tessera.nbody.io.Progress;
import dev.tessera.nbody.io.ProgressFolder;
import dev.tessera.nbody.io.SnapshotBatch;
import dev.tessera.nbody.io.SnapshotRows;
import dev.tessera.nbody.model.Frame;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Where a run's frames rest between its programs, and how they come back as rows. */
interface FrameKeeper extends AutoCloseable {
  /** Has the bodies of some progress, or else of the start, on the ranks while some work takes. */
  void withLoaded(@Nullable Progress from, Consumer<Lazy<FramesType>> work);

  /** As much as the driver is to see of a state's frames, which are at these steps. */
  List<Frame> collect(Lazy<FramesType> state, List<Long> steps);

  /** Keeps those of the collected frames that are snapshots, of which there is at least one. */
  SnapshotBatch keep(
      Lazy<FramesType> state,
      List<Frame> frames,
      LongPredicate isSnapshot,
      Optional<ProgressFolder> folder);

  /** Keeps the last frame to go on from. Returns its files, unless the collected frame is whole. */
  SnapshotBatch.@Nullable Sliced goOnFrom(
      Lazy<FramesType> state, List<Frame> frames, Optional<ProgressFolder> folder);

  /** Refuses so many snapshots, if there would be no room for them outside a folder. */
  void requireRoomFor(long snapshots);

  Dataset<Row> snapshots(Progress progress, SnapshotRows shape);

  Dataset<Row> finalState(Progress progress, SnapshotRows shape);

  /** The ids of the first bodies of a collected frame. */
  List<Object> firstIds(int most);

  List<Object> idsAt(List<Integer> slots);

  /** Frees what the ranks hold. Rows can still be had. */
  @Override
  default void close() {}
}
