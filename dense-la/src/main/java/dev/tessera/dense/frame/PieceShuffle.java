package dev.tessera.dense.frame;

import dev.tessera.error.BadInputException;
import dev.tessera.spark.internals.MessageCodec;
import dev.tessera.spark.internals.Shuffles;
import dev.tessera.spark.jobs.Jobs;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Queue;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/** Shuffles large pieces of data, each to a partition that its sender chooses. */
public final class PieceShuffle {
  /** Takes a serializable piece. */
  @FunctionalInterface
  public interface Outbox {
    void send(int partition, Serializable piece);
  }

  /** Turns one partition's records into pieces. */
  public interface Packer<T> {
    void add(T record);

    /** Sends what it still holds. */
    default void flush() {}
  }

  @FunctionalInterface
  public interface Packing<T> extends Serializable {
    Packer<T> into(Outbox outbox);
  }

  private PieceShuffle() {}

  /** Bad input becomes a piece for partition 0, so that Spark does not retry it. */
  public static <T> JavaRDD<Tuple2<Integer, byte[]>> pack(JavaRDD<T> records, Packing<T> packing) {
    return records.mapPartitions(all -> new Packed<>(all, packing));
  }

  public static JavaRDD<Object> deliver(JavaRDD<Tuple2<Integer, byte[]>> packed, int partitions) {
    return Shuffles.byKey(packed.rdd(), partitions)
        .toJavaRDD()
        .map(each -> MessageCodec.<Object>decode(each._2()));
  }

  /** Sends now. The pieces then rest in shuffle files, and their source may be freed. */
  public static JavaRDD<Object> deliverNow(
      JavaRDD<Tuple2<Integer, byte[]>> packed, int partitions) {
    JavaRDD<Object> delivered = deliver(packed, partitions);
    Jobs.collect(delivered.mapPartitions(unread -> Collections.<Integer>emptyIterator()));
    return delivered;
  }

  private static final class Packed<T> implements Iterator<Tuple2<Integer, byte[]>> {
    private final Queue<Tuple2<Integer, byte[]>> ready = new ArrayDeque<>();
    private final Iterator<T> records;
    private final Packer<T> packer;
    private boolean ended;

    Packed(Iterator<T> records, Packing<T> packing) {
      this.records = records;
      this.packer =
          packing.into(
              (partition, piece) -> ready.add(new Tuple2<>(partition, MessageCodec.encode(piece))));
    }

    @Override
    public boolean hasNext() {
      try {
        while (ready.isEmpty() && !ended) {
          ended = !records.hasNext();
          if (ended) {
            packer.flush();
          } else {
            packer.add(records.next());
          }
        }
      } catch (BadInputException e) {
        ended = true;
        ready.add(new Tuple2<>(0, MessageCodec.encode(e)));
      }
      return !ready.isEmpty();
    }

    @Override
    public Tuple2<Integer, byte[]> next() {
      if (!hasNext()) throw new NoSuchElementException();
      return ready.remove();
    }
  }
}
