package dev.tessera.nbody.tree;

import static dev.tessera.graph.ElementType.DOUBLE;
import static dev.tessera.nbody.tree.Migration.SLOT;
import static dev.tessera.nbody.tree.Migration.WIDTH;

import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuKernel;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Task;
import dev.tessera.nbody.gravity.ForceLaw;
import dev.tessera.nbody.model.Blocks;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.RealArrays;
import dev.tessera.nbody.model.StepFailure;
import java.io.Serializable;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;

/** The tasks that move a region's bodies, and sort them into its tree. */
record RegionKernels(Blocks blocks, ForceLaw field) implements Serializable {
  Task number(int block, Handle state, Handle bodies) {
    return filling(
            "number",
            call -> {
              double[] wide =
                  RealArrays.reshaped(RealArrays.get(call, 1, DOUBLE), Frame.WIDTH, WIDTH);
              for (int at = 0; at < wide.length; at += WIDTH) {
                wide[at + SLOT] = blocks.first(block) + at / WIDTH;
              }
              call.doubles(0).put(wide);
            })
        .on(bodies.write(), state.read());
  }

  Task putBack(int block, Handle state, List<Handle> parcels) {
    return filling(
            "put back",
            call -> {
              double[] bodies = Migration.receive(call, 1, block, DoubleBuffer.allocate(0));
              double[] frame = new double[call.length(0)];
              for (int at = 0; at < bodies.length; at += WIDTH) {
                int place = (int) bodies[at + SLOT] - blocks.first(block);
                System.arraycopy(bodies, at, frame, Frame.WIDTH * place, Frame.WIDTH);
              }
              call.doubles(0).put(frame);
            })
        .on(RealArrays.reading(parcels, state.write()));
  }

  Task drift(Handle region, double time, long step) {
    CpuKernel drift =
        call -> {
          DoubleBuffer bodies = call.doubles(0);
          for (int at = 0; at < bodies.limit(); at += WIDTH) {
            double sum = 0;
            for (int i = at; i < at + 3; i++) {
              double moved = bodies.get(i) + time * bodies.get(i + Frame.VELOCITY);
              bodies.put(i, moved);
              sum += moved;
            }
            if (!Double.isFinite(sum)) {
              throw StepFailure.notFinite(step, (int) bodies.get(at + SLOT), -1, ForceLaw.CURE);
            }
          }
        };
    return Codelet.named("region drift").cpu(drift).on(region.readWrite());
  }

  Task kick(Handle region, Handle pulls, double time) {
    double factor = time * field.accelerationUnit();
    CpuKernel kick =
        call -> {
          DoubleBuffer bodies = call.doubles(0);
          DoubleBuffer found = call.doubles(1);
          for (int to = Frame.VELOCITY, from = 0;
              to < bodies.limit();
              to += WIDTH, from += Walk.PULL_WIDTH) {
            for (int axis = 0; axis < 3; axis++) {
              bodies.put(to + axis, bodies.get(to + axis) + factor * found.get(from + axis));
            }
          }
        };
    return Codelet.named("region kick").cpu(kick).on(region.readWrite(), pulls.read());
  }

  Task bind(Handle region, Handle pulls, Handle total) {
    return filling(
            "binding",
            call -> {
              DoubleBuffer bodies = call.doubles(1);
              DoubleBuffer found = call.doubles(2);
              double sum = 0;
              for (int at = 0, from = Walk.POTENTIAL;
                  at < bodies.limit();
                  at += WIDTH, from += Walk.PULL_WIDTH) {
                sum += bodies.get(at + Frame.MASS) * found.get(from);
              }
              call.doubles(0).put(sum * field.perMass() / 2);
            })
        .on(total.write(), region.read(), pulls.read());
  }

  Task sample(Handle region, Handle sample) {
    return filling(
            "sample",
            call -> {
              DoubleBuffer bodies = call.doubles(1);
              DoubleStream.Builder picked = DoubleStream.builder();
              for (int at = 0; at < bodies.limit(); at += WIDTH) {
                if (!Regions.isSampled(
                    (int) bodies.get(at + SLOT), blocks.bodies(), blocks.count())) {
                  continue;
                }
                picked
                    .add(bodies.get(at))
                    .add(bodies.get(at + 1))
                    .add(bodies.get(at + 2))
                    .add(bodies.get(at + SLOT));
              }
              RealArrays.replace(call, 0, picked.build().toArray());
            })
        .on(sample.write(), region.read());
  }

  Task cut(Handle sample, Handle cuts) {
    return filling(
            "cut space",
            call -> {
              double[] all = RealArrays.get(call, 1, DOUBLE);
              List<double[]> bodies = new ArrayList<>();
              for (int at = 0; at < all.length; at += Regions.SAMPLE_WIDTH) {
                bodies.add(Arrays.copyOfRange(all, at, at + Regions.SAMPLE_WIDTH));
              }
              call.doubles(0).put(Regions.cuts(bodies, blocks.count()));
            })
        .on(cuts.write(), sample.read());
  }

  /** Takes in the bodies that have come, and leaves all in the order of their tree. */
  Task build(int index, Handle region, Handle tree, Handle crown, List<Handle> parcels) {
    return filling(
            "build tree",
            call -> {
              double[] bodies = Migration.receive(call, 3, index, call.doubles(0));
              int count = bodies.length / WIDTH;
              double[] sources = new double[CellTree.SOURCE_WIDTH * count];
              for (int from = 0, to = 0;
                  from < bodies.length;
                  from += WIDTH, to += CellTree.SOURCE_WIDTH) {
                for (int axis = 0; axis < 3; axis++) {
                  sources[to + axis] = bodies[from + axis] * field.perLength();
                }
                sources[to + 3] = bodies[from + Frame.MASS] * field.perMass();
              }
              TreeBuilder built =
                  new TreeBuilder(sources, body -> (int) bodies[WIDTH * body + SLOT]);
              call.setLength(0, bodies.length);
              DoubleBuffer ordered = call.doubles(0);
              for (int body = 0; body < count; body++) {
                int from = WIDTH * built.originOf(body);
                for (int i = 0; i < WIDTH; i++) ordered.put(WIDTH * body + i, bodies[from + i]);
              }
              built.tree().store(call, 1);
              Pruning.crownOf(built.tree(), BodyBoxes.coarseSize(built.tree())).store(call, 2);
            })
        .on(RealArrays.reading(parcels, region.readWrite(), tree.write(), crown.write()));
  }

  static Codelet filling(String name, CpuKernel kernel) {
    return Codelet.named(name).fillsOutputs().cpu(kernel);
  }
}
