package dev.tessera.submit;

import dev.tessera.advisor.ClusterShape;
import dev.tessera.advisor.Workload;
import dev.tessera.error.BadInputException;
import dev.tessera.metrics.cost.Catalogue;
import dev.tessera.metrics.cost.JsonFields;
import dev.tessera.metrics.cost.Tariff;
import dev.tessera.spark.HadoopFiles;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Every workload on every cluster.
 *
 * @param capDollars the most that all its clusters may cost, over all sittings
 * @param repeat the timed runs of each, after one untimed
 */
public record Study(
    double capDollars, int repeat, List<ClusterShape> clusters, List<Workload> workloads) {
  private static final int DEFAULT_REPEAT = 3;
  private static final int MAX_REPEAT = 100;

  public static Study read(String file, Catalogue catalogue) {
    JsonFields root =
        JsonFields.read(file, HadoopFiles.configuration(Map.of()))
            .ofFormat("tessera-study", 1)
            .only("format", "version", "capDollars", "repeat", "clusters", "workloads");
    List<ClusterShape> clusters =
        root.list("clusters", JsonFields::object).stream()
            .map(fields -> fleetOf(fields, catalogue))
            .toList();
    if (clusters.isEmpty()
        || clusters.stream().map(ClusterShape::toString).distinct().count() < clusters.size()) {
      throw root.bad("clusters", "one or more, each of another type or size");
    }
    Set<Workload> workloads = new LinkedHashSet<>();
    root.list("workloads", JsonFields::object).forEach(one -> workloads.addAll(workloadsOf(one)));
    if (workloads.isEmpty() || workloads.size() > ClusterOrder.MAX_JOBS) {
      throw new BadInputException(
          "%s has %d combinations of workload, size and precision, and must have from 1 to %d."
              .formatted(file, workloads.size(), ClusterOrder.MAX_JOBS));
    }
    return new Study(
        root.positive("capDollars"),
        root.has("repeat") ? root.count("repeat", 1, MAX_REPEAT) : DEFAULT_REPEAT,
        clusters,
        List.copyOf(workloads));
  }

  /** The command line that measures a workload. */
  List<String> commandFor(Workload workload) {
    return Stream.concat(
            workload.arguments().stream(), Stream.of("--warmup", "1", "--repeat", "" + repeat))
        .toList();
  }

  /** Its place among the results, which stays the same when the file gains other entries. */
  static String folderOf(ClusterShape fleet, Workload workload) {
    return "%d-%s/%s-%d-%s-%d"
        .formatted(
            fleet.nodes(),
            fleet.worker().name(),
            workload.command(),
            workload.size(),
            workload.precision(),
            workload.steps());
  }

  private static ClusterShape fleetOf(JsonFields fields, Catalogue catalogue) {
    fields.only("instanceType", "nodes", "spotPrice");
    Tariff tariff = catalogue.tariff(fields.text("instanceType"));
    if (fields.has("spotPrice")) {
      tariff = tariff.onSpot(fields.positive("spotPrice")).withCoreNode();
    }
    return new ClusterShape(tariff, fields.count("nodes", 1, ClusterShape.MAX_NODES));
  }

  private static List<Workload> workloadsOf(JsonFields fields) {
    fields.only("command", "sizes", "precisions", "steps");
    Workload.Kind kind = Workload.kindIn(fields);
    int steps = kind == Workload.Kind.NBODY || fields.has("steps") ? fields.count("steps") : 1;
    List<Workload> workloads = new ArrayList<>();
    for (int size : fields.<Integer>list("sizes", JsonFields::count)) {
      for (String precision : fields.list("precisions", JsonFields::text)) {
        workloads.add(new Workload(kind, size, precision, steps));
      }
    }
    return workloads;
  }
}
