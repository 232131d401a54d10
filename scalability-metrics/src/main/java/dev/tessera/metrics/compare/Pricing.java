package dev.tessera.metrics.compare;

import dev.tessera.error.BadInputException;
import dev.tessera.metrics.RunMetrics;
import dev.tessera.metrics.cost.Bill;
import dev.tessera.metrics.cost.Catalogue;
import dev.tessera.metrics.cost.ClusterUse;
import dev.tessera.metrics.cost.Instance;
import dev.tessera.metrics.cost.Tariff;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Bills runs.
 *
 * @param tariff the prices for an instance type
 * @param instanceType null for the type that a run's settings give, if any
 * @param nodes null for the most hosts that a run had at once
 * @param clusterSeconds null for the application's duration
 */
public record Pricing(
    Function<String, Tariff> tariff,
    @Nullable String instanceType,
    @Nullable Integer nodes,
    @Nullable Double clusterSeconds) {
  /** On demand, for the runs that name their instance type. */
  public static final Pricing DEFAULT =
      new Pricing(type -> Catalogue.builtIn().tariff(type), null, null, null);

  /**
   * Null if no instance type is known.
   *
   * @param notes hears why a run that names a type has no bill
   */
  public @Nullable Bill bill(RunMetrics run, Consumer<String> notes) {
    if (instanceType != null) return bill(run, tariff.apply(instanceType));
    String stated = run.identity().settings().getOrDefault("metrics.instanceType", "");
    try {
      return stated.isEmpty() ? null : bill(run, tariff.apply(stated));
    } catch (BadInputException e) {
      notes.accept(run.identity().appId() + " has no cost. " + e.getMessage());
      return null;
    }
  }

  /** What a command timed, or else the time that jobs were running. */
  public static double operationSeconds(RunMetrics run) {
    RunMetrics.Timing timing = run.timing();
    return timing != null
        ? timing.seconds()
        : (run.time().observedMs() - run.time().driverOnlyMs()) / 1e3;
  }

  private Bill bill(RunMetrics run, Tariff prices) {
    int workers = nodes != null ? nodes : Math.max(1, run.capacity().peakNodes());
    double observed = run.time().observedMs() / 1e3;
    double life = clusterSeconds != null ? clusterSeconds : observed;
    RunMetrics.Timing timing = run.timing();
    double flops = timing != null ? timing.flops() : run.work().flops();
    double busyShare =
        life > 0 ? Math.min(1, busyNodeSeconds(run, prices.worker()) / workers / life) : 0;
    Bill bill = prices.bill(new ClusterUse(workers, operationSeconds(run), life, busyShare, flops));
    List<String> notes = new ArrayList<>(bill.notes());
    if (clusterSeconds == null) {
      notes.add(
          "The cluster is taken to live as long as the application. Its own start and end would add minutes.");
    }
    if (!run.time().finished()) notes.add("An unfinished application is billed so far.");
    if (run.capacity().executorsRemoved() > 0) {
      notes.add("Executors came and went, and every node is billed for the whole time.");
    }
    if (run.capacity().peakCores() > (long) workers * prices.worker().vcpus()) {
      notes.add(
          "It had more cores than its nodes of %s have. Check the type and the nodes."
              .formatted(bill.instanceType()));
    }
    if (run.capacity().peakGpus() > (long) workers * prices.worker().gpus()) {
      notes.add(
          "It had more GPUs than its nodes of %s have, so this is not what it cost. Check the type and the nodes."
              .formatted(bill.instanceType()));
    }
    return new Bill(
        bill.instanceType(),
        workers,
        bill.operation(),
        bill.cluster(),
        bill.idle(),
        bill.perTflop(),
        List.copyOf(notes));
  }

  /** A node is as busy as its GPUs if Tessera used them, and else as its cores. */
  private static double busyNodeSeconds(RunMetrics run, Instance worker) {
    double onGpus = run.gpuBusySeconds();
    if (onGpus > 0 && worker.gpus() > 0) return onGpus / worker.gpus();
    return run.capacity().coreUtilization() * run.capacity().coreSeconds() / worker.vcpus();
  }
}
