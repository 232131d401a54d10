package dev.tessera.cli;

import dev.tessera.dense.TiledMatrix;
import dev.tessera.dense.io.Kind;
import dev.tessera.error.BadInputException;
import dev.tessera.error.NumericalException;
import dev.tessera.memory.Bytes;
import dev.tessera.memory.Traffic.Route;
import dev.tessera.runtime.Usage;
import dev.tessera.settings.Setting;
import dev.tessera.spark.Engine;
import dev.tessera.spark.HadoopFiles;
import dev.tessera.spark.Journal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A timed operation on matrices that are read from files or generated. */
abstract class MatrixCommand extends SparkCommand {
  @Parameters(paramLabel = "FILE", description = "Matrix Market files, on any Hadoop file system.")
  List<String> files = new ArrayList<>();

  @Option(names = "--size", paramLabel = "N", description = "Generate the input, of order N.")
  private @Nullable Long size;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The generated input's seed; 1 by default.")
  long seed = 1;

  @Option(names = "--out", paramLabel = "PATH", description = "Write the result as Matrix Market.")
  private @Nullable String out;

  @Option(
      names = "--out-kind",
      paramLabel = "KIND",
      description = "Such as 'coordinate real general'; an array by default.")
  private @Nullable String outKind;

  @Option(names = "--warmup", paramLabel = "N", description = "Untimed runs first; 0 by default.")
  private int warmup;

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "Timed runs, whose median counts; 1 by default.")
  private int repeat = 1;

  @Option(names = "--trace", paramLabel = "FILE", description = "Write a Perfetto timeline.")
  private @Nullable String trace;

  /** The last run's result, which is still cached, and how the runs went. */
  record Timed<T>(T result, double flops, List<Double> seconds, Usage usage, String exchange) {
    double median() {
      List<Double> sorted = seconds.stream().sorted().toList();
      return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }
  }

  /** The arguments as the manual writes them. */
  abstract String usage();

  abstract boolean takesFiles(int count);

  abstract void compute(Engine engine, Summary summary);

  @Override
  final void validate() {
    if (size == null ? !takesFiles(files.size()) : !files.isEmpty()) {
      throw new BadInputException("Usage: tessera " + usage());
    }
    if (size != null && size < 0) throw new BadInputException("--size must not be negative.");
    if (warmup < 0) throw new BadInputException("--warmup must not be negative.");
    if (repeat < 1) throw new BadInputException("--repeat must be at least 1.");
    if (outKind != null && out == null) throw new BadInputException("--out-kind needs --out.");
    if (outKind != null) Kind.parse(outKind);
    if (trace != null) set(Setting.TRACE, "true");
  }

  @Override
  final void execute(Engine engine, Summary summary) {
    if (out != null) HadoopFiles.writable(out, engine.hadoopConf());
    if (trace != null) HadoopFiles.writable(trace, engine.hadoopConf());
    compute(engine, summary);
    if (trace != null) engine.writeTrace(trace);
    List<String> notes = engine.journal().notes();
    notes.forEach(note -> System.err.println("note: " + note));
    summary.field("notes", notes);
  }

  /** The file at a position or, under {@code --size}, the generated matrix; not yet cached. */
  final TiledMatrix input(Engine engine, int position, LongFunction<TiledMatrix> generator) {
    return size == null ? TiledMatrix.read(engine, files.get(position)) : generator.apply(size);
  }

  /** Runs an operation that leaves its result cached, and frees every result but the last. */
  final <T> Timed<T> time(Engine engine, double flops, Supplier<T> operation, Consumer<T> free) {
    List<Double> seconds = new ArrayList<>();
    ProgressBar progress =
        ProgressBar.show(engine.spark().sparkContext(), flops * (warmup + repeat));
    try (progress) {
      for (int run = -warmup; ; run++) {
        engine.journal().takeUsage();
        long start = System.nanoTime();
        T result = operation.get();
        if (run >= 0) seconds.add((System.nanoTime() - start) * 1e-9);
        if (run == repeat - 1) {
          Journal journal = engine.journal();
          return new Timed<>(result, flops, seconds, journal.takeUsage(), journal.lastExchange());
        }
        free.accept(result);
      }
    }
  }

  /** Adds what every matrix command reports, and writes the result if that was asked for. */
  final void finish(Engine engine, Timed<?> timed, TiledMatrix result, Summary summary) {
    Usage usage = timed.usage;
    double gflops = timed.flops / timed.median() / 1e9;
    Map<String, Object> settings = ResolvedSettings.of(engine, result, timed.exchange);
    summary
        .field("seconds", timed.median())
        .field("gflops", gflops)
        .field("repetitions", timed.seconds)
        .field("settings", settings)
        .field("tasks", usage.tasks())
        .field("bytesMoved", usage.bytes(Route.TO_RANK))
        .field("bytesToGpu", usage.bytes(Route.TO_GPU))
        .field("bytesFromGpu", usage.bytes(Route.FROM_GPU))
        .field("bytesSpilled", usage.bytes(Route.TO_DISK))
        .line("  time      %.3f s, %.1f GFLOP/s", timed.median(), gflops)
        .line(
            "  layout    %s, tile %d, grid %s, %s",
            Setting.spell(engine.settings().get(Setting.PRECISION)),
            result.tileSize(),
            result.grid(),
            timed.exchange)
        .line(
            "  tasks     %s",
            usage.tasks().entrySet().stream()
                .map(on -> on.getValue() + " on " + on.getKey())
                .collect(Collectors.joining(", ")))
        .line(
            "  data      %s between ranks, %s spilled",
            Bytes.format(usage.bytes(Route.TO_RANK)), Bytes.format(usage.bytes(Route.TO_DISK)));
    if (out == null) return;
    if (outKind == null) {
      result.write(out);
    } else {
      result.write(out, outKind);
    }
    summary.line("  written   %s", out);
  }

  /** Finite inputs can still overflow. */
  static double finiteNorm(TiledMatrix result) {
    double norm = result.frobeniusNorm();
    if (!Double.isFinite(norm)) {
      throw new NumericalException(
          "The result is not finite: it overflows the precision. Scale the input.");
    }
    return norm;
  }
}
