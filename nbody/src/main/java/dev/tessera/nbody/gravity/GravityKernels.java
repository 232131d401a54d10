package dev.tessera.nbody.gravity;

import static dev.tessera.graph.ElementType.DOUBLE;
import static dev.tessera.nbody.model.Frame.WIDTH;

import dev.tessera.cuda.Workspace;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.GpuCall;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Task;
import dev.tessera.nbody.model.Blocks;
import dev.tessera.nbody.model.CudaSource;
import dev.tessera.nbody.model.RealArrays;
import dev.tessera.nbody.model.StepFailure;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * Gravity's tasks on blocks. A part is the acceleration that one block gives another. A core finds
 * both parts of a pair of blocks at once, and a GPU finds each on its own.
 */
public record GravityKernels(ForceLaw field) implements Serializable {
  public static final CudaSource CUDA = new CudaSource(GravityKernels.class, "gravity.cu");

  /** The customary count, for one body's pull on another. */
  public static final int FLOPS_PER_INTERACTION = 20;

  /** As in gravity.cu. */
  private static final int TARGETS_PER_BLOCK = 2 * CudaSource.THREADS;

  /**
   * Several for each multiprocessor of a large card. No card is asked, since the bits follow it.
   */
  private static final int FILLING_BLOCKS = 512;

  Task attractWithin(Handle sources, Handle part) {
    return codelet("gravity", sources, sources, 1)
        .cpu(
            call -> {
              double[] sum = new double[call.length(1)];
              field.pairs().attractWithin(reals(call, 0), sum);
              RealArrays.put(call, 1, field.type(), sum);
            })
        .gpu(call -> launchAttract(call, 0, call.address(1), 0))
        .on(sources.read(), part.write());
  }

  Task attract(Handle a, Handle b, Handle partOfA, Handle partOfB) {
    return codelet("gravity", a, b, 2)
        .cpu(call -> RealArrays.put(call, 3, field.type(), attractFirst(call)))
        .gpu(call -> launchAttract(call, 1, call.address(2), call.address(3)))
        .on(a.read(), b.read(), partOfA.write(), partOfB.write());
  }

  Task attractMassless(Handle massless, Handle sources, Handle part) {
    return codelet("gravity", massless, sources, 1)
        .cpu(this::attractFirst)
        .gpu(call -> launchAttract(call, 1, call.address(2), 0))
        .on(massless.read(), sources.read(), part.write());
  }

  /** Writes values, one for each body of A, that add up to the sum of m m' / r over the pairs. */
  Task bind(Handle a, Handle b, Handle shares) {
    boolean within = a.equals(b);
    return codelet("potential", a, b, 0)
        .cpu(
            call -> {
              PairSums pairs = field.pairs();
              double[] rows = reals(call, 0);
              double[] sum = new double[call.length(2)];
              sum[0] = within ? pairs.bindingWithin(rows) : pairs.binding(rows, reals(call, 1));
              call.doubles(2).put(sum);
            })
        .gpu(call -> launchBind(call, within ? 0 : 1))
        .on(a.read(), b.read(), shares.write());
  }

  static Task total(List<Handle> shares, Handle total) {
    return Codelet.named("total")
        .cpu(
            call -> {
              double[] sum = new double[call.length(1)];
              for (int share = 1; share < call.operandCount(); share++) {
                RealArrays.addTo(sum, call, share, DOUBLE, 0);
              }
              call.doubles(0).put(Arrays.stream(sum).sum());
            })
        .on(RealArrays.reading(shares, total.write()));
  }

  Task kick(Handle state, List<PartialAccelerations.Part> parts, double time) {
    double factor = time * field.accelerationUnit();
    int count = state.length() / WIDTH * 3;
    return Codelet.named("kick")
        .cpu(
            call -> {
              double[] bodies = RealArrays.get(call, 0, DOUBLE);
              double[] sum = new double[count];
              for (int k = 0; k < parts.size(); k++) {
                RealArrays.addTo(sum, call, k + 1, field.type(), parts.get(k).offset());
              }
              field.kick(bodies, sum, time);
              call.doubles(0).put(bodies);
            })
        .gpu(
            call -> {
              for (int k = 0; k < parts.size(); k++) {
                long part =
                    call.address(k + 1) + (long) parts.get(k).offset() * field.type().bytes();
                launch(call, "kick", count, call.address(0), part, count, factor);
              }
            })
        .on(
            RealArrays.reading(
                parts.stream().map(PartialAccelerations.Part::handle).toList(), state.readWrite()));
  }

  /** Moves the bodies, stops the run if one is lost, and writes their sources. */
  Task drift(Handle state, Handle sources, double time, long step, int firstSlot) {
    return Codelet.named("drift")
        .fillsOutputs()
        .cpu(
            call -> {
              double[] bodies = RealArrays.get(call, 0, DOUBLE);
              double[] packed = new double[call.length(1)];
              ForceLaw.drift(bodies, time);
              StepFailure.requireFinite(bodies, step, firstSlot, ForceLaw.CURE);
              field.pack(bodies, packed);
              call.doubles(0).put(bodies);
              RealArrays.put(call, 1, field.type(), packed);
            })
        .gpu(call -> launchDrift(call, time, step, firstSlot))
        .on(state.readWrite(), sources.write());
  }

  /** Writes the part of operand 0, and returns that of operand 1. */
  private double[] attractFirst(CpuCall call) {
    double[] ofFirst = new double[call.length(0) / 4 * 3];
    double[] ofSecond = new double[call.length(1) / 4 * 3];
    field.pairs().attract(reals(call, 1), ofSecond, reals(call, 0), ofFirst);
    RealArrays.put(call, 2, field.type(), ofFirst);
    return ofSecond;
  }

  /** Operand 0 meets operand b. Few bodies have their sources cut into slices, to fill the card. */
  private void launchAttract(GpuCall call, int b, long ofA, long ofB) {
    int countA = call.length(0) / 4;
    int countB = call.length(b) / 4;
    int pulledOfB = ofB == 0 ? 0 : countB;
    int groups =
        Blocks.ceilDiv(countA, TARGETS_PER_BLOCK) + Blocks.ceilDiv(pulledOfB, TARGETS_PER_BLOCK);
    int slices = Math.max(1, Math.min(FILLING_BLOCKS / groups, countB / CudaSource.THREADS));
    long bytesPerBody = 3L * slices * field.type().bytes();
    long pullsOfA = slices == 1 ? ofA : Workspace.of(call, bytesPerBody * (countA + pulledOfB));
    long pullsOfB = slices == 1 || ofB == 0 ? ofB : pullsOfA + bytesPerBody * countA;
    launch(
        call,
        "attract",
        groups * slices * CudaSource.THREADS,
        call.address(0),
        countA,
        call.address(b),
        countB,
        pullsOfA,
        pullsOfB,
        field.softening2(),
        slices);
    if (slices == 1) return;
    launch(call, "add_slices", 3 * countA, ofA, pullsOfA, 3 * countA, slices);
    if (ofB != 0) launch(call, "add_slices", 3 * countB, ofB, pullsOfB, 3 * countB, slices);
  }

  private void launchBind(GpuCall call, int b) {
    int countA = call.length(0) / 4;
    int threads = Blocks.ceilDiv(countA, TARGETS_PER_BLOCK) * CudaSource.THREADS;
    launch(
        call,
        "bind",
        threads,
        call.address(0),
        countA,
        call.address(b),
        call.length(b) / 4,
        call.address(2),
        0L,
        field.softening2());
  }

  private void launchDrift(GpuCall call, double time, long step, int firstSlot) {
    int count = call.length(0) / WIDTH;
    long lost =
        call.status(
            fromEnd -> {
              if (fromEnd > 0) {
                throw StepFailure.notFinite(step, firstSlot + count - fromEnd, -1, ForceLaw.CURE);
              }
            });
    launch(
        call,
        "drift",
        count,
        call.address(0),
        call.address(1),
        count,
        time,
        field.perLength(),
        field.perMass(),
        lost);
  }

  private void launch(GpuCall call, String function, int threads, Object... arguments) {
    CUDA.launch(call, field.type(), function, threads, arguments);
  }

  private double[] reals(CpuCall call, int operand) {
    return RealArrays.get(call, operand, field.type());
  }

  private static Codelet codelet(String name, Handle a, Handle b, int directions) {
    double pairs = a.length() / 4.0 * b.length() / 4.0;
    return Codelet.named(name).fillsOutputs().flops(FLOPS_PER_INTERACTION * directions * pairs);
  }
}
