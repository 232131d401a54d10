package dev.tessera.nbody.gravity;

import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.nbody.model.Blocks;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.FrameLoop;
import dev.tessera.nbody.model.Model;
import dev.tessera.nbody.model.Moments;
import dev.tessera.nbody.model.Motion;
import dev.tessera.nbody.model.RealArrays;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Newton's gravity with Plummer softening, and the quantities that it conserves. */
public record GravityModel(Blocks blocks, ForceLaw field, Attraction attraction, Motion motion)
    implements Model {
  /** Up to this slot, blocks continue one sum, so that its bits do not follow the tile. */
  private static final int SUMMED_IN_TURN = 1 << 23;

  @Override
  public List<String> quantities() {
    return Moments.QUANTITIES;
  }

  @Override
  public List<double[]> measure(
      List<Frame> frames, Function<FrameLoop, Map<Long, ByteBuffer>> onFrames) {
    List<double[]> all =
        Stream.generate(() -> new double[quantities().size()]).limit(frames.size()).toList();
    onFrames
        .apply(measuring(frames.stream().map(Frame::step).toList()))
        .forEach(
            (key, part) -> {
              double[] sums = all.get((int) (key / blocks.count()));
              boolean inTurn = blocks.first((int) (key % blocks.count())) < SUMMED_IN_TURN;
              for (int i = 0; i < sums.length; i++) {
                sums[i] =
                    (inTurn && i != Moments.POTENTIAL ? 0 : sums[i])
                        + part.getDouble(Double.BYTES * i);
              }
            });
    for (double[] sums : all) {
      sums[Moments.POTENTIAL] = field.potential(sums[Moments.POTENTIAL]);
      sums[0] = sums[Moments.KINETIC] + sums[Moments.POTENTIAL];
    }
    return all;
  }

  /** Gives each block's part of each frame's quantities, with its binding for the potential. */
  public FrameLoop measuring(List<Long> steps) {
    Blocks cut = blocks;
    ForceLaw law = field;
    Attraction forces = attraction;
    int width = motion.width();
    return (graph, frames) -> {
      List<Handle[]> parts = new ArrayList<>();
      for (int frame = 0; frame < steps.size(); frame++) {
        Handle[] states =
            width == Frame.WIDTH ? frames.get(frame) : narrowed(graph, frames.get(frame), width);
        Handle[] sums = moments(graph, cut, states);
        MovingBodies bodies = forces.of(graph, cut, law, states);
        bodies.drift(0, steps.get(frame));
        Handle[] binding = bodies.binding();
        for (int block = 0; block < binding.length; block++) {
          graph.submit(
              Codelet.named("total")
                  .cpu(call -> call.doubles(0).put(Moments.POTENTIAL, call.doubles(1).get(0)))
                  .on(sums[block].readWrite(), binding[block].read()));
          graph.discard(binding[block]);
        }
        bodies.discard();
        parts.add(sums);
      }
      return parts;
    };
  }

  private static Handle[] moments(TaskGraph graph, Blocks blocks, Handle[] states) {
    Handle[] sums = new Handle[states.length];
    for (int block = 0; block < sums.length; block++) {
      sums[block] =
          graph.create(ElementType.DOUBLE, Moments.QUANTITIES.size(), states[block].owner());
      boolean continues = block > 0 && blocks.first(block) < SUMMED_IN_TURN;
      if (continues) graph.copy(sums[block - 1], sums[block]);
      if (block >= blocks.activeBlocks()) continue;
      graph.submit(
          Codelet.named("moments")
              .cpu(GravityModel::addMoments)
              .on(sums[block].readWrite(), states[block].read()));
    }
    return sums;
  }

  private static void addMoments(CpuCall call) {
    double[] sums = RealArrays.get(call, 0, ElementType.DOUBLE);
    double[] bodies = RealArrays.get(call, 1, ElementType.DOUBLE);
    for (int at = 0; at < bodies.length; at += Frame.WIDTH) Moments.add(bodies, at, sums);
    call.doubles(0).put(sums);
  }

  /** Without what the integrator carries. */
  private static Handle[] narrowed(TaskGraph graph, Handle[] wide, int width) {
    Handle[] states = new Handle[wide.length];
    for (int i = 0; i < wide.length; i++) {
      states[i] =
          graph.create(ElementType.DOUBLE, wide[i].length() / width * Frame.WIDTH, wide[i].owner());
      graph.submit(
          Codelet.named("narrow")
              .cpu(
                  call ->
                      call.doubles(0)
                          .put(
                              RealArrays.reshaped(
                                  RealArrays.get(call, 1, ElementType.DOUBLE), width, Frame.WIDTH)))
              .on(states[i].write(), wide[i].read()));
      graph.discard(wide[i]);
    }
    return states;
  }
}
