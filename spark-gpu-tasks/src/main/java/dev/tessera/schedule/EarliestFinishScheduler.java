package dev.tessera.schedule;

import dev.tessera.plan.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Runs each task where it will finish first, copies included.
 *
 * <p>It binds late. When a worker asks, it deals the ready tasks out in order of urgency, on paper,
 * until one falls to that worker. So an urgent task is never judged by a queue that it would jump,
 * and a slow core gets only tasks that the GPUs would not reach in time.
 */
final class EarliestFinishScheduler implements Scheduler {
  /** Bounds a decision's cost. A core that is this much slower than the GPUs adds nothing. */
  private static final int MAX_TASKS_DEALT = 1024;

  /** A copy also holds up the copies behind it, and pushes other data out of the GPU. */
  private static final double TRANSFER_WEIGHT = 2;

  /** An urgent task waits behind all that a GPU holds, so it holds more only while copying. */
  private static final int DEPTH_WITHOUT_COPIES = 3;

  private record Held(double seconds, boolean copies) {}

  private final Machine machine;
  private final Queue<Step> coresOnly = new PriorityQueue<>(Step.MOST_URGENT_FIRST);
  private final NavigableSet<Step> gpuCapable = new TreeSet<>(Step.MOST_URGENT_FIRST);

  /** How many of the GPU-capable tasks a core could run too. */
  private int contested;

  /** For each worker, the expected time of each task that it holds, and when the first began. */
  private final List<Deque<Held>> held = new ArrayList<>();

  private final double[] startedAt;
  private final double[] freeIn;

  EarliestFinishScheduler(Machine machine) {
    this.machine = machine;
    startedAt = new double[machine.workers()];
    freeIn = new double[machine.workers()];
    for (int i = 0; i < machine.workers(); i++) held.add(new ArrayDeque<>());
  }

  @Override
  public void push(Step step, int worker) {
    if (machine.gpus() > 0 && machine.canRun(step, machine.cores())) {
      gpuCapable.add(step);
      if (machine.canRun(step, 0)) contested++;
    } else {
      coresOnly.add(step);
    }
  }

  @Override
  public @Nullable Step pop(int worker) {
    boolean isCore = worker < machine.cores();
    Step step = isCore && contested == 0 ? null : dealUntilTurnOf(worker);
    Step rival = isCore ? coresOnly.peek() : null;
    if (rival != null && (step == null || Step.MOST_URGENT_FIRST.compare(rival, step) < 0)) {
      step = coresOnly.remove();
    } else if (step != null && isWorthQueueing(step, worker)) {
      gpuCapable.remove(step);
      if (machine.canRun(step, 0)) contested--;
    } else {
      return null;
    }
    Deque<Held> tasks = held.get(worker);
    double copying = machine.transferSeconds(step, worker);
    if (tasks.isEmpty()) startedAt[worker] = machine.now();
    tasks.add(
        new Held(machine.runSeconds(step, worker) + (tasks.isEmpty() ? copying : 0), copying > 0));
    return step;
  }

  @Override
  public void finished(int worker) {
    held.get(worker).remove();
    startedAt[worker] = machine.now();
  }

  @Override
  public boolean isEmpty() {
    return coresOnly.isEmpty() && gpuCapable.isEmpty();
  }

  private boolean isWorthQueueing(Step step, int worker) {
    Deque<Held> tasks = held.get(worker);
    return tasks.size() < DEPTH_WITHOUT_COPIES
        || tasks.stream().anyMatch(Held::copies)
        || machine.transferSeconds(step, worker) > 0;
  }

  private @Nullable Step dealUntilTurnOf(int asker) {
    if (gpuCapable.isEmpty()) return null;
    estimateWhenFree();
    int core = soonestCore(asker);
    Iterator<Step> tasks = gpuCapable.iterator();
    for (int dealt = 0; dealt < MAX_TASKS_DEALT && tasks.hasNext(); dealt++) {
      Step step = tasks.next();
      int best = core;
      double bestFinish = finishIn(step, core);
      for (int gpu = machine.cores(); gpu < freeIn.length; gpu++) {
        double finish = finishIn(step, gpu);
        if (finish < bestFinish || (finish == bestFinish && gpu == asker)) {
          best = gpu;
          bestFinish = finish;
        }
      }
      if (best == asker) return step;
      // A GPU's copies overlap the tasks ahead of this one.
      freeIn[best] += machine.runSeconds(step, best);
      if (best == core) core = soonestCore(asker);
    }
    return tasks.hasNext() && asker >= machine.cores() ? tasks.next() : null;
  }

  private void estimateWhenFree() {
    double now = machine.now();
    for (int worker = 0; worker < freeIn.length; worker++) {
      Deque<Held> tasks = held.get(worker);
      freeIn[worker] = 0;
      if (tasks.isEmpty()) continue;
      for (Held task : tasks) freeIn[worker] += task.seconds;
      double elapsed = now - startedAt[worker];
      // A task that is overdue is expected to overrun by as much again.
      freeIn[worker] += Math.abs(tasks.getFirst().seconds - elapsed) - tasks.getFirst().seconds;
    }
  }

  private int soonestCore(int asker) {
    if (asker < machine.cores()) return asker;
    int soonest = 0;
    for (int core = 1; core < machine.cores(); core++) {
      if (freeIn[core] < freeIn[soonest]) soonest = core;
    }
    return soonest;
  }

  private double finishIn(Step step, int worker) {
    if (!machine.canRun(step, worker)) return Double.POSITIVE_INFINITY;
    return freeIn[worker]
        + TRANSFER_WEIGHT * machine.transferSeconds(step, worker)
        + machine.runSeconds(step, worker);
  }
}
