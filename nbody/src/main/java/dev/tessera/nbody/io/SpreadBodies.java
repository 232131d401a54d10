package dev.tessera.nbody.io;

import dev.tessera.dense.frame.PieceShuffle;
import dev.tessera.dense.frame.internals.Iterators;
import dev.tessera.error.BadInputException;
import dev.tessera.nbody.gravity.ForceLaw;
import dev.tessera.nbody.model.Coincidence;
import dev.tessera.nbody.model.Frame;
import dev.tessera.random.CounterRandom;
import dev.tessera.spark.jobs.Jobs;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Bodies that the driver never sees. They rest in the files of a shuffle, a run of rows in each
 * partition, and the driver knows a few numbers of each run.
 */
public final class SpreadBodies implements BodyRuns {
  /** More bodies than this stay on the executors, in runs of about as many. */
  public static final int RUN = 1 << 18;

  private static final long MULTIPLIER = 0x9e3779b97f4a7c15L;

  /** A run, or what is wrong with the input. Its hash continues from one run to the next. */
  private record Summary(
      @Nullable BodyTable head,
      int size,
      int leading,
      int massive,
      long hash,
      long power,
      @Nullable BadInputException fault)
      implements Serializable {
    static Summary of(Iterator<Object> pieces) {
      Summary found = new Summary(null, 0, 0, 0, 0, 1, null);
      while (pieces.hasNext()) {
        Object piece = pieces.next();
        if (piece instanceof BadInputException fault) {
          return new Summary(null, 0, 0, 0, 0, 1, fault);
        }
        found = of((BodyTable) piece);
      }
      return found;
    }

    private static Summary of(BodyTable run) {
      long hash = 0;
      long power = 1;
      for (int row = 0; row < run.size(); row++, power *= MULTIPLIER) {
        long own =
            Coincidence.hash(
                Arrays.copyOfRange(
                    run.frame().values(), Frame.WIDTH * row, Frame.WIDTH * (row + 1)));
        int system = run.systems() == null ? 0 : run.systems().get(row).hashCode();
        hash =
            hash * MULTIPLIER
                + CounterRandom.mix(own + 31L * system + run.ids().get(row).hashCode());
      }
      int massive = run.massive();
      return new Summary(
          run.slice(0, 1),
          run.size(),
          run.systems() == null ? massive : run.size(),
          massive,
          hash,
          power,
          null);
    }
  }

  private final JavaRDD<BodyTable> runs;
  private final List<Summary> summaries;
  private final BodyTable head;
  private final BodyHeader header;

  private SpreadBodies(JavaRDD<BodyTable> runs, List<Summary> summaries) {
    this.runs = runs;
    this.summaries = summaries;
    List<BodyTable> heads = summaries.stream().map(Summary::head).filter(Objects::nonNull).toList();
    head = heads.get(0);
    header = heads.stream().map(BodyTable::header).reduce(BodyHeader::and).orElseThrow();
  }

  /** Makes a run of each partition that has records. What that refuses is thrown here. */
  static <T> SpreadBodies of(JavaRDD<T> records, RunMaker<T> maker) {
    JavaRDD<Tuple2<Integer, byte[]>> packed =
        PieceShuffle.pack(
            records,
            outbox ->
                new PieceShuffle.Packer<T>() {
                  private final List<T> own = new ArrayList<>();

                  @Override
                  public void add(T record) {
                    own.add(record);
                  }

                  @Override
                  public void flush() {
                    if (!own.isEmpty()) {
                      outbox.send(
                          TaskContext.getPartitionId(),
                          maker.of(TaskContext.getPartitionId(), own));
                    }
                  }
                });
    JavaRDD<Object> pieces = PieceShuffle.deliver(packed, records.getNumPartitions());
    List<Summary> summaries =
        Jobs.collect(pieces.mapPartitions(all -> List.of(Summary.of(all)).iterator()));
    for (Summary summary : summaries) {
      if (summary.fault != null) throw summary.fault;
    }
    return new SpreadBodies(pieces.map(BodyTable.class::cast), summaries);
  }

  /** The run that a partition's records are. */
  @FunctionalInterface
  interface RunMaker<T> extends Serializable {
    BodyTable of(int partition, List<T> records);
  }

  /** An ensemble of the driver's, in so many runs of whole systems. */
  public static SpreadBodies of(SparkSession spark, BodyTable table, int runs) {
    int[] bounds = table.systemBounds();
    int count = Math.min(runs, bounds.length - 1);
    IntUnaryOperator first = run -> bounds[(int) ((long) run * (bounds.length - 1) / count)];
    List<BodyTable> parts =
        IntStream.range(0, count)
            .mapToObj(run -> table.slice(first.applyAsInt(run), first.applyAsInt(run + 1)))
            .toList();
    return of(
        JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(parts, count),
        (run, one) -> one.get(0));
  }

  @Override
  public BodyHeader header() {
    return header;
  }

  @Override
  public int size() {
    return summaries.stream().mapToInt(Summary::size).sum();
  }

  @Override
  public int massive() {
    return summaries.stream().mapToInt(Summary::massive).sum();
  }

  @Override
  public BodyTable collect() {
    BodyTable.requireCount(header.name(), size());
    return BodyTable.joined(header, Jobs.collect(runs));
  }

  @Override
  public <T> List<T> each(Work<T> work) {
    // Bad input comes back as a value, so that Spark does not retry it.
    List<T> found = new ArrayList<>();
    for (Tuple2<T, BadInputException> answer : Jobs.collect(runs.map(run -> attempt(work, run)))) {
      if (answer._2() != null) throw answer._2();
      found.add(answer._1());
    }
    return found;
  }

  @Override
  public SpreadBodies with(Work<double[]> values) {
    return new SpreadBodies(runs.map(run -> run.with(values)), summaries);
  }

  @Override
  public String fingerprint() {
    long hash = 0;
    for (Summary run : summaries) hash = hash * run.power + run.hash;
    return "%d on the executors with checksum %016x".formatted(size(), hash);
  }

  /**
   * Bodies meet by a hash of their position. Each takes its slot along, in its velocity's place.
   */
  @Override
  public List<Object> coincident(ForceLaw field) {
    int buckets = summaries.size();
    JavaRDD<Tuple2<Integer, byte[]>> packed =
        PieceShuffle.<Slice>pack(
            slots().slices(Frame.WIDTH, run -> run.frame().values()),
            outbox ->
                slice -> {
                  DoubleStream.Builder[] parts =
                      Stream.generate(DoubleStream::builder)
                          .limit(buckets)
                          .toArray(DoubleStream.Builder[]::new);
                  Frame frame = new Frame(0, slice.values());
                  for (int row = 0; row < frame.bodies(); row++) {
                    DoubleStream.Builder part =
                        parts[
                            Math.floorMod(
                                Coincidence.hash(frame, row, field::seen) >> Integer.SIZE,
                                buckets)];
                    for (int i = 0; i < Frame.WIDTH; i++) {
                      part.add(i == Frame.VELOCITY ? slice.first() + row : frame.get(row, i));
                    }
                  }
                  for (int bucket = 0; bucket < buckets; bucket++) {
                    outbox.send(bucket, parts[bucket].build().toArray());
                  }
                });
    List<int[]> pairs =
        Jobs.collect(
            PieceShuffle.deliver(packed, buckets)
                .mapPartitions(
                    parts -> {
                      Frame frame =
                          new Frame(
                              0,
                              Iterators.stream(parts)
                                  .flatMapToDouble(part -> DoubleStream.of((double[]) part))
                                  .limit((long) Frame.WIDTH * Coincidence.MOST)
                                  .toArray());
                      int[] slots =
                          Coincidence.find(
                                  frame, field::seen, row -> frame.get(row, Frame.MASS) > 0)
                              .stream()
                              .mapToInt(row -> (int) frame.get(row, Frame.VELOCITY))
                              .sorted()
                              .toArray();
                      return List.of(slots).iterator();
                    }));
    return pairs.stream()
        .filter(slots -> slots.length > 0)
        .findFirst()
        .map(slots()::idsAt)
        .orElse(List.of());
  }

  /** Its first row, which shows the types of its ids. */
  public BodyTable head() {
    return head;
  }

  public RunSlots slots() {
    int count = summaries.size();
    int[] bounds = new int[2 * count + 1];
    for (int i = 0; i < 2 * count; i++) {
      Summary run = summaries.get(i % count);
      bounds[i + 1] = bounds[i] + (i < count ? run.leading : run.size - run.leading);
    }
    return new RunSlots(runs, bounds);
  }

  @SuppressWarnings("NullAway")
  private static <T> Tuple2<T, BadInputException> attempt(Work<T> work, BodyTable run) {
    try {
      return new Tuple2<>(work.on(run), null);
    } catch (BadInputException e) {
      return new Tuple2<>(null, e);
    }
  }
}
