package dev.tessera.nbody.integration;

import static dev.tessera.graph.ElementType.DOUBLE;

import dev.tessera.cuda.CudaText;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.CpuKernel;
import dev.tessera.graph.CudaKernel;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.GpuCall;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.nbody.gravity.Splitting;
import dev.tessera.nbody.model.BlockCut;
import dev.tessera.nbody.model.Blocks;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.FrameLoop;
import dev.tessera.nbody.model.Model;
import dev.tessera.nbody.model.Moments;
import dev.tessera.nbody.model.Motion;
import dev.tessera.nbody.model.RealArrays;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Many small systems, each on its own. Their conserved quantities are added up.
 *
 * @param largest the most bodies in a system
 */
public record EnsembleModel(BlockCut blocks, SystemPhysics physics, int largest)
    implements Model, Motion, Serializable {
  public static final int MAX_SYSTEM = 1000;

  /** A thread keeps its system in local memory. */
  public static final int MAX_SYSTEM_ON_GPU = 16;

  /** A thread's pairs and coordinates in one launch. */
  private static final double WORK_PER_LAUNCH = 4e6;

  private static final int THREADS = 64;
  private static final int COLLIDED = Moments.QUANTITIES.size();
  private static final int DRIFTED = COLLIDED + 2;
  private static final int SYSTEMS = DRIFTED + 1;
  private static final String SOURCE = CudaText.of(EnsembleModel.class, "ensemble.cu");

  public static CudaKernel kernel(int bodies) {
    return new CudaKernel(
        "#define BODIES " + (bodies + 3) / 4 * 4 + "\n" + Radau.asCuda() + SOURCE, "orbit_systems");
  }

  /**
   * For each body of some whole systems, its system's time, outcome, energy error and closest
   * approach.
   */
  public List<List<Object>> describe(double[] records) {
    List<List<Object>> facts = new ArrayList<>();
    double dt = physics.splitting().dt();
    for (int at : BodyRecords.systemsOf(records, width())) {
      double remaining = records[at + BodyRecords.REMAINING];
      List<Object> own =
          List.of(
              dt * records[at + BodyRecords.STEPS] + (remaining == 0 ? 0.0 : dt - remaining),
              BodyRecords.OUTCOMES.get((int) records[at + BodyRecords.OUTCOME]),
              energyError(
                  records, at, physics.quantities(BodyRecords.bodiesOf(records, at, width()))),
              Math.sqrt(records[at + BodyRecords.CLOSEST]));
      facts.addAll(Collections.nCopies((int) records[at + BodyRecords.SIZE], own));
    }
    return facts;
  }

  @Override
  public Motion motion() {
    return this;
  }

  @Override
  public boolean hasFixedWork() {
    return !physics.isAdaptive();
  }

  @Override
  public int width() {
    return physics.width();
  }

  @Override
  public long stepsPerProgram(int ranks) {
    return Long.MAX_VALUE;
  }

  @Override
  public FrameLoop advance(long from, List<Long> stops) {
    return (graph, start) -> {
      Handle[] states = start.get(0);
      Handle[] indices = Stream.of(states).map(state -> index(graph, state)).toArray(Handle[]::new);
      List<Handle[]> frames =
          FrameLoop.atStops(
              graph,
              states,
              from,
              stops,
              (first, last) ->
                  Rounds.untilDone(
                      graph,
                      states,
                      (block, more) ->
                          orbit(last)
                              .on(states[block].readWrite(), more.write(), indices[block].read())));
      Stream.of(indices).forEach(graph::discard);
      return frames;
    };
  }

  @Override
  public List<String> quantities() {
    return Stream.concat(
            Moments.QUANTITIES.stream(), Stream.of("collided", "escaped", "drifted", "systems"))
        .toList();
  }

  @Override
  public List<double[]> measure(
      List<Frame> frames, Function<FrameLoop, Map<Long, ByteBuffer>> onFrames) {
    int count = frames.size();
    List<double[]> all = Stream.generate(() -> new double[SYSTEMS + 1]).limit(count).toList();
    FrameLoop measuring =
        (graph, states) ->
            states.stream()
                .limit(count)
                .map(
                    frame ->
                        Stream.of(frame).map(state -> sums(graph, state)).toArray(Handle[]::new))
                .toList();
    onFrames
        .apply(measuring)
        .forEach(
            (key, part) -> {
              double[] sums = all.get((int) (key / blocks.count()));
              Arrays.setAll(sums, i -> sums[i] + part.getDouble(Double.BYTES * i));
            });
    return all;
  }

  private Handle sums(TaskGraph graph, Handle state) {
    Handle total = graph.create(DOUBLE, SYSTEMS + 1, state.owner());
    graph.submit(
        Codelet.named("measure systems").cpu(this::measure).on(total.write(), state.read()));
    graph.discard(state);
    return total;
  }

  private void measure(CpuCall call) {
    double[] records = RealArrays.get(call, 1, DOUBLE);
    double[] sums = new double[call.length(0)];
    for (int at : BodyRecords.systemsOf(records, width())) {
      double[] own = physics.quantities(BodyRecords.bodiesOf(records, at, width()));
      // Bodies at one point have no energy to add.
      for (int i = 0; i < own.length && Double.isFinite(own[0]); i++) sums[i] += own[i];
      sums[SYSTEMS]++;
      int outcome = (int) records[at + BodyRecords.OUTCOME];
      if (outcome != 0) sums[COLLIDED + outcome - BodyRecords.COLLISION]++;
      if (outcome != BodyRecords.COLLISION
          && !(Math.abs(energyError(records, at, own)) <= Moments.DRIFT)) {
        sums[DRIFTED]++;
      }
    }
    call.doubles(0).put(sums);
  }

  private static double energyError(double[] records, int at, double[] quantities) {
    double first = records[at + BodyRecords.FIRST_ENERGY];
    return Moments.energyError(
        quantities[0] - first, first, records[at + BodyRecords.FIRST_POTENTIAL]);
  }

  /** Where each thread of a GPU finds its system. */
  private Handle index(TaskGraph graph, Handle state) {
    Handle index = graph.create(ElementType.INT, 1, state.owner());
    CpuKernel find =
        call -> {
          int[] systems = BodyRecords.systemsOf(RealArrays.get(call, 1, DOUBLE), width());
          call.setLength(0, systems.length);
          call.ints(0).put(systems);
        };
    graph.submit(Codelet.named("find systems").cpu(find).on(index.write(), state.read()));
    return index;
  }

  private Codelet orbit(long target) {
    Codelet onCores =
        Codelet.named("orbit systems")
            .cpu(
                call -> {
                  double[] records = RealArrays.get(call, 0, DOUBLE);
                  if (SystemRunner.advance(physics, records, target, true)) call.doubles(1).put(1);
                  call.doubles(0).put(records);
                });
    return largest > MAX_SYSTEM_ON_GPU ? onCores : onCores.gpu(call -> launch(call, target));
  }

  private void launch(GpuCall call, long target) {
    Splitting splitting = physics.splitting();
    int evaluations = (int) (WORK_PER_LAUNCH / ((largest + 6) * largest));
    // Yoshida's shares are mirrored, so four give all seven.
    double[] kicks =
        IntStream.range(0, 4)
            .mapToDouble(i -> i < splitting.kicks() ? splitting.kick(i) : 0)
            .toArray();
    call.launch(
        kernel(largest),
        Blocks.ceilDiv(call.length(2), THREADS),
        THREADS,
        call.address(0),
        call.address(1),
        call.address(2),
        call.length(2),
        evaluations,
        (double) target,
        splitting.dt(),
        physics.g(),
        physics.softening(),
        physics.collision(),
        physics.escape(),
        splitting.kicks(),
        kicks[0],
        kicks[1],
        kicks[2],
        kicks[3]);
  }
}
