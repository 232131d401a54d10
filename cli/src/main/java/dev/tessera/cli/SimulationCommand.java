package dev.tessera.cli;

import dev.tessera.error.BadInputException;
import dev.tessera.nbody.Bodies;
import dev.tessera.nbody.Schedule;
import dev.tessera.nbody.Trajectory;
import dev.tessera.nbody.io.BodyOutput;
import dev.tessera.spark.Engine;
import dev.tessera.spark.HadoopFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** What the simulations share: their input, their schedule and their outputs. */
abstract class SimulationCommand extends TimedCommand {
  /** Enough for a smooth plot. */
  private static final int MEASUREMENTS_FOR_A_PAGE = 500;

  @Spec private CommandSpec spec;

  @Parameters(arity = "0..1", paramLabel = "FILE", description = "A text table, or Parquet.")
  private @Nullable String file;

  @Option(names = "--dt", required = true, paramLabel = "X", description = "The time step.")
  private double dt;

  @Option(
      names = "--steps",
      required = true,
      paramLabel = "N",
      description = "The step to end at, also with --resume.")
  private long steps;

  @Option(
      names = "--measure-every",
      paramLabel = "N",
      description = "Add every N-th step to the history.")
  private @Nullable Long measureEvery;

  @Option(
      names = "--snapshot-every",
      paramLabel = "N",
      description = "Keep all bodies at every N-th step.")
  private @Nullable Long snapshotEvery;

  @Option(
      names = "--checkpoint",
      paramLabel = "DIR",
      description = "Save the progress in this folder.")
  private @Nullable String checkpoint;

  @Option(names = "--resume", description = "Go on from the checkpoint, if there is one.")
  private boolean resume;

  @Option(
      names = "--out",
      paramLabel = "PATH",
      description = "Write the snapshots as Parquet or, to a .csv file, the last one.")
  private @Nullable String out;

  @Option(names = "--html", paramLabel = "FILE", description = "Write a page of plots.")
  private @Nullable String html;

  @Mixin private InputFiles inputs = new InputFiles();

  /** The flag that generates bodies in place of a file. */
  abstract String generatorFlag();

  /** That flag's value; null if it is not given. */
  abstract @Nullable Integer generated();

  @Override
  final void validateInput() {
    if ((file == null) == (generated() == null)) {
      throw new BadInputException("Give either a FILE of bodies or " + generatorFlag() + " N.");
    }
    inputs.validate(file == null ? 0 : 1);
    if (resume && checkpoint == null) {
      throw new BadInputException("--resume needs --checkpoint DIR.");
    }
    ParseResult given = spec.commandLine().getParseResult();
    if (checkpoint != null
        && given.matchedOptionValue("--warmup", 0) + given.matchedOptionValue("--repeat", 1) > 1) {
      throw new BadInputException("--checkpoint goes with one run. Drop --warmup and --repeat.");
    }
    schedule();
  }

  @Override
  final void checkOutputs(Engine engine) {
    if (out != null && new BodyOutput(out, engine.hadoopConf()).isCsv() && snapshotEvery != null) {
      throw new BadInputException(
          "A .csv file holds only the last step. For --snapshot-every, give --out a folder.");
    }
    if (html != null) HadoopFiles.writable(html, engine.hadoopConf());
  }

  final Bodies bodies(Engine engine, IntFunction<Bodies> generator, Map<String, String> own) {
    Integer count = generated();
    if (count != null) return generator.apply(count);
    String path = String.valueOf(file);
    Map<String, String> options = new HashMap<>(inputs.options(0));
    options.putAll(own);
    Bodies bodies = Bodies.read(engine, path, options);
    inputs.add(
        engine,
        path,
        Map.of("rows", bodies.size()),
        bodies.size() + (bodies.size() == 1 ? " body" : " bodies"));
    return bodies;
  }

  /** Times the steps alone, and not the measuring and saving around them. */
  final Timed<Trajectory> simulate(
      Engine engine, double flopsPerStep, Function<Schedule, Trajectory> simulation) {
    List<Double> seconds = new ArrayList<>();
    Timed<Trajectory> timed =
        time(
            engine,
            flopsPerStep * (double) steps,
            () -> {
              Trajectory trajectory = simulation.apply(schedule());
              seconds.add(trajectory.effort().seconds());
              return trajectory;
            },
            earlier -> {});
    List<Double> counted = seconds.subList(seconds.size() - timed.seconds().size(), seconds.size());
    double flops = flopsPerStep * (double) timed.result().effort().steps();
    return new Timed<>(timed.result(), flops, counted, timed.usage(), timed.exchange());
  }

  /** Writes the outputs, and reports what both simulations do. */
  final void finish(Engine engine, Timed<Trajectory> timed, Summary summary) {
    Trajectory trajectory = timed.result();
    inputs.report(summary);
    if (out != null) trajectory.write(out);
    if (html != null) trajectory.writeHtml(html);
    summary
        .field("steps", steps)
        .field("stepsTaken", trajectory.effort().steps())
        .field("history", trajectory.measurements());
    Map<String, Object> resolved = new TreeMap<>(trajectory.settings());
    resolved.put("ranks", trajectory.effort().ranks());
    report(engine, timed, resolved, summary);
    Stream.of(out, html)
        .filter(Objects::nonNull)
        .forEach(path -> summary.line("  wrote     %s", path));
  }

  /** A flag's default gives way to the bodies' own value. */
  final boolean isGiven(String flag) {
    return spec.commandLine().getParseResult().hasMatchedOption(flag);
  }

  final String span() {
    return "%d steps of %s".formatted(steps, dt);
  }

  private Schedule schedule() {
    Schedule schedule = Schedule.of(dt, steps);
    if (measureEvery != null) {
      schedule = schedule.measureEvery(measureEvery);
    } else if (html != null) {
      schedule = schedule.measureEvery(1 + steps / MEASUREMENTS_FOR_A_PAGE);
    }
    if (snapshotEvery != null) schedule = schedule.snapshotEvery(snapshotEvery);
    if (checkpoint == null) return schedule;
    return resume ? schedule.resume(checkpoint) : schedule.checkpoint(checkpoint);
  }
}
