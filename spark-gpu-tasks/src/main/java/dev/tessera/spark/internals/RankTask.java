package dev.tessera.spark.internals;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** The computation of one partition of a {@link RankRdd}. */
public final class RankTask {
  private final int rank;
  private final TaskContext context;
  private final List<RDD<?>> parents;
  private final List<@Nullable Partition> partitions;

  RankTask(
      int rank, TaskContext context, List<RDD<?>> parents, List<@Nullable Partition> partitions) {
    this.rank = rank;
    this.context = context;
    this.parents = parents;
    this.partitions = partitions;
  }

  public int rank() {
    return rank;
  }

  public TaskContext context() {
    return context;
  }

  public int parentId(int parent) {
    return parents.get(parent).id();
  }

  /** This rank's records of a parent, cached or computed; none if the parent has fewer ranks. */
  @SuppressWarnings("unchecked")
  public <U> Iterator<U> parent(int parent) {
    Partition partition = partitions.get(parent);
    if (partition == null) return Collections.emptyIterator();
    return Scala.javaIterator(((RDD<U>) parents.get(parent)).iterator(partition, context));
  }

  /** Closes a resource when the Spark task ends, however it does. */
  public void closeAtEnd(Runnable close) {
    context.addTaskCompletionListener((TaskCompletionListener) ended -> close.run());
  }
}
