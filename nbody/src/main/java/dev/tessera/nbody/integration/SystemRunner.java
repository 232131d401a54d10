package dev.tessera.nbody.integration;

import dev.tessera.nbody.gravity.ForceLoopsProvider;
import dev.tessera.nbody.gravity.Splitting;
import dev.tessera.nbody.model.Frame;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Takes systems of equally many bodies towards a step, on a core. Each lane has its own clock, and
 * takes the next system when its own is done, so no system's bits depend on another's.
 */
final class SystemRunner {
  /** A task cannot be interrupted, so it ends after about this many pairs and coordinates. */
  private static final double WORK_PER_TASK = 1e8;

  private static final ThreadLocal<LaneLoops> LOOPS =
      ForceLoopsProvider.perThread(LaneLoops.class, "VectorLaneLoops", PlainLaneLoops::new);

  private final SystemPhysics physics;
  private final double[] records;
  private final Queue<Integer> waiting;
  private final long target;
  private final boolean watched;
  private final Lanes lanes;
  private final LaneLoops loops;
  private final SystemWatch watch;

  /** Where each lane's system has its records; -1 for an idle lane. */
  private final int[] firsts;

  private final Substeps[] clocks;
  private int busy;
  private int sources;
  private double work;

  private SystemRunner(
      SystemPhysics physics,
      double[] records,
      List<Integer> systems,
      long target,
      boolean watched) {
    this.physics = physics;
    this.records = records;
    this.target = target;
    this.watched = watched;
    waiting = new ArrayDeque<>(systems);
    int bodies = (int) records[systems.get(0) + BodyRecords.SIZE];
    int groups = bodies <= 4 && systems.size() > LaneLoops.GROUP ? 2 : 1;
    lanes = new Lanes(bodies, systems.size() == 1 ? 1 : groups * LaneLoops.GROUP);
    loops = lanes.count == 1 ? new PlainLaneLoops() : LOOPS.get();
    watch = new SystemWatch(lanes, physics);
    firsts = new int[lanes.count];
    clocks = new Substeps[lanes.count];
  }

  /**
   * Works for a while on a block's systems, and returns whether any has yet to reach the step.
   *
   * @param watched whether adaptive steps look for approaches and escapes
   */
  static boolean advance(SystemPhysics physics, double[] records, long target, boolean watched) {
    int[] systems = BodyRecords.systemsOf(records, physics.width());
    IntPredicate unfinished =
        at -> records[at + BodyRecords.OUTCOME] == 0 && records[at + BodyRecords.STEPS] < target;
    double work = 0;
    for (List<Integer> alike :
        IntStream.of(systems)
            .filter(unfinished)
            .boxed()
            .collect(Collectors.groupingBy(at -> records[at + BodyRecords.SIZE]))
            .values()) {
      if (work < WORK_PER_TASK) {
        work += new SystemRunner(physics, records, alike, target, watched).run();
      }
    }
    return IntStream.of(systems).anyMatch(unfinished);
  }

  private double run() {
    for (int lane = 0; lane < lanes.count; lane++) refill(lane);
    while (busy > 0) {
      if (physics.isAdaptive()) {
        sweep();
      } else {
        step();
      }
    }
    return work;
  }

  private void sweep() {
    for (int node = 0; node < Radau.TERMS; node++) {
      loops.predict(lanes, Radau.NODES[node], Radau.POSITIONS[node]);
      pull();
      loops.correct(lanes, node, Radau.VALUES[node]);
    }
    for (int lane = 0; lane < lanes.count; lane++) {
      if (firsts[lane] < 0) continue;
      double strongest = lanes.strongestPull(lane);
      if (clocks[lane].settles(lanes.change(lane), strongest)) endSubstep(lane, strongest);
    }
  }

  private void endSubstep(int lane, double strongest) {
    int first = firsts[lane];
    Substeps clock = clocks[lane];
    double timescale = Double.POSITIVE_INFINITY;
    for (int body = 0; body < lanes.bodies; body++) {
      timescale = Math.min(timescale, lanes.timescale(lane, body, strongest));
    }
    long steps = clock.steps();
    double remaining = clock.remaining();
    double length = clock.length();
    Substeps.Verdict verdict = clock.judge(timescale);
    if (verdict.accepted() && watched) {
      remaining -= length * watch.finish(lane, records, first);
    } else if (verdict.accepted()) {
      lanes.finish(lane);
    }
    if (records[first + BodyRecords.OUTCOME] != 0) {
      release(lane, remaining == 0 ? steps + 1 : steps, remaining);
      return;
    }
    lanes.prepare(lane, verdict);
    if (clock.isStalled()) records[first + BodyRecords.OUTCOME] = BodyRecords.COLLISION;
    if (clock.isStalled() || clock.steps() == target || work > WORK_PER_TASK) {
      records[first + BodyRecords.SUBSTEP] = clock.length();
      release(lane, clock.steps(), clock.remaining());
    }
  }

  private void step() {
    Splitting splitting = physics.splitting();
    for (int stage = 0; stage < splitting.kicks(); stage++) {
      loops.advance(lanes, Lanes.TRIAL, splitting.drift(stage), Lanes.VELOCITY);
      pull();
      loops.advance(lanes, Lanes.VELOCITY, splitting.kick(stage), Lanes.PULL);
    }
    loops.advance(lanes, Lanes.TRIAL, splitting.drift(splitting.kicks()), Lanes.VELOCITY);
    boolean touches = physics.collision() > 0 || physics.softening() == 0;
    boolean bounded = physics.escape() < Double.POSITIVE_INFINITY;
    for (int lane = 0; lane < lanes.count; lane++) {
      int first = firsts[lane];
      if (first < 0) continue;
      double closest = lanes.cells[lanes.at(Lanes.MASS, 2, lane)];
      records[first + BodyRecords.CLOSEST] = closest;
      if (touches && !(closest > physics.collision() * physics.collision())) {
        records[first + BodyRecords.OUTCOME] = BodyRecords.COLLISION;
      } else if (bounded && physics.hasEscape(watch.bodiesOf(lane, Lanes.TRIAL, records, first))) {
        records[first + BodyRecords.OUTCOME] = BodyRecords.ESCAPE;
      }
      long steps = (long) ++records[first + BodyRecords.STEPS];
      if (records[first + BodyRecords.OUTCOME] != 0 || steps == target || work > WORK_PER_TASK) {
        release(lane, steps, 0);
      }
    }
  }

  private void pull() {
    loops.pull(lanes, sources, physics.softening() * physics.softening());
    work += (sources + 6.0) * lanes.bodies * lanes.count;
  }

  private void release(int lane, long steps, double remaining) {
    int first = firsts[lane];
    lanes.store(
        lane, records, first, physics.width(), physics.isAdaptive() ? Lanes.POSITION : Lanes.TRIAL);
    records[first + BodyRecords.STEPS] = (double) steps;
    records[first + BodyRecords.REMAINING] = remaining == physics.splitting().dt() ? 0 : remaining;
    busy--;
    refill(lane);
  }

  private void refill(int lane) {
    int first = waiting.isEmpty() || work > WORK_PER_TASK ? -1 : waiting.remove();
    firsts[lane] = first;
    if (first < 0) return;
    busy++;
    lanes.load(lane, records, first, physics.width(), physics.g());
    lanes.cells[lanes.at(Lanes.MASS, 2, lane)] = records[first + BodyRecords.CLOSEST];
    for (int body = sources; body < lanes.bodies; body++) {
      if (records[first + physics.width() * body + Frame.MASS] > 0) sources = body + 1;
    }
    if (!physics.isAdaptive()) return;
    clocks[lane] =
        new Substeps(
            physics.splitting().dt(),
            (long) records[first + BodyRecords.STEPS],
            records[first + BodyRecords.REMAINING],
            records[first + BodyRecords.SUBSTEP]);
    lanes.setSubstep(lane, clocks[lane].length());
  }
}
