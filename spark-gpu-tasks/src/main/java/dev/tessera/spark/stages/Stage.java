package dev.tessera.spark.stages;

import dev.tessera.memory.Datum;
import dev.tessera.memory.Values;
import dev.tessera.plan.RankShare;
import dev.tessera.runtime.UsageMeter;
import dev.tessera.spark.executor.ExecutorHost;
import dev.tessera.spark.executor.Inputs;
import dev.tessera.spark.executor.RunSpec;
import dev.tessera.spark.executor.Shard;
import dev.tessera.spark.gang.StoredShard;
import dev.tessera.spark.internals.RankRdd;
import dev.tessera.spark.internals.RankTask;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.util.LongAccumulator;

/**
 * Runs a range of depths on each rank. Its parents are, in order: the stage before if {@code
 * followsState}, the inputs, and the shuffle before unless this is the first stage.
 *
 * <p>It takes the state before it out of Spark's cache, so it can update the values in place and
 * only one state is ever held. A retry finds that state gone, and Spark computes it again.
 */
record Stage(
    RunSpec spec,
    int inputCount,
    boolean followsState,
    int firstDepth,
    int lastDepth,
    List<byte[]> reads,
    LongAccumulator parts)
    implements RankRdd.Body<Shard> {

  @Override
  public Iterator<Shard> compute(RankTask task) {
    ExecutorHost.configured(spec.settings());
    Shard state = new Shard();
    boolean done = false;
    try {
      restore(task, state);
      if (state.report().failure() == null) run(task, state);
      if (state.report().failure() != null) state.close();
      done = true;
      parts.add(1);
      return StoredShard.computed(task, state);
    } finally {
      if (!done) state.close();
    }
  }

  /** The shuffle is read first: if that fails, the state before is still in the cache. */
  private void restore(RankTask task, Shard state) {
    if (firstDepth > 0) StageShuffle.collect(task, firstInput() + inputCount, state);
    if (followsState) {
      try (Shard before = Shard.open(task, 0)) {
        before.messages().close();
        state.addAll(before);
      }
      Shard.forget(task, 0);
    }
    Datum answered = state.kept().take(RankShare.PENDING_READ_KEY);
    if (answered != null) answered.release();
  }

  private void run(RankTask task, Shard state) {
    int rank = task.rank();
    // A lone rank needs no peer to answer a read.
    boolean live = spec.ranks() == 1;
    RankShare share = new RankShare(rank, spec.ranks(), live, firstDepth, lastDepth, reads);
    UsageMeter meter = spec.newMeter(rank);
    boolean carriesOver = lastDepth != Integer.MAX_VALUE;
    try (Values inbox = state.messages().share();
        Inputs inputs = new Inputs(inputCount, i -> Shard.openResult(task, firstInput() + i))) {
      state.messages().close();
      StagePorts ports =
          new StagePorts(rank, inputs, inbox, state, carriesOver, meter, task.context());
      state.addReport(spec.execute(share, ports, meter).report());
    }
    if (!carriesOver) state.slots().close();
  }

  private int firstInput() {
    return followsState ? 1 : 0;
  }
}
