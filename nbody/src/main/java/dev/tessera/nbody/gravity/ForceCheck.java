package dev.tessera.nbody.gravity;

import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.CpuKernel;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.nbody.model.Blocks;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.FrameLoop;
import dev.tessera.nbody.model.RealArrays;
import dev.tessera.random.CounterRandom;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compares the accelerations of a sample of bodies with plain FP64 sums over all pairs. */
public record ForceCheck(Blocks blocks, ForceLaw field, Attraction attraction)
    implements FrameLoop {
  private static final int SAMPLE = 2000;

  /** The relative error that 99% of the sample keep, from what the loop gave. */
  public double error(Map<Long, ByteBuffer> parts) {
    double[] found = new double[3 * sampled()];
    double[] exact = new double[found.length];
    parts.forEach(
        (key, part) -> {
          double[] sums = key < blocks.count() ? exact : found;
          for (int i = 0; i < sums.length; i++) sums[i] += part.getDouble(Double.BYTES * i);
        });
    double[] errors =
        IntStream.range(0, sampled())
            .mapToDouble(
                body -> {
                  double miss = 0;
                  double size = 0;
                  for (int i = 3 * body; i < 3 * body + 3; i++) {
                    miss = Math.hypot(miss, found[i] - exact[i]);
                    size = Math.hypot(size, exact[i]);
                  }
                  return miss == 0 ? 0 : miss / size;
                })
            .sorted()
            .toArray();
    return errors[(int) Math.ceil(0.99 * errors.length) - 1];
  }

  /** Gives each block's part of the exact accelerations, and then of those that were found. */
  @Override
  public List<Handle[]> submit(TaskGraph graph, List<Handle[]> frames) {
    Handle[] states = frames.get(0);
    for (Handle state : states) {
      graph.submit(Codelet.named("halt").cpu(ForceCheck::halt).on(state.readWrite()));
    }
    MovingBodies bodies = attraction.of(graph, blocks, field, states);
    bodies.drift(0, 0);
    bodies.kick(1);
    Handle[] kicked = bodies.frame();
    bodies.discard();
    Handle[] found = gather(graph, kicked, Frame.VELOCITY);
    Handle[] places = gather(graph, kicked, 0);
    Handle targets = graph.create(ElementType.DOUBLE, 3 * sampled(), 0);
    graph.submit(
        Codelet.named("total")
            .cpu(ForceCheck::total)
            .on(RealArrays.reading(List.of(places), targets.write())));
    Handle[] exact = new Handle[states.length];
    for (int block = 0; block < exact.length; block++) {
      int first = blocks.first(block);
      exact[block] = graph.create(ElementType.DOUBLE, 3 * sampled(), kicked[block].owner());
      graph.submit(
          Codelet.named("check")
              .cpu(call -> pull(call, first))
              .on(exact[block].write(), kicked[block].read(), targets.read()));
    }
    Stream.of(kicked, places, new Handle[] {targets}).flatMap(Stream::of).forEach(graph::discard);
    return List.of(exact, found);
  }

  private int sampled() {
    return Math.min(SAMPLE, blocks.bodies());
  }

  /** One from each of so many runs of slots, by chance, since rows may follow a pattern. */
  private int slotOf(int sample) {
    long from = (long) sample * blocks.bodies() / sampled();
    long to = (sample + 1L) * blocks.bodies() / sampled();
    return (int) (from + Math.floorMod(CounterRandom.mix(sample), to - from));
  }

  /** For each block, three values of the sampled bodies that it has, and zeros for the others. */
  private Handle[] gather(TaskGraph graph, Handle[] states, int field) {
    Handle[] parts = new Handle[states.length];
    for (int block = 0; block < parts.length; block++) {
      int first = blocks.first(block);
      CpuKernel pick =
          call -> {
            for (int sample = 0; sample < sampled(); sample++) {
              long at = (long) Frame.WIDTH * (slotOf(sample) - first);
              if (at >= 0 && at < call.length(1)) {
                call.doubles(0).put(3 * sample, call.doubles(1), (int) at + field, 3);
              }
            }
          };
      parts[block] = graph.create(ElementType.DOUBLE, 3 * sampled(), states[block].owner());
      graph.submit(
          Codelet.named("sample").cpu(pick).on(parts[block].write(), states[block].read()));
    }
    return parts;
  }

  private void pull(CpuCall call, int first) {
    double[] bodies = RealArrays.get(call, 1, ElementType.DOUBLE);
    double[] targets = RealArrays.get(call, 2, ElementType.DOUBLE);
    double[] sums = new double[targets.length];
    double softening2 = field.softening() * field.softening();
    for (int i = 0; i < targets.length; i += 3) {
      long own = (long) Frame.WIDTH * (slotOf(i / 3) - first);
      for (int at = 0; at < bodies.length; at += Frame.WIDTH) {
        if (at == own || bodies[at + Frame.MASS] == 0) continue;
        double dx = bodies[at] - targets[i];
        double dy = bodies[at + 1] - targets[i + 1];
        double dz = bodies[at + 2] - targets[i + 2];
        double r2 = dx * dx + dy * dy + dz * dz + softening2;
        double pull = field.g() * bodies[at + Frame.MASS] / (r2 * Math.sqrt(r2));
        sums[i] += pull * dx;
        sums[i + 1] += pull * dy;
        sums[i + 2] += pull * dz;
      }
    }
    call.doubles(0).put(sums);
  }

  private static void total(CpuCall call) {
    double[] sum = new double[call.length(0)];
    for (int part = 1; part < call.operandCount(); part++) {
      RealArrays.addTo(sum, call, part, ElementType.DOUBLE, 0);
    }
    call.doubles(0).put(sum);
  }

  private static void halt(CpuCall call) {
    DoubleBuffer bodies = call.doubles(0);
    for (int at = 0; at < bodies.limit(); at += Frame.WIDTH) {
      bodies.put(at + Frame.VELOCITY, new double[3]);
    }
  }
}
