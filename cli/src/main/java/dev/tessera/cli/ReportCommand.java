package dev.tessera.cli;

import dev.tessera.error.BadInputException;
import dev.tessera.metrics.RunMetrics;
import dev.tessera.metrics.compare.Pricing;
import dev.tessera.metrics.cost.Catalogue;
import dev.tessera.metrics.cost.Tariff;
import dev.tessera.metrics.log.EventLogs;
import dev.tessera.metrics.scaling.Measurement;
import dev.tessera.metrics.scaling.Pascal;
import dev.tessera.metrics.scaling.Resource;
import dev.tessera.metrics.scaling.Scaling;
import dev.tessera.metrics.show.Findings;
import dev.tessera.spark.HadoopFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "report",
    description = "Time, scaling and cost from the event logs of any Spark applications.")
final class ReportCommand implements Subcommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "LOG",
      description = "An event log, a folder or glob of them, or PaScal's JSON.")
  private List<String> paths = List.of();

  @Option(
      names = "--per",
      paramLabel = "core|gpu|executor|node",
      description = "What scaling counts; cores by default.")
  private @Nullable String per;

  @Option(names = "--region", paramLabel = "NAME", description = "Compare the time of this region.")
  private @Nullable String region;

  @Option(
      names = "--instance-type",
      paramLabel = "T",
      description = "The workers' EC2 type, for the cost.")
  private @Nullable String instanceType;

  @Option(names = "--primary-type", paramLabel = "T", description = "The primary node's type.")
  private @Nullable String primaryType;

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description = "The workers; by default, the hosts in the log.")
  private @Nullable Integer nodes;

  @Option(names = "--spot", description = "Workers are on Spot, at your catalogue's price.")
  private boolean spot;

  @Option(
      names = "--spot-price",
      paramLabel = "X",
      description = "Workers are on Spot, at X dollars an hour.")
  private @Nullable Double spotPrice;

  @Option(
      names = "--cluster-seconds",
      paramLabel = "S",
      description = "The cluster's life; by default, the application's.")
  private @Nullable Double clusterSeconds;

  @Option(names = "--conf", paramLabel = "KEY=VALUE", description = "A spark.hadoop.* setting.")
  private Map<String, String> conf = new LinkedHashMap<>();

  @Mixin JsonOption json;
  @Mixin private CatalogueOption catalogue;
  @Mixin private ReportFiles files;

  @Override
  public Summary run() {
    Logging.configure(false);
    Configuration hadoop = HadoopFiles.configuration(conf);
    Resource counted = per == null ? null : Resource.parse(per);
    Pricing pricing = pricing();
    files.check(paths, hadoop);
    List<String> notes = new ArrayList<>();
    List<String> logs = new ArrayList<>();
    List<Measurement> imported = new ArrayList<>();
    for (String path : paths) {
      if (isPascal(path, hadoop)) {
        imported.addAll(readPascal(path, hadoop, notes));
      } else {
        logs.add(path);
      }
    }
    if (logs.isEmpty()) {
      Scaling scaling = Scaling.of(Objects.requireNonNullElse(counted, Resource.CORE), imported);
      if (imported.isEmpty()) {
        throw new BadInputException(String.join(", ", paths) + " holds no runs.");
      }
      return files.publish(new Findings(List.of(), scaling, notes, ""), hadoop);
    }
    if (logs.size() < paths.size()) {
      throw new BadInputException("Give event logs or PaScal's files, not both.");
    }
    List<RunMetrics> runs = EventLogs.read(logs, hadoop, notes::add);
    return files.publish(Findings.of(runs, counted, region, pricing, notes), hadoop);
  }

  private Pricing pricing() {
    if (nodes != null && nodes < 1) throw new BadInputException("--nodes must be at least 1.");
    if (clusterSeconds != null && !(clusterSeconds > 0 && Double.isFinite(clusterSeconds))) {
      throw new BadInputException("--cluster-seconds must be above 0.");
    }
    Catalogue prices = catalogue.load(conf);
    Function<String, Tariff> tariffs =
        type -> {
          Tariff tariff =
              primaryType == null
                  ? prices.tariff(type)
                  : prices.tariff(type).withPrimary(primaryType);
          if (spotPrice != null) return tariff.onSpot(spotPrice);
          return spot ? tariff.onSpot() : tariff;
        };
    if (instanceType == null) return new Pricing(tariffs, null, nodes, clusterSeconds);
    Tariff given = tariffs.apply(instanceType);
    return new Pricing(type -> given, instanceType, nodes, clusterSeconds);
  }

  /** People also call event logs .json, and those start with an event. */
  private static boolean isPascal(String path, Configuration hadoop) {
    if (!path.toLowerCase(Locale.ROOT).endsWith(".json")) return false;
    Path file = HadoopFiles.resolve(path, hadoop);
    try (InputStream in = HadoopFiles.fileSystem(file, hadoop).open(file)) {
      return !new String(in.readNBytes(256), StandardCharsets.UTF_8).contains("\"Event\"");
    } catch (IOException e) {
      return false;
    }
  }

  private List<Measurement> readPascal(String path, Configuration hadoop, List<String> notes) {
    Path file = HadoopFiles.resolve(path, hadoop);
    try (InputStream in = HadoopFiles.fileSystem(file, hadoop).open(file)) {
      return Pascal.read(in, path, region, notes::add);
    } catch (IOException e) {
      throw new BadInputException("Cannot read " + path + ": " + e.getMessage(), e);
    }
  }
}
