package dev.tessera.dense;

import static dev.tessera.dense.algorithm.Layout.Structure.GENERAL;
import static dev.tessera.dense.algorithm.Layout.Structure.LOWER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.dense.algorithm.CompressedProcess;
import dev.tessera.dense.algorithm.CompressedTiles;
import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.algorithm.Tiles;
import dev.tessera.dense.kernel.Accuracy;
import dev.tessera.dense.kernel.Covariances;
import dev.tessera.dense.kernel.KernelSpace;
import dev.tessera.dense.kernel.PackedKernels;
import dev.tessera.dense.kernel.PackedKernels.Far;
import dev.tessera.dense.kernel.PackedKernels.Products;
import dev.tessera.dense.kernel.PackedProducts;
import dev.tessera.dense.kernel.PackedTile;
import dev.tessera.dense.kernel.PackedTile.Form;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.dense.space.Boxes;
import dev.tessera.dense.space.SpatialOrder;
import dev.tessera.graph.TaskGraph;
import dev.tessera.settings.Setting.BlasChoice;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every compressed tile keeps its tolerance, against entries that plain Java computes. */
abstract class CompressionSuite extends TileSuite {
  private static final double NOISE = 0.01;

  CompressionSuite(BlasChoice blas, int gpus) {
    super(blas, gpus);
  }

  @ParameterizedTest
  @CsvSource({
    "matern, 0.1, 2, 1e-7, LOW_RANK",
    "matern, 0.1, 1, 1e-12, LOW_RANK",
    "rbf, 0.01, 2, 1e-5, ZERO",
    "seasonal, 0.3, 1, 1e-8, LOW_RANK",
    "turned, 0.2, 2, 1e-3, LOW_RANK",
    "matern, 0.7, 20, 1e-9, DENSE",
    "matern, 0.7, 20, 1e-4, FP32"
  })
  void eachTileOfTheFactorsProductIsWithinTheTolerance(
      String kind, double range, int axes, double error, Form expected) {
    int count = 430;
    int side = 48;
    Kernel kernel = kernelOf(kind, range);
    KernelSpace space = kernel.spaceOf(axes);
    double[][] given = clustered(new Random(axes), count, axes);
    double[][] places = space.placesOf(given);
    int[] order = SpatialOrder.of(places, side);
    double[][] points = IntStream.of(order).mapToObj(at -> given[at]).toArray(double[][]::new);
    CompressedProcess process =
        new CompressedProcess(
            kernel.over(axes),
            new Boxes(space.axesByLeaf()).followedBy(places, order, side),
            Accuracy.of(error, 1 + NOISE, count / side + 1));
    Layout lower = layout(count, count, side, side, Mix.NONE, LOWER);
    Layout whole = layout(count, count, side, side, Mix.NONE, GENERAL);
    Function<TaskGraph, CompressedTiles> factor =
        graph ->
            process.factor(
                graph,
                kernels,
                tiles(graph, points, side, side, Mix.NONE),
                tiles(graph, Plain.map(count, 1, (i, j) -> NOISE), side, side, Mix.NONE),
                lower);
    double[][] l =
        run(
            graph ->
                factor
                    .apply(graph)
                    .times(
                        kernels,
                        false,
                        tiles(graph, Plain.identity(count), side, side, Mix.NONE),
                        whole));
    ToDoubleBiFunction<double[], double[]> exact = entriesOf(kind, range);
    double[][] misfit =
        Plain.subtract(
            Plain.multiply(l, Plain.transpose(l)),
            Plain.map(
                count,
                count,
                (i, j) ->
                    exact.applyAsDouble(points[(int) i], points[(int) j]) + (i == j ? NOISE : 0)));
    double[][] squares = new double[lower.tileRows()][lower.tileRows()];
    for (int i = 0; i < count; i++) {
      for (int j = 0; j < count; j++) squares[i / side][j / side] += misfit[i][j] * misfit[i][j];
    }
    assertThat(Stream.of(squares).flatMapToDouble(Arrays::stream).max().orElseThrow())
        .isLessThan(error * error);
    Map<Long, ByteBuffer> kept = keep(graph -> factor.apply(graph).keep());
    assertThat(kept.entrySet())
        .filteredOn(tile -> lower.tileRowOf(tile.getKey()) > lower.tileColOf(tile.getKey()))
        .extracting(
            tile ->
                Form.of(
                    tile.getValue().remaining() / 8,
                    lower.rowsOf(lower.tileRowOf(tile.getKey())),
                    side))
        .contains(expected);
  }

  @Test
  void aFarTileKeepsItsToleranceThoughFewOfItsEntriesAreSeen() {
    farTiles(12, 200);
  }

  @Tag("long")
  @Test
  void soDoManyLargeOnes() {
    farTiles(400, 500);
  }

  /** Blocks that are only just far apart, with clusters and outliers, at ranges short and long. */
  private void farTiles(int trials, int side) {
    Random random = new Random(side);
    for (int trial = 0; trial < trials; trial++) {
      String kind = List.of("matern", "rbf", "exponential").get(trial % 3);
      double range = Math.pow(10, random.nextDouble(-1.5, 0.5));
      double error = Math.pow(10, -random.nextInt(3, 11));
      int axes = 2 + trial % 4 / 3;
      Kernel kernel = kernelOf(kind, range);
      double[][] left = spread(clustered(random, side, axes));
      double[][] right = spread(clustered(random, side, axes));
      moveJustFarEnough(kernel.spaceOf(axes), left, right);
      Covariances covariance = kernel.over(axes);
      double[][] found =
          run(
              graph -> {
                Tiles result =
                    Tiles.create(graph, layout(side, side, side, side, Mix.NONE, GENERAL));
                Function<double[][], Tile> tile =
                    entries -> tiles(graph, entries, side, side, Mix.NONE).tile(0, 0);
                Tile identity = tile.apply(Plain.identity(side));
                PackedTile packed = PackedTile.create(graph, side, side, 0, false);
                new PackedKernels(graph, kernels, side, Accuracy.inFp64(error))
                    .compress(
                        new Far(covariance, tile.apply(left), tile.apply(right)),
                        new Products(new PackedTile[0], new PackedTile[0], 0, 0),
                        identity,
                        packed);
                new PackedProducts(graph, kernels)
                    .add(1, packed, false, identity, result.tile(0, 0));
                return result;
              });
      ToDoubleBiFunction<double[], double[]> exact = entriesOf(kind, range);
      double[][] expected =
          Plain.map(side, side, (i, j) -> exact.applyAsDouble(left[(int) i], right[(int) j]));
      assertThat(Plain.frobenius(Plain.subtract(found, expected)))
          .as("trial %d: %s of range %s", trial, kind, range)
          .isLessThan(error);
    }
  }

  /** In the unit cube: a few anywhere, and the others in up to four clumps of any size. */
  private static double[][] clustered(Random random, int count, int axes) {
    double[][] centres = Plain.map(1 + random.nextInt(4), axes, (i, j) -> random.nextDouble());
    double[] sizes =
        random
            .doubles(centres.length, -2, 1)
            .map(power -> Math.min(1, Math.pow(10, power)))
            .toArray();
    return Plain.map(
        count,
        axes,
        (i, j) -> {
          int clump = (int) i % centres.length;
          double size = i % 50 == 49 ? 1 : sizes[clump];
          return centres[clump][(int) j] * (1 - size) + size * random.nextDouble();
        });
  }

  private static double[][] spread(double[][] points) {
    return IntStream.of(SpatialOrder.of(points, points.length))
        .mapToObj(at -> points[at])
        .toArray(double[][]::new);
  }

  private static void moveJustFarEnough(KernelSpace space, double[][] left, double[][] right) {
    int[] order = IntStream.range(0, left.length).toArray();
    Boxes first =
        new Boxes(space.axesByLeaf()).followedBy(space.placesOf(left), order, left.length);
    while (!first.followedBy(space.placesOf(right), order, left.length).areFar(0, 1)) {
      for (double[] point : right) point[0] += 0.03;
    }
  }

  private static Kernel kernelOf(String kind, double range) {
    return switch (kind) {
      case "matern" -> Kernel.matern(1.5, range, 1);
      case "exponential" -> Kernel.matern(0.5, range, 1);
      case "rbf" -> Kernel.rbf(range, 1);
      case "seasonal" -> Kernel.periodic(0.7, 2, 0.5).times(Kernel.rbf(range, 2));
      default -> Kernel.rbf(1, 1).withRanges(range, 3 * range).rotated(45);
    };
  }

  private static ToDoubleBiFunction<double[], double[]> entriesOf(String kind, double range) {
    return (a, b) -> {
      double squares = 0;
      for (int axis = 0; axis < a.length; axis++) {
        squares += Math.pow((a[axis] - b[axis]) / range, 2);
      }
      double r = Math.sqrt(squares);
      return switch (kind) {
        case "matern" -> (1 + Math.sqrt(3) * r) * Math.exp(-Math.sqrt(3) * r);
        case "exponential" -> Math.exp(-r);
        case "rbf" -> Math.exp(-squares / 2);
        case "seasonal" ->
            Math.exp(-squares / 2 - Math.pow(Math.sin(Math.PI * (a[0] - b[0]) / 0.7), 2) / 2);
        default -> {
          double along = (a[0] - b[0] + a[1] - b[1]) / range;
          double across = (a[1] - b[1] - a[0] + b[0]) / (3 * range);
          yield Math.exp(-(along * along + across * across) / 4);
        }
      };
    };
  }
}
