package dev.tessera.spark;

import dev.tessera.runtime.Threads;
import dev.tessera.spark.executor.Shard;
import dev.tessera.spark.gang.GangExchange;
import dev.tessera.spark.gang.StoredShard;
import dev.tessera.spark.internals.BlockCache;
import dev.tessera.spark.internals.RankRdd;
import dev.tessera.spark.jobs.Jobs;
import dev.tessera.spark.stages.StagesExchange;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A cached RDD with one shard per rank, which is freed with its last share and refilled if lost.
 */
final class CachedShards {
  /** How to make the shards of one result again, or of several that one run made. */
  static final class Recipe {
    private final List<CachedShards> inputs;
    private final Consumer<List<RankRdd<Shard>>> fill;
    private final LongSupplier partsComputed;
    private final List<CachedShards> outputs = new ArrayList<>();
    private final Lock filling = new ReentrantLock();

    /** The inputs are whole when {@code fill} is called, and the RDDs that it gets are empty. */
    Recipe(
        List<CachedShards> inputs,
        LongSupplier partsComputed,
        Consumer<List<RankRdd<Shard>>> fill) {
      this.inputs = inputs;
      this.partsComputed = partsComputed;
      this.fill = fill;
    }
  }

  /** The values of a shard that go to one of several targets. */
  @FunctionalInterface
  interface Cut extends Serializable {
    Shard of(Shard shard, int target);
  }

  /** Spark waits two minutes for an executor that does not answer, and a close must not. */
  private static final long CLOSE_WAIT_SECONDS = 2;

  private static final Executor CLOSER =
      Executors.newCachedThreadPool(job -> Threads.daemon("close", job));

  final RankRdd<Shard> rdd;
  final long bytes;

  /** The runs on the longest path of its lineage, of which a costly one counts as several. */
  final int generation;

  final StandIn standIn = new StandIn();

  private final Runnable free;
  private final @Nullable Recipe recipe;
  private int shares;
  private CompletableFuture<Void> freed = CompletableFuture.completedFuture(null);

  CachedShards(
      RankRdd<Shard> rdd, long bytes, int generation, Runnable free, @Nullable Recipe recipe) {
    this.rdd = rdd;
    this.bytes = bytes;
    this.generation = generation;
    this.free = free;
    this.recipe = recipe;
    if (recipe != null) recipe.outputs.add(this);
  }

  synchronized void retain() {
    if (shares++ > 0) return;
    // A removal that is still under way would take the new shards too.
    freed.join();
    rdd.persist(BlockCache.LEVEL);
  }

  synchronized void release() {
    if (--shares > 0 || rdd.context().isStopped()) return;
    standIn.release();
    freed = CompletableFuture.runAsync(free, CLOSER);
    freed.copy().completeOnTimeout(null, CLOSE_WAIT_SECONDS, TimeUnit.SECONDS).join();
  }

  GangExchange.Input asInput() {
    return new GangExchange.Input(rdd, bytes, this::refill);
  }

  /** Puts some of each shard's values in other RDDs' caches too, and returns their sizes. */
  long[] copyInto(List<RankRdd<Shard>> targets, Cut cut) {
    int[] ids = targets.stream().mapToInt(RankRdd::id).toArray();
    Jobs.ShardWork<long[]> copy =
        (rank, shard) -> {
          long[] bytes = new long[ids.length];
          for (int i = 0; i < ids.length; i++) {
            Shard part = cut.of(shard, i);
            bytes[i] = part.kept().bytes();
            StoredShard.adopt(new BlockCache(ids[i], rank), part);
          }
          return bytes;
        };
    Runnable startOver =
        () -> {
          targets.forEach(RankRdd::emptyCache);
          refill();
        };
    List<long[]> sizes = Jobs.onEachRank(rdd, copy, startOver);
    return IntStream.range(0, ids.length)
        .mapToLong(i -> sizes.stream().mapToLong(bytes -> bytes[i]).sum())
        .toArray();
  }

  /** Computes what is lost, after whatever lost or closed inputs that needs. Those stay closed. */
  void refill() {
    List<CachedShards> lost = lostInputsFirst();
    Map<CachedShards, CachedShards> lastReaders = new HashMap<>();
    lost.forEach(reader -> reader.inputs().forEach(input -> lastReaders.put(input, reader)));
    Set<CachedShards> held = new HashSet<>(lastReaders.keySet());
    held.add(this);
    held.forEach(CachedShards::retain);
    try {
      for (CachedShards next : lost) {
        Jobs.described(rdd.context(), "compute what was lost", next::fill);
        for (CachedShards input : next.inputs()) {
          if (next.equals(lastReaders.get(input)) && held.remove(input)) input.release();
        }
      }
    } finally {
      held.forEach(CachedShards::release);
    }
  }

  /** The parts of its stages that Spark has computed so far. */
  long partsComputed() {
    return recipe == null ? 0 : recipe.partsComputed.getAsLong();
  }

  /** Makes a result count as lost. Loaded data stay, since they come back with the same bits. */
  void dropIfComputed() {
    if (recipe == null || !retainIfOpen()) return;
    try {
      rdd.emptyCache();
    } finally {
      release();
    }
  }

  /** With a stack of its own, since a loop chains thousands of runs. */
  private List<CachedShards> lostInputsFirst() {
    Set<CachedShards> lost = new LinkedHashSet<>();
    Map<CachedShards, Boolean> whole = new HashMap<>();
    Deque<CachedShards> open = new ArrayDeque<>(List.of(this));
    while (!open.isEmpty()) {
      CachedShards next = open.getFirst();
      if (whole.containsKey(next)) {
        if (!whole.getOrDefault(open.pop(), true)) lost.add(next);
      } else if (!whole.computeIfAbsent(next, CachedShards::isWhole)) {
        next.inputs().forEach(open::push);
      }
    }
    return List.copyOf(lost);
  }

  /** Every shard is replaced, since cores and GPUs may differ in their last bits. */
  private CachedShards fill() {
    if (recipe == null) {
      StagesExchange.materialize(rdd);
      return this;
    }
    try {
      recipe.filling.lockInterruptibly();
    } catch (InterruptedException e) {
      throw Jobs.interrupted();
    }
    List<CachedShards> open = recipe.outputs.stream().filter(CachedShards::retainIfOpen).toList();
    try {
      if (isWhole()) return this;
      recipe.fill.accept(
          open.stream().filter(one -> !one.isWhole()).map(one -> one.rdd.emptyCache()).toList());
      return this;
    } finally {
      recipe.filling.unlock();
      open.forEach(CachedShards::release);
    }
  }

  private synchronized boolean retainIfOpen() {
    if (shares > 0) shares++;
    return shares > 0;
  }

  private boolean isWhole() {
    return IntStream.range(0, rdd.ranks())
        .allMatch(rank -> new BlockCache(rdd.id(), rank).holder().isPresent());
  }

  List<CachedShards> inputs() {
    return recipe == null ? List.of() : recipe.inputs;
  }
}
