package dev.tessera.nbody;

import static dev.tessera.nbody.model.Frame.WIDTH;

import dev.tessera.error.BadInputException;
import dev.tessera.lazy.Lazy;
import dev.tessera.memory.Bytes;
import dev.tessera.nbody.io.BodyIds;
import dev.tessera.nbody.io.BodyTable;
import dev.tessera.nbody.io.Progress;
import dev.tessera.nbody.io.ProgressFolder;
import dev.tessera.nbody.io.Slice;
import dev.tessera.nbody.io.SnapshotBatch;
import dev.tessera.nbody.io.SnapshotRows;
import dev.tessera.nbody.model.BlockCut;
import dev.tessera.nbody.model.Frame;
import dev.tessera.spark.CachedResult;
import dev.tessera.spark.Engine;
import dev.tessera.spark.Loader;
import java.nio.DoubleBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Frames of few bodies, which rest on the driver. Each stretch of a run starts a fresh lineage. */
final class DriverFrames implements FrameKeeper {
  private final Engine engine;
  private final FramesType type;
  private final BodyTable start;

  /** The row of the frames that each slot of the blocks holds. */
  private final int[] rows;

  DriverFrames(Engine engine, FramesType type, BodyTable start, int[] rows) {
    this.engine = engine;
    this.type = type;
    this.start = start;
    this.rows = rows;
  }

  @Override
  public void withLoaded(@Nullable Progress from, Consumer<Lazy<FramesType>> work) {
    Frame frame = from == null ? start.frame() : from.frame();
    int width = type.width();
    int carried = frame.carried().length / rows.length;
    double[] slots = new double[width * rows.length];
    for (int slot = 0; slot < rows.length; slot++) {
      System.arraycopy(frame.values(), WIDTH * rows[slot], slots, width * slot, WIDTH);
      System.arraycopy(frame.carried(), carried * slot, slots, width * slot + WIDTH, carried);
    }
    Broadcast<double[]> shared = context().broadcast(slots);
    Loader<Void> loader = loader(shared, type);
    try (Lazy<FramesType> state =
        Lazy.loaded(
            engine, type, () -> engine.load("distribute bodies", type.ranks(), null, loader))) {
      work.accept(state.cache());
    } finally {
      if (!engine.spark().sparkContext().isStopped()) shared.destroy();
    }
  }

  @Override
  public List<Frame> collect(Lazy<FramesType> state, List<Long> steps) {
    BlockCut blocks = type.blocks();
    int carried = type.width() - WIDTH;
    double[] last = new double[carried * rows.length];
    List<Frame> frames =
        steps.stream()
            .map(
                step ->
                    new Frame(
                        step,
                        new double[WIDTH * rows.length],
                        step.equals(steps.get(steps.size() - 1)) ? last : new double[0]))
            .toList();
    // Keys rise, so the last frame's are the carried values that stay.
    state
        .withData(CachedResult::collect)
        .forEach(
            (key, bytes) -> {
              double[] values = frames.get((int) (key / blocks.count())).values();
              DoubleBuffer block = bytes.asDoubleBuffer();
              for (int slot = blocks.first((int) (key % blocks.count()));
                  block.hasRemaining();
                  slot++) {
                block.get(values, WIDTH * rows[slot], WIDTH).get(last, carried * slot, carried);
              }
            });
    return frames;
  }

  @Override
  public SnapshotBatch keep(
      Lazy<FramesType> state,
      List<Frame> frames,
      LongPredicate isSnapshot,
      Optional<ProgressFolder> folder) {
    List<Frame> kept =
        frames.stream()
            .filter(frame -> isSnapshot.test(frame.step()))
            .map(frame -> new Frame(frame.step(), frame.values()))
            .toList();
    return folder.map(into -> into.store(kept)).orElseGet(() -> new SnapshotBatch.InMemory(kept));
  }

  @Override
  public SnapshotBatch.@Nullable Sliced goOnFrom(
      Lazy<FramesType> state, List<Frame> frames, Optional<ProgressFolder> folder) {
    return null;
  }

  @Override
  public void requireRoomFor(long snapshots) {
    double bytes = (double) snapshots * (double) start.frame().bytes();
    if (bytes > Runtime.getRuntime().maxMemory() / 4.0) {
      throw new BadInputException(
          "The snapshots take %s, over a quarter of the driver's heap. Take fewer, or name a checkpoint folder, in which they are then kept."
              .formatted(Bytes.format(bytes)));
    }
  }

  @Override
  public Dataset<Row> snapshots(Progress progress, SnapshotRows shape) {
    return rowsOf(progress.batches(), shape);
  }

  @Override
  public Dataset<Row> finalState(Progress progress, SnapshotRows shape) {
    return rowsOf(List.of(new SnapshotBatch.InMemory(List.of(progress.frame()))), shape);
  }

  @Override
  public List<Object> firstIds(int most) {
    return IntStream.range(0, Math.min(most, rows.length)).mapToObj(start.ids()::get).toList();
  }

  @Override
  public List<Object> idsAt(List<Integer> slots) {
    return slots.stream().map(slot -> start.ids().get(rows[slot])).toList();
  }

  private Dataset<Row> rowsOf(List<SnapshotBatch> batches, SnapshotRows shape) {
    JavaSparkContext context = context();
    Broadcast<BodyIds> ids = context.broadcast(start.ids());
    List<SnapshotBatch.Remote> remotes =
        batches.stream().map(batch -> ((SnapshotBatch.Whole) batch).share(context)).toList();
    JavaRDD<Row> all =
        context
            .parallelize(IntStream.range(0, remotes.size()).boxed().toList(), remotes.size())
            .flatMap(
                batch ->
                    remotes.get(batch).frames().stream()
                        .map(frame -> shape.rowsOf(frame.step(), frame.values(), ids.value(), null))
                        .iterator())
            .flatMap(ofFrame -> ofFrame);
    return engine.spark().createDataFrame(all, shape.schema(start));
  }

  private JavaSparkContext context() {
    return JavaSparkContext.fromSparkContext(engine.spark().sparkContext());
  }

  private static Loader<Void> loader(Broadcast<double[]> slots, FramesType type) {
    return (rank, none, memory, kept) ->
        type.load(
            rank, List.of(new Slice(0, 0, type.width(), slots.value())).iterator(), memory, kept);
  }
}
