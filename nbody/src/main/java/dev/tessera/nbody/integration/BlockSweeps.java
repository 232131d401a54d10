package dev.tessera.nbody.integration;

import static dev.tessera.graph.ElementType.DOUBLE;
import static dev.tessera.nbody.integration.BodyRecords.ADAPTIVE_WIDTH;

import dev.tessera.graph.Access;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.nbody.gravity.Attraction;
import dev.tessera.nbody.gravity.MovingBodies;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.RealArrays;
import dev.tessera.nbody.model.StepFailure;
import java.io.Serializable;
import java.nio.DoubleBuffer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Adaptive steps of a large system. Each block is one lane, forces are those of any other step, and
 * every rank keeps the clock from what it reads after each sweep.
 */
final class BlockSweeps {
  /** A task on a block's lane, which is its operand 0. */
  @FunctionalInterface
  private interface LaneWork extends Serializable {
    void on(Lanes lanes, CpuCall call);
  }

  private final TaskGraph graph;
  private final AdaptiveLoop loop;
  private final Handle[] states;
  private final Handle[] rows;

  BlockSweeps(TaskGraph graph, AdaptiveLoop loop, Handle[] states) {
    this.graph = graph;
    this.loop = loop;
    this.states = states;
    rows = create(3 * Lanes.ROWS, 0);
  }

  void take(long from, long to) {
    // A unit of G leaves the masses as they are.
    each(
        "load lane",
        states,
        Handle::read,
        (lanes, call) -> lanes.load(0, RealArrays.get(call, 1, DOUBLE), 0, ADAPTIVE_WIDTH, 1));
    Substeps clock = new Substeps(loop.dt(), from, 0, savedSubstep());
    double first = clock.length();
    each("set substep", states, Handle::read, (lanes, call) -> lanes.setSubstep(0, first));
    while (clock.steps() < to) substep(clock);
    double next = clock.length();
    each(
        "store lane",
        states,
        Handle::readWrite,
        (lanes, call) -> {
          double[] records = RealArrays.get(call, 1, DOUBLE);
          lanes.store(0, records, 0, ADAPTIVE_WIDTH, Lanes.POSITION);
          call.doubles(1).put(records).put(BodyRecords.SUBSTEP, next);
        });
    Stream.of(rows).forEach(graph::discard);
  }

  private double savedSubstep() {
    Handle saved = graph.create(DOUBLE, 1, states[0].owner());
    graph.submit(
        Codelet.named("substep")
            .cpu(call -> call.doubles(0).put(call.doubles(1).get(BodyRecords.SUBSTEP)))
            .on(saved.write(), states[0].read()));
    double length = graph.read(saved).getDouble(0);
    graph.discard(saved);
    return length;
  }

  private void substep(Substeps clock) {
    long step = clock.steps() + 1;
    evaluate(0, step);
    double[] found;
    do {
      for (int node = 1; node < Radau.TERMS; node++) evaluate(node, step);
      found =
          ask(
              "settle",
              (lanes, call) -> call.doubles(1).put(lanes.change(0)).put(lanes.strongestPull(0)));
    } while (!clock.settles(most(found, 0), most(found, 1)));
    double strongest = most(found, 1);
    double[] shortest =
        ask(
            "timescale",
            (lanes, call) -> {
              double[] scales =
                  IntStream.range(0, lanes.bodies)
                      .mapToDouble(body -> lanes.timescale(0, body, strongest))
                      .toArray();
              int body = leastOf(scales, 1);
              call.doubles(1).put(scales[body]).put(body);
            });
    int block = leastOf(shortest, 2);
    Substeps.Verdict verdict = clock.judge(shortest[2 * block]);
    if (clock.isStalled()) {
      throw new StepFailure(
          Substeps.STALLED, step, loop.blocks().first(block) + (int) shortest[2 * block + 1], -1);
    }
    each(
        "end substep",
        states,
        Handle::read,
        (lanes, call) -> {
          if (verdict.accepted()) lanes.finish(0);
          lanes.prepare(0, verdict);
        });
  }

  /** A kick of unit length turns bodies at rest into their accelerations. */
  private void evaluate(int node, long step) {
    Handle[] trial = create(Frame.WIDTH, 0);
    each(
        "predict",
        trial,
        Handle::write,
        (lanes, call) -> {
          new PlainLaneLoops().predict(lanes, Radau.NODES[node], Radau.POSITIONS[node]);
          DoubleBuffer bodies = call.doubles(1);
          for (int body = 0; body < lanes.bodies; body++) {
            bodies.put(Frame.WIDTH * body, lanes.cells, lanes.at(Lanes.TRIAL, 3 * body, 0), 3);
            bodies.put(
                Frame.WIDTH * body + Frame.MASS, lanes.cells[lanes.at(Lanes.MASS, 3 * body, 0)]);
          }
        });
    MovingBodies moving = Attraction.ALL_PAIRS.of(graph, loop.blocks(), loop.field(), trial);
    moving.drift(0, step);
    moving.kick(1);
    Handle[] kicked = moving.frame();
    moving.discard();
    each(
        "correct",
        kicked,
        Handle::read,
        (lanes, call) -> {
          DoubleBuffer bodies = call.doubles(1);
          for (int body = 0; body < lanes.bodies; body++) {
            bodies.get(
                Frame.WIDTH * body + Frame.VELOCITY,
                lanes.cells,
                lanes.at(Lanes.PULL, 3 * body, 0),
                3);
          }
          new PlainLaneLoops().correct(lanes, node, Radau.VALUES[node]);
        });
    Stream.of(kicked).forEach(graph::discard);
  }

  /** Two doubles of each block. */
  private double[] ask(String name, LaneWork work) {
    Handle[] answers = create(0, 2);
    each(name, answers, Handle::write, work);
    double[] all = RealArrays.read(graph, List.of(answers));
    Stream.of(answers).forEach(graph::discard);
    return all;
  }

  private void each(String name, Handle[] others, Function<Handle, Access> access, LaneWork work) {
    Codelet codelet =
        Codelet.named(name)
            .cpu(
                call -> {
                  Lanes lanes = new Lanes(RealArrays.get(call, 0, DOUBLE), 1);
                  work.on(lanes, call);
                  call.doubles(0).put(lanes.cells);
                });
    for (int i = 0; i < rows.length; i++) {
      graph.submit(codelet.on(rows[i].readWrite(), access.apply(others[i])));
    }
  }

  private Handle[] create(int perBody, int perBlock) {
    return IntStream.range(0, states.length)
        .mapToObj(
            i ->
                graph.create(DOUBLE, perBody * loop.blocks().size(i) + perBlock, states[i].owner()))
        .toArray(Handle[]::new);
  }

  private static double most(double[] pairs, int which) {
    return IntStream.range(0, pairs.length / 2)
        .mapToDouble(i -> pairs[2 * i + which])
        .max()
        .orElseThrow();
  }

  /** Which of every so many values is least, or not a number. */
  private static int leastOf(double[] values, int stride) {
    return IntStream.range(0, values.length / stride)
        .reduce(
            0,
            (a, b) ->
                Double.isNaN(values[stride * a]) || values[stride * a] <= values[stride * b]
                    ? a
                    : b);
  }
}
