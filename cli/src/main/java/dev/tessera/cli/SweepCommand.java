package dev.tessera.cli;

import dev.tessera.error.BadInputException;
import dev.tessera.error.TesseraException;
import dev.tessera.html.DisplayTable;
import dev.tessera.metrics.show.Csv;
import dev.tessera.metrics.show.Findings;
import dev.tessera.metrics.sweep.Invocations;
import dev.tessera.metrics.sweep.Launchers;
import dev.tessera.metrics.sweep.Shell;
import dev.tessera.metrics.sweep.Slurm;
import dev.tessera.metrics.sweep.Sweep;
import dev.tessera.metrics.sweep.SweepPlan;
import dev.tessera.metrics.sweep.SweepRun;
import dev.tessera.metrics.sweep.SweepStore;
import dev.tessera.spark.HadoopFiles;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import scala.util.Properties;

@Command(
    name = "sweep",
    description = "Run a command over cores, sizes and other flags, and say how it scales.",
    showEndOfOptionsDelimiterInUsageHelp = true)
final class SweepCommand implements Subcommand {
  /** The flags that a stored sweep may be resumed with; the others are part of its plan. */
  private static final Set<String> NOT_PLANNED =
      Set.of(
          "--store",
          "--max-jobs",
          "--dry-run",
          "--json",
          "--html",
          "--csv",
          "--scaling-csv",
          "--pascal");

  @Parameters(
      paramLabel = "COMMAND",
      description =
          "One of Tessera's timed commands, spark-submit, or any program, with its arguments.")
  private List<String> command = List.of();

  @Option(
      names = "--cores",
      split = ",",
      paramLabel = "N",
      description = "The cores to try; with --executors, those of each.")
  private List<String> cores = List.of();

  @Option(
      names = "--executors",
      split = ",",
      paramLabel = "N",
      description = "The numbers of executors to try.")
  private List<String> executors = List.of();

  @Option(
      names = "--gpus",
      split = ",",
      paramLabel = "N",
      description = "The numbers of GPUs per executor to try.")
  private List<String> gpus = List.of();

  @Option(
      names = "--sizes",
      split = ",",
      paramLabel = "SIZE",
      description = "The problem sizes to try, smallest first.")
  private List<String> sizes = List.of();

  @Option(
      names = "--vary",
      paramLabel = "NAME=A,B",
      description = "The values to try for another flag, or a spark.* setting.")
  private List<String> varied = List.of();

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "Runs of each combination, each a new process; 1 by default.")
  private int repeat = 1;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "Stop a run that takes longer.")
  private int timeout;

  @Option(
      names = "--master",
      paramLabel = "URL",
      description = "A cluster's master; by default, Spark runs on one machine.")
  private @Nullable String master;

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      description = "A Spark setting for every run.")
  private Map<String, String> conf = new LinkedHashMap<>();

  @Option(
      names = "--spark-submit",
      description = "Start Tessera's commands by spark-submit, not on the embedded Spark.")
  private boolean sparkSubmit;

  @Option(names = "--slurm", description = "Submit each run as a Slurm job.")
  private boolean slurm;

  @Option(
      names = "--sbatch",
      paramLabel = "OPTION",
      description = "An option for each job, as in --sbatch=--partition=gpu.")
  private List<String> sbatch = List.of();

  @Option(
      names = "--max-jobs",
      paramLabel = "N",
      description = "The most Slurm jobs at once; 50 by default.")
  private int maxJobs = 50;

  @Option(
      names = "--store",
      paramLabel = "DIR",
      description = "Where runs are kept. With no command, resumes the sweep there.")
  private @Nullable Path store;

  @Option(names = "--dry-run", description = "Print each run's command line, and run nothing.")
  private boolean dryRun;

  @Option(names = "--json", description = "Print one JSON object.")
  boolean json;

  @Mixin private ReportFiles files;
  @Spec private CommandSpec spec;

  @Override
  public Summary run() {
    Logging.configure(false);
    // As a local path, a URL has lost a slash, and would name a new folder such as "s3:".
    if (store != null && store.toString().matches("\\w{2,}:/.*") && !Files.exists(store)) {
      throw new BadInputException(
          "--store takes a local or shared folder, not a URL, since a sweep needs file locks.");
    }
    SweepPlan plan = command.isEmpty() && store != null ? storedPlan(store) : newPlan();
    Invocations invocations = new Invocations(plan, launchers(plan.setup().master()));
    Slurm cluster = Slurm.onPath(maxJobs);
    if (dryRun) {
      List<List<String>> lines = plan.points().stream().map(invocations::wordsOf).toList();
      Summary summary = new Summary().field("commands", lines);
      lines.forEach(words -> summary.line("%s", Shell.line(words)));
      return summary;
    }
    Configuration hadoop = HadoopFiles.configuration(plan.setup().conf());
    files.check(List.of(), hadoop);
    Path folder =
        store != null ? store : SweepStore.defaultFolder(Path.of("tessera-sweeps"), plan.setup());
    try (SweepStore opened = SweepStore.open(folder, plan)) {
      Sweep sweep =
          new Sweep(
              plan, invocations, opened, line -> System.err.println(DisplayTable.printable(line)));
      List<SweepRun> runs = sweep.complete(cluster);
      List<String> failures =
          runs.stream().filter(run -> !run.succeeded()).map(sweep::explain).toList();
      Findings findings =
          new Findings(List.of(), sweep.analyse(), failures, Shell.line(plan.setup().command()));
      Summary summary =
          files.publish(
              findings, () -> Csv.of(runs.stream().map(SweepRun::toRow).toList()), hadoop);
      Map<String, Object> fields = new LinkedHashMap<>(findings.toFields());
      fields.put("runs", runs.stream().map(SweepCommand::fieldsOf).toList());
      fields.put("store", opened.folder().toString());
      if (!failures.isEmpty()) {
        System.err.println(summary.toText());
        throw new Incomplete(
            "%d of %d runs failed. Run the sweep again to retry them."
                .formatted(failures.size(), runs.size()),
            fields);
      }
      fields.forEach(summary::field);
      return summary.field("totalSeconds", ManagementFactory.getRuntimeMXBean().getUptime() / 1e3);
    }
  }

  private SweepPlan storedPlan(Path folder) {
    for (OptionSpec given : spec.commandLine().getParseResult().matchedOptions()) {
      if (!NOT_PLANNED.contains(given.longestName())) {
        throw new BadInputException(
            "To change a sweep's "
                + given.longestName()
                + ", give all its flags and its command again.");
      }
    }
    return SweepStore.planIn(folder);
  }

  private SweepPlan newPlan() {
    if (!slurm && !sbatch.isEmpty()) throw new BadInputException("--sbatch needs --slurm.");
    Map<String, List<String>> factors = new LinkedHashMap<>();
    for (String entry : varied) {
      String[] parts = entry.split("=", 2);
      if (parts.length < 2) {
        throw new BadInputException("--vary takes NAME=A,B, not '" + entry + "'.");
      }
      add(factors, parts[0].replaceFirst("^--", ""), List.of(parts[1].split(",", -1)));
    }
    add(factors, SweepPlan.SIZE, sizes);
    add(factors, SweepPlan.GPUS, gpus);
    add(factors, SweepPlan.EXECUTORS, executors);
    add(factors, SweepPlan.CORES, cores);
    // Under spark-submit there is no embedded Spark to start.
    boolean submitted =
        Boolean.getBoolean("SPARK_SUBMIT")
            && !command.isEmpty()
            && timedCommands().containsKey(command.get(0));
    String directory = Path.of("").toAbsolutePath().toString();
    SweepPlan.Setup setup =
        new SweepPlan.Setup(
            command, directory, sparkSubmit || submitted, master, conf, slurm ? sbatch : null);
    return new SweepPlan(setup, factors, repeat, timeout);
  }

  private static void add(Map<String, List<String>> factors, String name, List<String> values) {
    if (!values.isEmpty()
        && factors.put(name, values.stream().map(String::strip).toList()) != null) {
      throw new BadInputException("The values of " + name + " are given twice.");
    }
  }

  /** The embedded Spark is this JVM over again, with what the launcher gives other commands. */
  private Launchers launchers(@Nullable String master) {
    String home = Objects.requireNonNullElse(System.getenv("SPARK_HOME"), "");
    String embedded = System.getProperty("tessera.embedded.home", home);
    String scala = Properties.versionNumberString().replaceFirst("\\.\\d+$", "");
    List<String> java =
        new ArrayList<>(List.of("env", "SPARK_HOME=" + embedded, "SPARK_SCALA_VERSION=" + scala));
    if ((master == null || master.startsWith("local")) && System.getenv("SPARK_LOCAL_IP") == null) {
      java.add("SPARK_LOCAL_IP=127.0.0.1");
    }
    java.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    java.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    String jar = URI.create(JavaSparkContext.jarOfClass(Main.class)[0]).getPath();
    java.addAll(
        List.of(
            "--add-modules=jdk.incubator.vector",
            "-cp",
            jar + File.pathSeparator + Path.of(embedded, "jars", "*"),
            Main.class.getName()));
    Path submit = Path.of(home, "bin", "spark-submit");
    return new Launchers(
        java,
        Files.isExecutable(submit) ? submit.toString() : "spark-submit",
        jar,
        timedCommands());
  }

  private Map<String, Set<String>> timedCommands() {
    return spec.root().subcommands().values().stream()
        .filter(other -> other.getCommand() instanceof TimedCommand)
        .collect(
            Collectors.toMap(
                CommandLine::getCommandName,
                other -> other.getCommandSpec().optionsMap().keySet()));
  }

  private static Map<String, @Nullable Object> fieldsOf(SweepRun run) {
    Map<String, @Nullable Object> fields = run.toRow();
    fields.put("report", run.report());
    return fields;
  }

  /** Some runs failed. A script still gets what the others showed. */
  private static final class Incomplete extends TesseraException {
    private static final long serialVersionUID = 1L;
    private final transient Map<String, Object> fields;

    Incomplete(String message, Map<String, Object> fields) {
      super(message);
      this.fields = fields;
    }

    @Override
    public Map<String, Object> facts() {
      return fields;
    }
  }
}
