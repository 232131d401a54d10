package dev.tessera.nbody.io;

import dev.tessera.nbody.model.Frame;
import dev.tessera.spark.CheckpointStore;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** Some frames at rest. */
public sealed interface SnapshotBatch {
  /** How an executor gets whole frames. */
  @FunctionalInterface
  interface Remote extends Serializable {
    List<Frame> frames();
  }

  /** Those that a checkpoint's manifest names. */
  default List<CheckpointStore.StoredFile> files() {
    return List.of();
  }

  /** Frames that one process can hold, which become one partition of a DataFrame. */
  sealed interface Whole extends SnapshotBatch {
    Remote share(JavaSparkContext context);
  }

  /** On the driver's heap. */
  record InMemory(List<Frame> frames) implements Whole {
    @Override
    public Remote share(JavaSparkContext context) {
      long[] steps = frames.stream().mapToLong(Frame::step).toArray();
      Broadcast<double[][]> values =
          context.broadcast(frames.stream().map(Frame::values).toArray(double[][]::new));
      return () ->
          IntStream.range(0, steps.length)
              .mapToObj(i -> new Frame(steps[i], values.value()[i]))
              .toList();
    }
  }

  /** In a checkpoint's folder. */
  record Stored(CheckpointStore store, CheckpointStore.StoredFile file) implements Whole, Remote {
    @Override
    public Remote share(JavaSparkContext context) {
      return this;
    }

    @Override
    public List<Frame> frames() {
      return ProgressFolder.readSnapshots(store, file);
    }

    @Override
    public List<CheckpointStore.StoredFile> files() {
      return List.of(file);
    }
  }

  /** In the files of a shuffle, as {@link RunSlots#toRuns} left them. */
  record Shuffled(JavaRDD<Object> delivered) implements SnapshotBatch {}

  /** In a checkpoint's folder, as slices that executors wrote. */
  record Sliced(CheckpointStore store, List<CheckpointStore.StoredFile> files)
      implements SnapshotBatch {
    public JavaRDD<Slice> slices(JavaSparkContext context) {
      CheckpointStore from = store;
      return context
          .parallelize(new ArrayList<>(files), files.size())
          .flatMap(file -> from.read(file, Slice::read).iterator());
    }
  }
}
