package dev.tessera.dense;

import dev.tessera.Tessera;
import dev.tessera.dense.algorithm.Arithmetic;
import dev.tessera.dense.algorithm.KernelMatrix;
import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.algorithm.Operation;
import dev.tessera.dense.algorithm.SeededMatrices;
import dev.tessera.dense.algorithm.Tiles;
import dev.tessera.dense.frame.AxisLabels;
import dev.tessera.dense.frame.Manifest;
import dev.tessera.dense.frame.MatrixRdd;
import dev.tessera.dense.frame.Mllib;
import dev.tessera.dense.frame.SavedMatrix;
import dev.tessera.dense.io.LocalArrays;
import dev.tessera.dense.io.MatrixFile;
import dev.tessera.dense.io.Shape;
import dev.tessera.dense.kernel.Covariances;
import dev.tessera.dense.kernel.Entries;
import dev.tessera.dense.kernel.Fold;
import dev.tessera.dense.kernel.Seeded;
import dev.tessera.error.BadInputException;
import dev.tessera.graph.ElementType;
import dev.tessera.lazy.Lazy;
import dev.tessera.settings.Setting;
import dev.tessera.spark.CachedResult;
import dev.tessera.spark.Engine;
import dev.tessera.spark.Loader;
import dev.tessera.spark.jobs.Jobs;
import dev.tessera.text.TextOptions;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.mllib.linalg.distributed.DistributedMatrix;

/** Makes the matrices that come from no other, in the precision and tile size of the settings. */
record Sources(Engine engine) {
  Sources(Tessera tessera) {
    this(tessera.engine());
  }

  /** For matrices that meet this one without being converted. */
  static Sources like(Matrix matrix) {
    return new Sources(
            matrix.engine().with(Setting.TILE.key(), String.valueOf(matrix.layout().tile())))
        .in(matrix.precision());
  }

  Sources in(Setting.Precision precision) {
    return new Sources(engine.with(Setting.PRECISION.key(), Setting.spell(precision)));
  }

  Matrix of(double[][] rows) {
    return of(LocalArrays.of(engine, rows));
  }

  Matrix of(LocalArrays array) {
    return loaded(array.shape(), "distribute an array", array::loader);
  }

  Matrix of(DistributedMatrix source) {
    return of(described(() -> Mllib.read(source)));
  }

  Matrix of(Rows rows) {
    if (!rows.fillsWithMeans()) return of(described(rows::read));
    try (Matrix holed = of(described(rows::read), true)) {
      Matrix filled = Statistics.withMeansForNaN(holed).cache();
      double[] largest = Outputs.toArray(Statistics.ofColumns(filled, Fold.MAX_ABS))[0];
      for (int col = 0; col < largest.length; col++) {
        if (!Double.isNaN(largest[col])) continue;
        filled.close();
        throw new BadInputException(
            "Column %s has only missing values, and so no mean."
                .formatted(filled.t().rowName(col)));
      }
      return filled;
    }
  }

  Matrix of(MatrixRdd source) {
    return of(source, false);
  }

  private Matrix of(MatrixRdd source, boolean takesNaN) {
    Layout layout =
        Layouts.fresh(engine, source.rows().size(), source.cols().size(), source.structure());
    return cached(
        layout,
        described(() -> source.loader(engine, layout, takesNaN)),
        source.rows(),
        source.cols());
  }

  /** Checked, and then left in shuffle files. FP32 would blur the differences of near points. */
  Matrix points(Rows rows) {
    Matrix points = in(Setting.Precision.FP64).of(rows);
    points.close();
    return points;
  }

  Matrix read(String path, TextOptions options) {
    if (new SavedMatrix(engine, path).isFolder()) {
      options.requireOnly(TextOptions.NONE, path);
      return load(path);
    }
    MatrixFile file = MatrixFile.open(path, options, engine.hadoopConf());
    engine.history().record(file.shape().leftOut());
    return loaded(file.shape(), "read", file::loader);
  }

  /** It keeps its tile size too, and so the bits of later results, unless the settings name one. */
  Matrix load(String path) {
    SavedMatrix saved = new SavedMatrix(engine, path);
    Manifest manifest = saved.manifest();
    String tile = String.valueOf(engine.settings().get(Setting.TILE).orElse(manifest.tile()));
    Matrix stored =
        new Sources(engine.with(Setting.TILE.key(), tile))
            .in(manifest.precision())
            .of(described(() -> saved.read(manifest)));
    // What was saved in FP32 has no more digits to give.
    Matrix rounded = stored.withValue(stored.value());
    return manifest.transposed() ? rounded.t() : rounded;
  }

  Matrix generate(long rows, long cols, Entries entries) {
    Operation operation = Operation.generate(entries);
    Matrix matrix = generated(rows, cols, Structure.GENERAL, operation);
    // Random draws are no one's coordinates before they are rounded.
    if (matrix.precision() == Setting.Precision.FP64 || entries instanceof Seeded) return matrix;
    return matrix.withFp64(generated(operation, matrix.layout().in(ElementType.DOUBLE)));
  }

  Matrix identity(long n) {
    return generated(
        n,
        n,
        Structure.SYMMETRIC,
        (graph, kernels, none, layout) ->
            Arithmetic.shiftDiagonal(graph, 1, Tiles.create(graph, layout)));
  }

  Matrix positiveDefinite(long n, long seed) {
    return generated(
        n, n, Structure.SYMMETRIC, Operation.generate(SeededMatrices.positiveDefinite(n, seed)));
  }

  /** A small matrix that costs no job. */
  Matrix constant(double[][] rows) {
    return generate(rows.length, rows[0].length, (row, col) -> rows[(int) row][(int) col]);
  }

  Matrix kernel(Matrix left, Matrix right, Kernel kernel) {
    boolean same =
        left.value().isSameValueAs(right.value()) && left.transposed() == right.transposed();
    Setting.Precision precision = engine.settings().get(Setting.PRECISION);
    return Precomputed.evaluate(
        kernel,
        plain -> computedKernel(left, right, plain, same),
        given -> Reshaping.toPrecision(given.between(left, right, same), precision));
  }

  /** A column of each point's own, in FP64. */
  Matrix variances(Matrix points, Kernel kernel) {
    Matrix exact = Derivation.unrounded(points);
    return Precomputed.evaluate(
        kernel,
        plain -> {
          Covariances covariance = plain.between(exact, exact);
          return Derivation.into(
                  "variances", engine, exact.layout().tile(), ElementType.DOUBLE, exact)
              .matrix(
                  (graph, kernels, on, layout) ->
                      KernelMatrix.variances(graph, covariance, on.get(0), layout),
                  points.rowAxis(),
                  AxisLabels.free(1),
                  Structure.GENERAL);
        },
        given -> given.variances(points));
  }

  private Matrix computedKernel(
      Matrix leftPoints, Matrix rightPoints, Kernel kernel, boolean same) {
    Matrix left = Derivation.unrounded(leftPoints);
    Matrix right = same ? rightPoints.withValue(left.value()) : Derivation.unrounded(rightPoints);
    Covariances covariance = kernel.between(left, right);
    Structure structure = same ? Structure.SYMMETRIC : Structure.GENERAL;
    Layout fresh = Layouts.fresh(engine, left.rows(), right.rows(), structure);
    Matrix made =
        Derivation.into("kernel", engine, fresh.tile(), fresh.type(), left, right)
            .matrix(
                (graph, kernels, points, layout) ->
                    KernelMatrix.between(graph, covariance, points.get(0), points.get(1), layout),
                left.rowAxis(),
                right.rowAxis(),
                structure);
    return same && kernel.needsSymmetryTest() ? Algebra.symmetricWithinRounding(made) : made;
  }

  private Matrix generated(long rows, long cols, Structure structure, Operation operation) {
    Layout layout = Layouts.fresh(engine, rows, cols, structure);
    return new Matrix(generated(operation, layout), AxisLabels.free(rows), AxisLabels.free(cols));
  }

  private Lazy<MatrixType> generated(Operation operation, Layout layout) {
    return Derivation.into("generate", engine, layout.tile(), layout.type())
        .value(operation, layout);
  }

  private Matrix loaded(Shape shape, String what, Function<Layout, Loader<Void>> loaders) {
    Layout layout = Layouts.fresh(engine, shape.rows(), shape.cols(), shape.structure());

    AxisLabels cols =
        shape.names().isEmpty()
            ? AxisLabels.ordered(shape.cols())
            : new AxisLabels.Names(shape.names());
    return cached(
        layout,
        into -> engine.load(what, into.grid().ranks(), null, loaders.apply(into)),
        AxisLabels.ordered(shape.rows()),
        cols);
  }

  private Matrix cached(
      Layout layout, Function<Layout, CachedResult> loader, AxisLabels rows, AxisLabels cols) {
    Function<Layout, Lazy<MatrixType>> value =
        into -> Lazy.loaded(engine, new MatrixType(into), () -> loader.apply(into));
    Matrix matrix = new Matrix(value.apply(layout), rows, cols).cache();
    return layout.type() == ElementType.DOUBLE
        ? matrix
        : matrix.withFp64(value.apply(layout.in(ElementType.DOUBLE)));
  }

  private <T> T described(Supplier<T> jobs) {
    return Jobs.described(engine.spark().sparkContext(), "read rows", jobs);
  }
}
