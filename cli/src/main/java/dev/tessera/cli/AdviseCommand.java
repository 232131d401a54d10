package dev.tessera.cli;

import dev.tessera.advisor.Advice;
import dev.tessera.advisor.AdviceView;
import dev.tessera.advisor.Advisor;
import dev.tessera.advisor.ClusterShape;
import dev.tessera.advisor.CostBasis;
import dev.tessera.advisor.MeasuredRun;
import dev.tessera.advisor.Prediction;
import dev.tessera.advisor.Workload;
import dev.tessera.error.BadInputException;
import dev.tessera.metrics.cost.Catalogue;
import dev.tessera.metrics.cost.Instance;
import dev.tessera.metrics.cost.Tariff;
import dev.tessera.schedule.Timing;
import dev.tessera.spark.HadoopFiles;
import dev.tessera.spark.ModelStore;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "advise", description = "Predict time and cost on each cluster of the catalogue.")
final class AdviseCommand implements Subcommand {
  private static final int DEFAULT_STEPS = 100;

  @Parameters(paramLabel = "cholesky|gemm|nbody", description = "The workload.")
  private String command = "";

  @Option(names = "--size", required = true, paramLabel = "N", description = "Order, or bodies.")
  private int size;

  @Option(names = "--precision", paramLabel = "fp64|fp32", description = "fp64 by default.")
  private String precision = "fp64";

  @Option(names = "--steps", paramLabel = "N", description = "Of nbody; 100 by default.")
  private @Nullable Integer steps;

  @Option(names = "--deadline", paramLabel = "SECONDS", description = "The most time to allow.")
  private double deadline = Double.POSITIVE_INFINITY;

  @Option(
      names = "--cost",
      paramLabel = "operation|cluster",
      description = "Rank by the workers' seconds (the default), or by a whole cluster's invoice.")
  private CostBasis basis = CostBasis.OPERATION;

  @Option(
      names = "--instance-type",
      split = ",",
      paramLabel = "TYPE",
      description = "Only these; all of the catalogue by default.")
  private List<String> types = new ArrayList<>();

  @Option(
      names = "--nodes",
      split = ",",
      paramLabel = "N",
      description = "The worker counts to try; 1,2,4,8,16,32 by default.")
  private List<Integer> nodes = new ArrayList<>();

  @Option(names = "--spot", description = "Use the Spot prices of your --catalogue.")
  private boolean spot;

  @Option(names = "--models", paramLabel = "FILE", description = "Measured performance models.")
  private List<String> models = new ArrayList<>();

  @Option(
      names = "--measured",
      arity = "1..*",
      paramLabel = "FILE",
      description = "Runs to calibrate on and compare with: a study's, or a command's --json.")
  private List<String> measured = new ArrayList<>();

  @Option(names = "--whole", description = "Simulate every task, however long that takes.")
  private boolean whole;

  @Option(names = "--all", description = "List every cluster, not only the front.")
  private boolean all;

  @Option(names = "--html", paramLabel = "FILE", description = "Write a self-contained page.")
  private @Nullable String html;

  @Mixin JsonOption json;
  @Mixin private CatalogueOption catalogue;

  @Override
  public Summary run() {
    Logging.configure(false);
    Workload workload = workload();
    if (!(deadline > 0)) throw new BadInputException("--deadline must be above 0 seconds.");
    Configuration conf = HadoopFiles.configuration(Map.of());
    Optional<Path> page = Optional.ofNullable(html).map(path -> HadoopFiles.writable(path, conf));
    List<Timing> timings =
        models.stream().flatMap(file -> ModelStore.read(file, conf).stream()).toList();
    String onlyType = types.size() == 1 ? types.get(0) : null;
    List<MeasuredRun> runs =
        measured.stream().flatMap(file -> MeasuredRun.read(file, onlyType).stream()).toList();
    Advice advice =
        new Advisor(timings, runs, whole).advise(workload, fleets(workload, runs), basis, deadline);
    AdviceView view = new AdviceView(advice, this::rentingFlags);
    if (page.isPresent()) {
      HadoopFiles.write(
          page.get(), conf, out -> out.write(view.toPage().getBytes(StandardCharsets.UTF_8)));
    }
    Summary summary =
        new Summary()
            .field("workload", workload)
            .field("rankedBy", basis)
            .field("clusters", advice.clusters())
            .field("front", advice.front().stream().map(Prediction::cluster).toList())
            .field("fatVersusThin", advice.fatVersusThin())
            .field("dropped", advice.dropped())
            .field("notes", view.notes())
            .line("%s", view.toText(all));
    advice.choice().ifPresent(choice -> summary.field("choice", choice));
    view.command().ifPresent(line -> summary.field("command", line));
    return summary;
  }

  private List<String> rentingFlags(Prediction cluster) {
    List<String> flags = new ArrayList<>(catalogue.asArguments());
    tariff(catalogue.load(), cluster.instanceType())
        .spotPrice()
        .ifPresent(price -> flags.addAll(List.of("--spot-price", String.valueOf(price))));
    return flags;
  }

  private Workload workload() {
    Workload.Kind kind =
        Workload.Kind.named(command)
            .orElseThrow(
                () ->
                    new BadInputException(
                        "Cannot advise on '" + command + "'. Name cholesky, gemm or nbody."));
    int usualSteps = kind == Workload.Kind.NBODY ? DEFAULT_STEPS : 1;
    return new Workload(kind, size, precision, steps == null ? usualSteps : steps);
  }

  /** Those asked for, and any other on which this workload was measured. */
  private List<ClusterShape> fleets(Workload workload, List<MeasuredRun> runs) {
    Catalogue prices = catalogue.load();
    List<ClusterShape> fleets = new ArrayList<>();
    for (String type : types.isEmpty() ? pricedTypes(prices) : types) {
      for (int count : nodes.isEmpty() ? List.of(1, 2, 4, 8, 16, 32) : nodes) {
        fleets.add(new ClusterShape(tariff(prices, type), count));
      }
    }
    for (MeasuredRun run : runs) {
      String type = prices.instance(run.instanceType()).name();
      if (run.workload().equals(workload)) {
        fleets.add(new ClusterShape(tariff(prices, type), run.nodes()));
      }
    }
    Map<String, ClusterShape> distinct = new LinkedHashMap<>();
    fleets.forEach(fleet -> distinct.putIfAbsent(fleet.toString(), fleet));
    return List.copyOf(distinct.values());
  }

  private List<String> pricedTypes(Catalogue prices) {
    List<String> priced =
        prices.instances().stream()
            .filter(Instance::onEmr)
            .filter(instance -> !spot || instance.spotPrice().isPresent())
            .map(Instance::name)
            .toList();
    if (priced.isEmpty()) {
      throw new BadInputException(
          "--spot needs a --catalogue in which types have a \"spotPrice\".");
    }
    return priced;
  }

  private Tariff tariff(Catalogue prices, String type) {
    return spot ? prices.tariff(type).onSpot().withCoreNode() : prices.tariff(type);
  }
}
