package dev.tessera.spark.stages;

import dev.tessera.plan.PlanSummary;
import dev.tessera.spark.executor.RunSpec;
import dev.tessera.spark.executor.Shard;
import dev.tessera.spark.internals.BlockCache;
import dev.tessera.spark.internals.RankRdd;
import dev.tessera.spark.internals.Shuffles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;

/** Builds the RDDs of one run, stage by stage. It runs nothing. */
public final class Lineage {
  /**
   * A task carries its whole narrow lineage, and some 400 RDDs of it overflow the stack. A shuffle
   * ends a narrow chain and, unlike a local checkpoint, still lets Spark recover what is lost.
   */
  static final int STAGES_PER_CHAIN = 32;

  private static final int MAX_INPUT_DEPTH = 64;

  private final SparkContext context;
  private final RunSpec spec;
  private final List<RankRdd<Shard>> inputs;
  private final RankRdd<Shard> result;
  private final LongAccumulator parts;
  private final List<RankRdd<Shard>> states = Collections.synchronizedList(new ArrayList<>());
  private final List<RDD<?>> shuffles = Collections.synchronizedList(new ArrayList<>());
  private @Nullable List<RankRdd<Shard>> shallowInputs;
  private int lastCut = -1;

  public Lineage(SparkContext context, RunSpec spec, List<RankRdd<Shard>> inputs) {
    this.context = context;
    this.spec = spec;
    this.inputs = inputs;
    this.result = newCached();
    this.parts = context.longAccumulator();
  }

  /** Persisted from the start, but not to be used in a job before it is defined. */
  public RankRdd<Shard> result() {
    return result;
  }

  /** How often Spark has computed one rank's part of a stage. */
  public long partsComputed() {
    return parts.sum();
  }

  /** Whether each of those was computed just once. */
  public boolean ranOnce() {
    return partsComputed() == (long) stageCount() * spec.ranks();
  }

  int stageCount() {
    return states.size() + 1;
  }

  /** Adds a stage that ends at the cut; null if an earlier one already covers it. */
  @Nullable RankRdd<Shard> cutAt(int cut, List<byte[]> reads) {
    if (cut <= lastCut) return null;
    RankRdd<Shard> state = define(newCached(), cut, reads);
    states.add(state);
    lastCut = cut;
    return state;
  }

  /** Adds the last stage. */
  RankRdd<Shard> finish(List<byte[]> reads) {
    return define(result, Integer.MAX_VALUE, reads);
  }

  /** Adds every stage of a program whose course is known, once a Spark job needs them. */
  public void define(PlanSummary outline) {
    result.defineLater(
        inputs,
        () -> {
          // One rank runs in one stage, whatever it reads.
          if (spec.ranks() > 1) outline.cuts().forEach(cut -> cutAt(cut, outline.reads()));
          finish(spec.ranks() > 1 ? outline.reads() : List.of());
        });
  }

  /** Drops all that an earlier computation left, and returns the stages, the result's last. */
  List<RankRdd<Shard>> startOver() {
    result.partitions(); // Defines them, if that was put off.
    shuffles.forEach(Shuffles::forget);
    return Stream.concat(states.stream(), Stream.of(result)).map(RankRdd::emptyCache).toList();
  }

  /** Frees the result, and the state that a recovery leaves on ranks which had lost nothing. */
  public void release() {
    if (!states.isEmpty()) states.get(states.size() - 1).uncache();
    result.uncache();
  }

  /** Frees whatever a run that failed has left behind. */
  public void abandon() {
    states.forEach(state -> state.unpersist(false));
    release();
  }

  private RankRdd<Shard> define(RankRdd<Shard> rdd, int lastDepth, List<byte[]> reads) {
    boolean followsState = states.size() % STAGES_PER_CHAIN != 0;
    if (shallowInputs == null) shallowInputs = inputs.stream().map(this::shallow).toList();
    List<RDD<?>> parents = new ArrayList<>(shallowInputs);
    if (!states.isEmpty()) {
      RankRdd<Shard> before = states.get(states.size() - 1);
      if (followsState) parents.add(0, before);
      parents.add(
          shuffle(
              before, followsState ? StageShuffle.Content.CROSSING : StageShuffle.Content.STATE));
    }
    return rdd.define(
        parents,
        new Stage(spec, inputs.size(), followsState, lastCut + 1, lastDepth, reads, parts));
  }

  private RankRdd<Shard> newCached() {
    RankRdd<Shard> rdd = new RankRdd<>(context, spec.ranks());
    rdd.persist(BlockCache.LEVEL);
    return rdd;
  }

  private RankRdd<Shard> shallow(RankRdd<Shard> input) {
    if (input.narrowDepth() <= MAX_INPUT_DEPTH) return input;
    return new RankRdd<Shard>(input.context(), input.ranks())
        .define(
            List.of(shuffle(input, StageShuffle.Content.RESULT)),
            task -> {
              Shard shard = new Shard();
              task.closeAtEnd(shard::close);
              StageShuffle.collect(task, 0, shard);
              return List.of(shard).iterator();
            });
  }

  private RDD<?> shuffle(RankRdd<Shard> stage, StageShuffle.Content content) {
    RDD<?> shuffled = StageShuffle.shuffle(stage, content);
    shuffles.add(shuffled);
    return shuffled;
  }
}
