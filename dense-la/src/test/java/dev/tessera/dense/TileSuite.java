package dev.tessera.dense;

import static dev.tessera.dense.algorithm.Layout.Structure.GENERAL;
import static dev.tessera.dense.algorithm.Layout.Structure.LOWER;
import static dev.tessera.dense.algorithm.Layout.Structure.SYMMETRIC;
import static dev.tessera.graph.ElementType.DOUBLE;
import static dev.tessera.graph.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.blas.Blas.Side;
import dev.tessera.blas.Blas.Triangle;
import dev.tessera.dense.algorithm.Arithmetic;
import dev.tessera.dense.algorithm.Copying;
import dev.tessera.dense.algorithm.Factorization;
import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.algorithm.Layout.TileTypes;
import dev.tessera.dense.algorithm.Measures;
import dev.tessera.dense.algorithm.Multiplication;
import dev.tessera.dense.algorithm.SeededMatrices;
import dev.tessera.dense.algorithm.Substitution;
import dev.tessera.dense.algorithm.Tiles;
import dev.tessera.dense.kernel.BlasKernels;
import dev.tessera.dense.kernel.Elementwise;
import dev.tessera.dense.kernel.Fold;
import dev.tessera.dense.kernel.Rule;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.dense.kernel.Update;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Program;
import dev.tessera.graph.TaskGraph;
import dev.tessera.schedule.Policy;
import dev.tessera.settings.Setting.BlasChoice;
import dev.tessera.settings.Setting.Grid;
import dev.tessera.testing.Bench;
import dev.tessera.testing.CudaDouble;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.math3.linear.CholeskyDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Algorithms on the bare runtime, over tiles of any shape and precision, and over their parts. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TileSuite {
  /** Which tiles are in FP32. */
  enum Mix implements TileTypes {
    NONE,
    ALL,
    CHEQUERED;

    @Override
    public ElementType of(int i, int j) {
      return this == ALL || (this == CHEQUERED && (i + j) % 2 == 1) ? FLOAT : DOUBLE;
    }

    double tolerance() {
      return this == NONE ? 1e-14 : 3e-6;
    }
  }

  final BlasKernels kernels;
  private final int gpus;
  private CudaDouble cuda;
  private Bench bench;

  TileSuite(BlasChoice blas, int gpus) {
    kernels = new BlasKernels(blas);
    this.gpus = gpus;
  }

  @BeforeAll
  void start(@TempDir Path spills) {
    if (gpus > 0) cuda = CudaDouble.withDevices(gpus, 64 << 20);
    bench = new Bench(2, 1 << 28, spills).withGpus(gpus, Long.MAX_VALUE);
  }

  @AfterAll
  void stop() {
    if (bench != null) bench.close();
    if (cuda == null) return;
    assertThat(cuda.count("launches")).isPositive();
    cuda.assertClean();
  }

  @ParameterizedTest
  @EnumSource
  void products(Mix mix) {
    Random random = new Random(1);
    for (int trial = 0; trial < 12; trial++) {
      int m = 1 + random.nextInt(20);
      int n = 1 + random.nextInt(20);
      double[][] a = Plain.random(random, m, 1 + random.nextInt(trial % 3 == 0 ? 90 : 20));
      double[][] b = Plain.random(random, a[0].length, n);
      int height = 1 + random.nextInt(7);
      int depth = 1 + random.nextInt(7);
      int width = 1 + random.nextInt(7);
      boolean turned = trial % 2 == 0;
      Function<TaskGraph, Tiles> left =
          graph ->
              turned
                  ? tiles(graph, Plain.transpose(a), depth, height, mix).t()
                  : tiles(graph, a, height, depth, mix);
      Layout general = layout(m, n, height, width, mix, GENERAL);
      assertClose(
          mix,
          run(
              graph ->
                  Multiplication.multiply(
                      graph,
                      kernels,
                      left.apply(graph),
                      tiles(graph, b, depth, width, mix),
                      general)),
          Plain.multiply(a, b));
      Layout symmetric = layout(m, m, height, height, mix, SYMMETRIC);
      assertClose(
          mix,
          run(
              graph -> {
                Tiles x = left.apply(graph);
                return Multiplication.multiply(graph, kernels, x, x.t(), symmetric);
              }),
          Plain.multiply(a, Plain.transpose(a)));
    }
  }

  @ParameterizedTest
  @EnumSource
  void factorsAndSolves(Mix mix) {
    Random random = new Random(2);
    double[][] a = Plain.positiveDefinite(random, 23, 5, 1);
    double[][] x = Plain.random(random, 23, 10);
    Function<TaskGraph, Tiles> factor =
        graph -> {
          Tiles l =
              Copying.copy(graph, tiles(graph, a, 7, 3, mix), layout(23, 23, 5, 5, mix, LOWER));
          Factorization.cholesky(graph, kernels, l);
          return l;
        };
    assertClose(mix, run(factor), cholesky(a));
    assertClose(
        mix,
        run(
            graph -> {
              Tiles l = factor.apply(graph);
              Tiles b = tiles(graph, Plain.multiply(a, x), 5, 3, mix);
              Substitution.solve(graph, kernels, l, b);
              Substitution.solve(graph, kernels, l.t(), b);
              return b;
            }),
        x);
  }

  /** Its tiles are large enough for a core to split a solve. */
  @ParameterizedTest
  @EnumSource
  void eitherTriangleOfAFullMatrixIsSolvedWith(Triangle triangle) {
    Random random = new Random(3);
    double[][] a = Plain.map(150, 150, (i, j) -> (i == j ? 2 : 0) + random.nextGaussian() / 50);
    double[][] t = triangleOf(triangle, a);
    double[][] x = Plain.random(random, 150, 9);
    for (boolean turned : new boolean[] {false, true}) {
      double[][] b = Plain.multiply(turned ? Plain.transpose(t) : t, x);
      assertClose(
          Mix.NONE,
          run(
              graph -> {
                Tiles full = tiles(graph, a, 100, 100, Mix.NONE);
                Tiles solved = tiles(graph, b, 100, 4, Mix.NONE);
                Substitution.solve(graph, kernels, triangle, turned ? full.t() : full, solved);
                return solved;
              }),
          x);
    }
  }

  @ParameterizedTest
  @EnumSource
  void entriesDiagonalsAndCopies(Mix mix) {
    Random random = new Random(4);
    double[][] a = Plain.random(random, 17, 17);
    double[][] row = Plain.random(random, 1, 17);
    double[][] column = Plain.random(random, 17, 1);
    Layout tall = layout(17, 17, 5, 2, mix, GENERAL);
    assertClose(
        mix,
        run(
            graph -> {
              Tiles x =
                  Arithmetic.combine(
                      graph,
                      Rule.MULTIPLY,
                      tiles(graph, a, 3, 4, Mix.NONE),
                      tiles(graph, a, 2, 5, mix).t(),
                      tall);
              x = Arithmetic.combine(graph, Rule.ADD, x, tiles(graph, row, 1, 2, Mix.ALL), tall);
              x = Arithmetic.addDiagonal(graph, x, tiles(graph, column, 4, 1, mix), tall);
              return Arithmetic.shiftDiagonal(graph, 3, x);
            }),
        Plain.map(
            17,
            17,
            (i, j) ->
                a[(int) i][(int) j] * a[(int) j][(int) i]
                    + row[0][(int) j]
                    + (i == j ? column[(int) i][0] + 3 : 0)));
    assertThat(run(graph -> Copying.copy(graph, tiles(graph, a, 2, 5, Mix.CHEQUERED).t(), tall)))
        .isDeepEqualTo(Plain.transpose(a));
    assertThat(
            run(
                graph ->
                    Copying.slice(
                        graph,
                        tiles(graph, a, 3, 7, mix),
                        2,
                        6,
                        layout(14, 9, 5, 2, mix, GENERAL))))
        .isDeepEqualTo(Plain.map(14, 9, (i, j) -> a[(int) i + 2][(int) j + 6]));
    assertThat(
            run(
                graph ->
                    Arithmetic.diagonal(
                        graph, tiles(graph, a, 3, 7, mix), layout(17, 1, 4, 1, mix, GENERAL))))
        .isDeepEqualTo(Plain.map(17, 1, (i, j) -> a[(int) i][(int) i]));
    assertClose(
        Mix.NONE,
        run(graph -> Measures.ofDiagonal(graph, Fold.SUM, tiles(graph, a, 7, 3, mix))),
        new double[][] {{IntStream.range(0, 17).mapToDouble(k -> a[k][k]).sum()}});
  }

  @Test
  void eachTileIsWorkedOutInItsOwnPrecision() {
    // The square of 1 + 2^-12 needs 25 bits.
    double[][] a = Plain.map(4, 1, (i, j) -> 1 + 0x1p-12);
    Layout mixed = layout(4, 4, 2, 2, Mix.CHEQUERED, GENERAL);
    assertThat(
            run(
                graph -> {
                  Tiles x = tiles(graph, a, 2, 1, Mix.CHEQUERED);
                  return Multiplication.multiply(graph, kernels, x, x.t(), mixed);
                }))
        .isDeepEqualTo(Plain.map(4, 4, (i, j) -> 1 + 0x1p-11 + (i / 2 == j / 2 ? 0x1p-24 : 0)));
  }

  @ParameterizedTest
  @EnumSource
  void aProductOfPartsWritesOnlyItsPart(Update update) {
    Random random = new Random(5);
    double[][] a = Plain.random(random, 12, 11);
    double[][] c = Plain.random(random, 13, 9);
    for (Mix mix : new Mix[] {Mix.NONE, Mix.ALL}) {
      for (int width : new int[] {1, 4}) {
        double[][] product =
            Plain.multiply(part(c, 7, 2, 5, 3), Plain.transpose(part(a, 3, 6, width, 3)));
        double kept = update == Update.OVERWRITE ? 0 : 1;
        assertClose(
            mix,
            inOneTile(
                c,
                mix,
                (graph, tile) -> {
                  Tile other = tiles(graph, a, 12, 11, Mix.NONE).tile(0, 0);
                  kernels.gemm(
                      graph,
                      2,
                      tile.part(7, 2, 5, 3),
                      other.t().part(6, 3, 3, width),
                      tile.part(1, 3, 5, width),
                      update);
                }),
            with(
                c,
                1,
                3,
                Plain.map(
                    5,
                    width,
                    (i, j) -> kept * c[(int) i + 1][(int) j + 3] + 2 * product[(int) i][(int) j])));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "ALL"})
  void aBlockInsideATileIsFactoredByItsParts(Mix mix) {
    Random random = new Random(6);
    double[][] a = Plain.positiveDefinite(random, 9, 5, 1);
    double[][] around = Plain.random(random, 14, 12);
    assertClose(
        mix,
        inOneTile(
            with(around, 3, 2, a),
            mix,
            (graph, tile) -> {
              Tile block = tile.part(3, 2, 9, 9);
              Tile first = block.part(0, 0, 4, 4);
              Tile below = block.part(4, 0, 5, 4);
              Tile last = block.part(4, 4, 5, 5);
              kernels.potrf(graph, first);
              kernels.trsm(graph, Side.RIGHT, Triangle.LOWER, first.t(), below);
              kernels.syrk(graph, -1, below, last, Update.ADD);
              kernels.potrf(graph, last);
              graph.submit(Elementwise.apply(Rule.SET, below.t(), block.part(0, 4, 4, 5)));
            }),
        with(
            with(around, 3, 2, cholesky(a)), 3, 6, Plain.transpose(part(cholesky(a), 4, 0, 5, 4))));
  }

  @Test
  void tilesThatDoNotFitAreRefused() {
    double[][] a = new double[6][6];
    Layout square = layout(6, 6, 3, 3, Mix.NONE, GENERAL);
    Function<TaskGraph, Tiles> flat = graph -> tiles(graph, a, 1, 3, Mix.NONE);
    assertThatThrownBy(
            () ->
                run(
                    graph ->
                        Multiplication.multiply(
                            graph, kernels, flat.apply(graph), flat.apply(graph), square)))
        .hasMessageContaining("A tile of 1 x 3");
    assertThatThrownBy(
            () ->
                run(
                    graph ->
                        Arithmetic.combine(
                            graph, Rule.ADD, flat.apply(graph), flat.apply(graph), square)))
        .hasMessageContaining("A tile of 1 x 3");
    assertThatThrownBy(() -> layout(6, 6, 2, 3, Mix.NONE, LOWER))
        .hasMessageContaining("not square");
  }

  private double[][] inOneTile(double[][] a, Mix mix, BiConsumer<TaskGraph, Tile> work) {
    return run(
        graph -> {
          Tiles one = tiles(graph, a, a.length, a[0].length, mix);
          work.accept(graph, one.tile(0, 0));
          return one;
        });
  }

  double[][] run(Function<TaskGraph, Tiles> algorithm) {
    Layout[] made = new Layout[1];
    Map<Long, ByteBuffer> kept =
        keep(
            graph -> {
              Tiles result = algorithm.apply(graph);
              made[0] = result.layout();
              result.keep();
            });
    Layout layout = made[0];
    return Plain.map(
        (int) layout.rows(),
        (int) layout.cols(),
        (row, col) -> {
          boolean mirrored = row < col && layout.structure() == SYMMETRIC;
          return entry(layout, kept, (int) (mirrored ? col : row), (int) (mirrored ? row : col));
        });
  }

  Map<Long, ByteBuffer> keep(Program program) {
    return bench.run(program, bench.options(Policy.AUTO, gpus > 0));
  }

  private static double entry(Layout layout, Map<Long, ByteBuffer> kept, int row, int col) {
    int i = row / layout.tileHeight();
    int j = col / layout.tileWidth();
    if (!layout.stores(i, j)) return 0;
    return layout
        .cells(i, j, kept.get((long) layout.key(i, j)))
        .get(row % layout.tileHeight(), col % layout.tileWidth());
  }

  static Layout layout(int rows, int cols, int height, int width, Mix mix, Structure structure) {
    return new Layout(rows, cols, height, width, mix, structure, new Grid(1, 1));
  }

  static Tiles tiles(TaskGraph graph, double[][] a, int height, int width, Mix mix) {
    return SeededMatrices.generate(
        graph,
        (i, j) -> a[(int) i][(int) j],
        layout(a.length, a[0].length, height, width, mix, GENERAL));
  }

  private static double[][] part(double[][] a, int top, int left, int rows, int cols) {
    return Plain.map(rows, cols, (i, j) -> a[top + (int) i][left + (int) j]);
  }

  private static double[][] with(double[][] a, int top, int left, double[][] part) {
    double[][] changed = part(a, 0, 0, a.length, a[0].length);
    for (int i = 0; i < part.length; i++) {
      System.arraycopy(part[i], 0, changed[top + i], left, part[i].length);
    }
    return changed;
  }

  private static double[][] triangleOf(Triangle triangle, double[][] a) {
    return Plain.map(
        a.length,
        a.length,
        (i, j) -> {
          if (i == j && triangle == Triangle.UNIT_LOWER) return 1;
          return (triangle == Triangle.UPPER ? i <= j : i >= j) ? a[(int) i][(int) j] : 0;
        });
  }

  private static double[][] cholesky(double[][] a) {
    return new CholeskyDecomposition(MatrixUtils.createRealMatrix(a)).getL().getData();
  }

  private static void assertClose(Mix mix, double[][] found, double[][] expected) {
    assertThat(found).hasSameDimensionsAs(expected);
    assertThat(Plain.frobenius(Plain.subtract(found, expected)))
        .isLessThanOrEqualTo(mix.tolerance() * Plain.frobenius(expected));
  }
}
