package dev.tessera.nbody.io;

import dev.tessera.dense.frame.PieceShuffle;
import dev.tessera.dense.frame.internals.Iterators;
import dev.tessera.error.BadInputException;
import dev.tessera.spark.jobs.Jobs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Row;
import scala.Tuple2;

/** The way from the rows of spread bodies to the slots of a simulation's blocks, and back. */
public final class RunSlots {
  private final JavaRDD<BodyTable> runs;

  /** The first slot of each run's leading bodies, then of each run's others, and then the end. */
  private final int[] bounds;

  RunSlots(JavaRDD<BodyTable> runs, int[] bounds) {
    this.runs = runs;
    this.bounds = bounds;
  }

  /** The first slot of each run of an ensemble that has bodies, and then the end. */
  public List<Integer> firsts() {
    return IntStream.of(bounds).distinct().boxed().toList();
  }

  /** The records that some work makes of each run's rows, as slices of slots. */
  public JavaRDD<Slice> slices(int width, BodyRuns.Work<double[]> records) {
    int[] starts = bounds;
    return numbered()
        .flatMap(
            each -> {
              int run = each._1();
              double[] byRow = records.on(each._2());
              double[] bySlot = new double[byRow.length];
              int[] rows = each._2().rowsBySlot();
              for (int i = 0; i < rows.length; i++) {
                System.arraycopy(byRow, width * rows[i], bySlot, width * i, width);
              }
              int split = width * (starts[run + 1] - starts[run]);
              return List.of(
                      new Slice(0, starts[run], width, Arrays.copyOf(bySlot, split)),
                      new Slice(
                          0,
                          starts[starts.length / 2 + run],
                          width,
                          Arrays.copyOfRange(bySlot, split, bySlot.length)))
                  .iterator();
            });
  }

  /**
   * Sends slices to the runs whose bodies they are.
   *
   * @param now whether they must rest in shuffle files at once, since their source is to be freed
   */
  public JavaRDD<Object> toRuns(JavaRDD<Slice> slices, boolean now) {
    int[] starts = bounds;
    int count = starts.length / 2;
    JavaRDD<Tuple2<Integer, byte[]>> packed =
        PieceShuffle.<Slice>pack(
            slices,
            outbox -> slice -> slice.split(starts, (i, part) -> outbox.send(i % count, part)));
    return now ? PieceShuffle.deliverNow(packed, count) : PieceShuffle.deliver(packed, count);
  }

  /** The rows, from a step on, of the frames that {@link #toRuns} has delivered. */
  public JavaRDD<Row> rowsOf(JavaRDD<Object> delivered, long fromStep, SnapshotRows shape) {
    int[] starts = bounds;
    JavaRDD<Iterator<Row>> frames =
        numbered()
            .zipPartitions(
                delivered,
                (one, slices) -> {
                  List<Iterator<Row>> rows = new ArrayList<>();
                  if (!one.hasNext() && slices.hasNext()) throw (BadInputException) slices.next();
                  if (!one.hasNext()) return rows.iterator();
                  Tuple2<Integer, BodyTable> run = one.next();
                  inRows(run, starts, slices)
                      .tailMap(fromStep)
                      .forEach(
                          (step, records) ->
                              rows.add(
                                  shape.rowsOf(step, records, run._2().ids(), run._2().systems())));
                  return rows.iterator();
                });
    return frames.flatMap(rows -> rows);
  }

  /** The ids in some slots, which rise. */
  public List<Object> idsAt(int[] slots) {
    int[] starts = bounds;
    List<Tuple2<Integer, Object>> found =
        Jobs.collect(
            numbered()
                .flatMap(
                    run -> {
                      int[] rows = run._2().rowsBySlot();
                      return IntStream.of(slots)
                          .filter(slot -> placeOf(slot, run._1(), starts) >= 0)
                          .mapToObj(
                              slot ->
                                  new Tuple2<>(
                                      slot,
                                      run._2().ids().get(rows[placeOf(slot, run._1(), starts)])))
                          .iterator();
                    }));
    return found.stream().sorted(Comparator.comparing(Tuple2::_1)).map(Tuple2::_2).toList();
  }

  private JavaRDD<Tuple2<Integer, BodyTable>> numbered() {
    return runs.mapPartitionsWithIndex(
        (index, one) -> Iterators.stream(one).map(run -> new Tuple2<>(index, run)).iterator(),
        false);
  }

  private static SortedMap<Long, double[]> inRows(
      Tuple2<Integer, BodyTable> run, int[] bounds, Iterator<Object> slices) {
    int[] rows = run._2().rowsBySlot();
    SortedMap<Long, double[]> frames = new TreeMap<>();
    while (slices.hasNext()) {
      Slice slice = Slice.delivered(slices.next());
      int width = slice.width();
      double[] records =
          frames.computeIfAbsent(slice.step(), step -> new double[width * rows.length]);
      int place = placeOf(slice.first(), run._1(), bounds);
      for (int from = 0; from < slice.values().length; from += width) {
        System.arraycopy(slice.values(), from, records, width * rows[place++], width);
      }
    }
    return frames;
  }

  /** A slot's place among those of a run; -1 if it is another's. */
  private static int placeOf(int slot, int run, int[] bounds) {
    int later = bounds.length / 2 + run;
    if (slot >= bounds[run] && slot < bounds[run + 1]) return slot - bounds[run];
    return slot >= bounds[later] && slot < bounds[later + 1]
        ? bounds[run + 1] - bounds[run] + slot - bounds[later]
        : -1;
  }
}
