package dev.tessera.dense;

import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.algorithm.LikelihoodSums;
import dev.tessera.dense.algorithm.SeededMatrices;
import dev.tessera.dense.algorithm.Tiles;
import dev.tessera.dense.algorithm.Vecchia;
import dev.tessera.dense.kernel.BlasKernels;
import dev.tessera.dense.kernel.HostEntries;
import dev.tessera.dense.space.Neighbourhoods;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Program;
import dev.tessera.memory.HostMemory;
import dev.tessera.plan.RankShare;
import dev.tessera.runtime.LocalPorts;
import dev.tessera.runtime.RunOptions;
import dev.tessera.runtime.TaskRuntime;
import dev.tessera.runtime.UsageMeter;
import dev.tessera.schedule.Policy;
import dev.tessera.settings.Setting;
import dev.tessera.spark.Engine;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * Vecchia's likelihood, which for few points is the exact one. A small one runs on the driver,
 * where it takes less time than a Spark job takes to start.
 */
final class CheapLikelihood implements Search.Surface, AutoCloseable {
  /** Up to here, all points are one neighbourhood. */
  static final int MOST_EXACT = 1200;

  /** A sample has at least so many points. */
  static final int SAMPLE = 6000;

  private static final int NEIGHBOURHOOD = 256;

  /** The gathered numbers, times their neighbourhood's size, that the driver takes on. */
  private static final double MOST_ON_DRIVER = 4e7;

  private static final int CORES_OF_DRIVER = 4;

  private final Engine engine;
  private final int points;
  private final int axes;
  private final int terms;
  private final int side;
  private final double[][] gathered;
  private final @Nullable Matrix cached;
  private final @Nullable TaskRuntime runtime;

  /**
   * Finds neighbours as a kernel sees them.
   *
   * @param rows each point's coordinates, its own noise or else 1, and the trend's columns
   * @param sampled whether to take only some neighbourhoods. A term of the mean might be zero in
   *     all of them, so the mean then stays at its ordinary fit
   */
  CheapLikelihood(
      Engine engine, double[][] rows, int axes, int terms, Kernel kernel, boolean sampled) {
    this.engine = engine;
    this.axes = axes;
    this.terms = sampled ? 0 : terms;
    side = rows.length <= MOST_EXACT ? rows.length : NEIGHBOURHOOD;
    double[][] coordinates =
        Stream.of(rows).map(row -> Arrays.copyOf(row, axes)).toArray(double[][]::new);
    int[] members =
        Neighbourhoods.of(
            kernel.spaceOf(axes).placesOf(coordinates), side, sampled ? rows.length / SAMPLE : 1);
    points = members.length - (members.length - 1) / side * (side / 2);
    int[] unused = IntStream.range(axes + 1, axes + 1 + terms - this.terms).toArray();
    gathered =
        IntStream.of(members)
            .mapToObj(at -> ArrayUtils.removeAll(rows[at], unused))
            .toArray(double[][]::new);
    if ((double) gathered.length * gathered[0].length * side > MOST_ON_DRIVER) {
      runtime = null;
      cached = new Sources(engine.with(Setting.TILE.key(), String.valueOf(side))).of(gathered);
    } else {
      cached = null;
      int cores = Math.min(CORES_OF_DRIVER, Runtime.getRuntime().availableProcessors());
      runtime = new TaskRuntime(cores, new HostMemory(Long.MAX_VALUE, () -> Path.of("unused")));
    }
  }

  @Override
  public Likelihood at(Kernel kernel, Nugget noise, String name) {
    int columns = gathered[0].length - axes - 1;
    int workers = runtime == null ? Derivation.workersPerRank(engine) : runtime.cores();
    Vecchia sums =
        new Vecchia(
            kernel.over(axes), noise.column() == null ? noise.variance() : 1, terms, workers);
    if (cached == null) {
      return new Likelihood(points, onDriver(sums, LikelihoodSums.layoutFor(terms, columns)));
    }
    Derivation derivation = Derivation.into(name, engine, side, ElementType.DOUBLE, cached);
    return new Likelihood(points, Likelihood.run(derivation, sums, terms, columns));
  }

  @Override
  public void close() {
    if (cached != null) cached.close();
    if (runtime != null) runtime.close();
  }

  private double[][] onDriver(Vecchia sums, Layout result) {
    BlasKernels kernels = new BlasKernels(engine.settings().get(Setting.BLAS));
    Layout layout =
        new Layout(
            gathered.length,
            gathered[0].length,
            side,
            ElementType.DOUBLE,
            Layout.Structure.GENERAL,
            result.grid());
    Program program =
        graph -> {
          Tiles data =
              SeededMatrices.generate(graph, (row, col) -> gathered[(int) row][(int) col], layout);
          sums.submit(graph, kernels, List.of(data), result).keep();
        };
    try (LocalPorts ports = new LocalPorts(List.of())) {
      Objects.requireNonNull(runtime)
          .run(
              program,
              RankShare.whole(0, 1),
              RunOptions.onCores(Policy.EAGER),
              ports,
              new UsageMeter(0, false, flops -> {}));
      ByteBuffer bytes = ByteBuffer.wrap(Objects.requireNonNull(ports.kept().get(0)).toBytes());
      HostEntries cells = result.cells(0, 0, bytes.order(ByteOrder.nativeOrder()));
      double[][] values = new double[result.rowsOf(0)][result.colsOf(0)];
      for (int row = 0; row < values.length; row++) {
        for (int col = 0; col < values[row].length; col++) values[row][col] = cells.get(row, col);
      }
      return values;
    }
  }
}
