package dev.tessera.nbody;

import dev.tessera.dense.frame.PieceShuffle;
import dev.tessera.dense.frame.internals.Iterators;
import dev.tessera.lazy.Lazy;
import dev.tessera.nbody.io.BodyTable;
import dev.tessera.nbody.io.Progress;
import dev.tessera.nbody.io.ProgressFolder;
import dev.tessera.nbody.io.RunSlots;
import dev.tessera.nbody.io.Slice;
import dev.tessera.nbody.io.SnapshotBatch;
import dev.tessera.nbody.io.SnapshotRows;
import dev.tessera.nbody.io.SpreadBodies;
import dev.tessera.nbody.io.TrajectoryPage;
import dev.tessera.nbody.model.Frame;
import dev.tessera.spark.CachedResult;
import dev.tessera.spark.Engine;
import dev.tessera.spark.Loader;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Frames that never leave the executors. The state rests in the checkpoint's folder, or else stays
 * cached; snapshots rest there too, or else in the files of a shuffle.
 */
final class SpreadFrames implements FrameKeeper {
  private final Engine engine;
  private final FramesType type;
  private final BodyTable like;
  private final RunSlots slots;
  private final JavaRDD<Slice> start;

  /** The slots that the driver sees, for a page: the first few, and others at even distances. */
  private final int[] shown;

  private @Nullable Lazy<FramesType> held;

  SpreadFrames(Engine engine, FramesType type, SpreadBodies bodies, JavaRDD<Slice> start) {
    this.engine = engine;
    this.type = type;
    this.start = start;
    like = bodies.head();
    slots = bodies.slots();
    int count = bodies.size();
    int even = TrajectoryPage.MOST_POINTS - TrajectoryPage.MOST_NAMED;
    shown =
        IntStream.concat(
                IntStream.range(0, Math.min(count, TrajectoryPage.MOST_NAMED)),
                IntStream.range(0, even).map(i -> (int) ((long) i * count / even)))
            .sorted()
            .distinct()
            .toArray();
  }

  @Override
  public void withLoaded(@Nullable Progress from, Consumer<Lazy<FramesType>> work) {
    if (held != null) {
      work.accept(FramesType.last(held));
      return;
    }
    JavaRDD<Slice> slices =
        from == null || from.sliced() == null ? start : from.sliced().slices(context());
    FramesType shape = type;
    int[] bounds = shape.blocks().bounds();
    JavaRDD<Object> dealt =
        PieceShuffle.deliver(
            PieceShuffle.<Slice>pack(
                slices,
                outbox ->
                    slice ->
                        slice.split(
                            bounds,
                            (block, part) ->
                                outbox.send(shape.blocks().owner(block, shape.ranks()), part))),
            shape.ranks());
    Loader<Object> loader =
        (rank, pieces, memory, kept) ->
            shape.load(
                rank, Iterators.stream(pieces).map(Slice::delivered).iterator(), memory, kept);
    try (Lazy<FramesType> state =
        Lazy.loaded(
            engine, shape, () -> engine.load("distribute bodies", shape.ranks(), dealt, loader))) {
      work.accept(state.cache());
    }
  }

  @Override
  public List<Frame> collect(Lazy<FramesType> state, List<Long> steps) {
    FramesType shape = type;
    int[] wanted = shown;
    List<Tuple2<Long, double[]>> parts =
        state.withData(
            data ->
                data.measure(
                    (key, bytes) -> {
                      int block = (int) (key % shape.blocks().count());
                      int first = shape.blocks().first(block);
                      int[] own =
                          IntStream.of(wanted)
                              .filter(
                                  slot ->
                                      slot >= first && slot < first + shape.blocks().size(block))
                              .toArray();
                      double[] values = new double[Frame.WIDTH * own.length];
                      for (int i = 0; i < own.length; i++) {
                        bytes
                            .asDoubleBuffer()
                            .get(
                                shape.width() * (own[i] - first),
                                values,
                                Frame.WIDTH * i,
                                Frame.WIDTH);
                      }
                      return new Tuple2<>(key, values);
                    }));
    List<DoubleBuffer> frames =
        steps.stream().map(step -> DoubleBuffer.allocate(Frame.WIDTH * shown.length)).toList();
    parts.stream()
        .sorted(Comparator.comparing(Tuple2::_1))
        .forEach(part -> frames.get((int) (part._1() / shape.blocks().count())).put(part._2()));
    return IntStream.range(0, steps.size())
        .mapToObj(i -> new Frame(steps.get(i), frames.get(i).array()))
        .toList();
  }

  @Override
  public SnapshotBatch keep(
      Lazy<FramesType> state,
      List<Frame> frames,
      LongPredicate isSnapshot,
      Optional<ProgressFolder> folder) {
    long first =
        frames.stream().mapToLong(Frame::step).filter(isSnapshot).findFirst().orElseThrow();
    return state.withData(
        data -> {
          JavaRDD<Slice> slices = slicesOf(data, frames, isSnapshot);
          return folder.isPresent()
              ? folder.get().store(slices, first, true)
              : new SnapshotBatch.Shuffled(slots.toRuns(slices, true));
        });
  }

  @Override
  public SnapshotBatch.@Nullable Sliced goOnFrom(
      Lazy<FramesType> state, List<Frame> frames, Optional<ProgressFolder> folder) {
    long last = frames.get(frames.size() - 1).step();
    if (folder.isPresent()) {
      return state.withData(
          data -> folder.get().store(slicesOf(data, frames, step -> step == last), last, false));
    }
    Lazy<FramesType> next = state.view().cache();
    close();
    held = next;
    return null;
  }

  @Override
  public void requireRoomFor(long snapshots) {
    double bytes = (double) snapshots * Double.BYTES * type.width() * type.blocks().bodies();
    engine
        .cluster()
        .requireRoom(
            "Keeping " + snapshots + " snapshots with no checkpoint folder",
            bytes,
            engine.settings());
  }

  @Override
  public Dataset<Row> snapshots(Progress progress, SnapshotRows shape) {
    return rowsOf(progress.batches(), 0, shape);
  }

  @Override
  public Dataset<Row> finalState(Progress progress, SnapshotRows shape) {
    SnapshotBatch last =
        progress.sliced() != null
            ? progress.sliced()
            : progress.batches().get(progress.batches().size() - 1);
    return rowsOf(List.of(last), progress.frame().step(), shape);
  }

  @Override
  public List<Object> firstIds(int most) {
    return slots.idsAt(Arrays.copyOf(shown, Math.min(most, shown.length)));
  }

  @Override
  public List<Object> idsAt(List<Integer> some) {
    return slots.idsAt(some.stream().mapToInt(Integer::intValue).sorted().toArray());
  }

  @Override
  public void close() {
    if (held != null) held.close();
    held = null;
  }

  private JavaRDD<Slice> slicesOf(CachedResult data, List<Frame> frames, LongPredicate wanted) {
    FramesType shape = type;
    long[] steps =
        frames.stream().mapToLong(Frame::step).map(step -> wanted.test(step) ? step : -1).toArray();
    return data.toRdd(
        (key, bytes) -> {
          long step = steps[(int) (key / shape.blocks().count())];
          if (step < 0) return Collections.<Slice>emptyIterator();
          double[] values = new double[bytes.remaining() / Double.BYTES];
          bytes.asDoubleBuffer().get(values);
          return List.of(
                  new Slice(
                      step,
                      shape.blocks().first((int) (key % shape.blocks().count())),
                      shape.width(),
                      values))
              .iterator();
        });
  }

  private Dataset<Row> rowsOf(List<SnapshotBatch> batches, long fromStep, SnapshotRows shape) {
    @SuppressWarnings("unchecked")
    JavaRDD<Row>[] parts =
        batches.stream()
            .map(
                batch ->
                    batch instanceof SnapshotBatch.Shuffled shuffled
                        ? shuffled.delivered()
                        : slots.toRuns(((SnapshotBatch.Sliced) batch).slices(context()), false))
            .map(delivered -> slots.rowsOf(delivered, fromStep, shape))
            .toArray(JavaRDD[]::new);
    return engine.spark().createDataFrame(context().union(parts), shape.schema(like));
  }

  private JavaSparkContext context() {
    return JavaSparkContext.fromSparkContext(engine.spark().sparkContext());
  }
}
