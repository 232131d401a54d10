package dev.tessera.dense;

import dev.tessera.dense.algorithm.CompressedProcess;
import dev.tessera.dense.algorithm.CompressedTiles;
import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.error.NotPositiveDefiniteException;
import dev.tessera.dense.frame.AxisLabels;
import dev.tessera.dense.kernel.Accuracy;
import dev.tessera.dense.kernel.Covariances;
import dev.tessera.dense.kernel.KernelSpace;
import dev.tessera.dense.space.Boxes;
import dev.tessera.error.BadInputException;
import dev.tessera.lazy.Lazy;
import dev.tessera.settings.Setting;
import dev.tessera.spark.Engine;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** A Gaussian process's factor in compressed tiles, with the points ordered in space. */
final class CompressedFactor implements ProcessFactor {
  /** If a tolerance costs definiteness, it is divided by this, at most twice. */
  private static final double TIGHTER = 100;

  /** A pivot whose square is under so many of a tile's errors may be all error. */
  private static final double ERRORS_IN_A_PIVOT = 4;

  /** What a factor is of, in its order, whatever its tolerance. */
  @SuppressWarnings("ArrayRecordComponent")
  record Subject(
      Sources sources,
      Layout layout,
      Kernel kernel,
      SortedPoints points,
      double[] noise,
      DoubleSummaryStatistics diagonal) {
    /** The order is null unless it was found before. */
    static Subject of(
        Engine engine, Matrix points, Kernel kernel, Nugget nugget, int @Nullable [] order) {
      if (kernel.isPrecomputed()) {
        throw new BadInputException(
            "A precomputed kernel has no points to order in space. Give no tolerance.");
      }
      KernelSpace space = kernel.spaceOf(Math.toIntExact(points.cols()));
      Layout layout = Layouts.compressed(engine, points.rows(), space.columns());
      Sources sources =
          new Sources(engine.with(Setting.TILE.key(), String.valueOf(layout.tile())))
              .in(Setting.Precision.FP64);
      double[][] rows = SortedPoints.collect(points);
      double[] noise = nugget.of(points);
      requireNoRepeats(rows, noise, points);
      double[] diagonal = Outputs.column(sources.variances(points, kernel));
      Arrays.setAll(diagonal, at -> diagonal[at] + noise[at]);
      SortedPoints sorted =
          SortedPoints.of(sources, rows, space, new Boxes(space.axesByLeaf()), order);
      return new Subject(
          sources,
          layout,
          kernel,
          sorted,
          sorted.sorted(noise),
          DoubleStream.of(diagonal).summaryStatistics());
    }

    /** No tolerance would mend these, and trying would be slow. */
    private static void requireNoRepeats(double[][] rows, double[] noise, Matrix points) {
      Set<DoubleBuffer> noiseless = new HashSet<>();
      for (int row = 0; row < rows.length; row++) {
        if (noise[row] == 0 && !noiseless.add(DoubleBuffer.wrap(rows[row]))) {
          throw points.withRowId(new NotPositiveDefiniteException(row + 1));
        }
      }
    }

    Covariances covariance() {
      return kernel.between(points.matrix(), points.matrix());
    }

    Matrix noiseColumn() {
      double[] each = noise;
      double first = each[0];
      boolean alike = DoubleStream.of(each).allMatch(other -> other == first);
      return sources.generate(
          each.length, 1, alike ? (row, col) -> first : (row, col) -> each[(int) row]);
    }

    Accuracy accuracy(double tolerance) {
      double error = tolerance * diagonal.getMin();
      return sources.engine().settings().get(Setting.TF32)
          ? Accuracy.inFp64(error)
          : Accuracy.of(error, diagonal.getMax(), layout.tileRows());
    }
  }

  final Subject subject;
  final double tolerance;
  final Factored<CompressedTiles> factored;

  /** Caches nothing. */
  CompressedFactor(Subject subject, double tolerance, Lazy<CompressedType> tiles) {
    this.subject = subject;
    this.tolerance = tolerance;
    factored = new Factored<>(tiles, subject.layout, CompressedTiles.class);
  }

  static CompressedFactor of(
      Engine engine, Matrix points, Kernel kernel, Nugget noise, double asked) {
    Subject subject = Subject.of(engine, points, kernel, noise, null);
    for (int retries = 0; ; retries++) {
      double tolerance = asked / Math.pow(TIGHTER, retries);
      try {
        CompressedFactor factor = compute(subject, tolerance);
        if (retries > 0) {
          engine
              .history()
              .note(
                  "At a tolerance of %.2g the matrix was not positive definite, so its tiles have %.2g."
                      .formatted(asked, tolerance));
        }
        return factor;
      } catch (NotPositiveDefiniteException e) {
        if (retries < 2) continue;
        engine
            .history()
            .note(
                "The matrix is not positive definite even at a tolerance of %.2g. If dense tiles would do, it needs a smaller one, or more noise."
                    .formatted(tolerance));
        throw points.withRowId(
            new NotPositiveDefiniteException(subject.points.order()[(int) e.pivot() - 1] + 1L));
      }
    }
  }

  private static CompressedFactor compute(Subject subject, double tolerance) {
    Layout layout = subject.layout;
    CompressedProcess process =
        new CompressedProcess(
            subject.covariance(), subject.points.boxes(), subject.accuracy(tolerance));
    Lazy<CompressedType> tiles =
        Derivation.of("compressed cholesky", subject.points.matrix(), subject.noiseColumn())
            .call(
                (graph, kernels, on) ->
                    List.of(process.factor(graph, kernels, on.get(0), on.get(1), layout)))
            .result(new CompressedType(layout));
    CompressedFactor factor = new CompressedFactor(subject, tolerance, tiles.cache());
    try {
      factor.requireRealPivots();
      return factor;
    } catch (RuntimeException e) {
      factor.close();
      throw e;
    }
  }

  @Override
  public Matrix whiten(Matrix b) {
    return solve(false, subject.points.sorted(b));
  }

  @Override
  public Matrix weights(Matrix whitened) {
    return subject.points.asGiven(solve(true, whitened));
  }

  @Override
  public Matrix pivots() {
    return derive("diagonal", (graph, kernels, l, on, layout) -> l.pivots(layout), order(), 1);
  }

  /** Its rows of inverse(L') solve against the identity, whose diagonal is 1. */
  @Override
  public Matrix inverseDiagonal() {
    CompressedProcess process =
        new CompressedProcess(
            subject.covariance(), subject.points.boxes(), Accuracy.inFp64(tolerance));
    return subject.points.asGiven(
        derive(
            "invert",
            (graph, kernels, l, on, layout) -> process.inverseDiagonal(graph, kernels, l, layout),
            order(),
            1));
  }

  @Override
  public Matrix predict(Matrix sites, Matrix whitened) {
    if (sites.rows() == 0) return subject.sources.generate(0, whitened.cols() + 1, (row, col) -> 0);
    SortedPoints sorted = sort(sites);
    CompressedProcess process = with(sorted);
    return sorted.asGiven(
        derive(
            "predict",
            (graph, kernels, l, on, layout) -> process.predict(graph, kernels, l, on, layout),
            sites.rows(),
            whitened.cols() + 1,
            subject.points.matrix(),
            sorted.matrix(),
            whitened));
  }

  @Override
  public Matrix correlate(Matrix sites, Matrix normals) {
    SortedPoints sorted = sort(sites);
    CompressedProcess process = with(sorted);
    return ProcessFactor.withJitter(
        sites.engine(),
        unresolved(),
        Math.max(unresolved(), Math.sqrt(unresolved() * subject.diagonal.getMax())),
        jitter ->
            sorted
                .asGiven(
                    derive(
                        "draw",
                        (graph, kernels, l, on, layout) ->
                            process.draw(graph, kernels, l, on, jitter, layout),
                        sites.rows(),
                        normals.cols(),
                        subject.points.matrix(),
                        sorted.matrix(),
                        normals))
                .cache());
  }

  @Override
  public void close() {
    factored.value().close();
  }

  /** L L' B, all in L's order. */
  Matrix times(Matrix b) {
    return times(false, times(true, b));
  }

  long order() {
    return subject.layout.rows();
  }

  private Matrix times(boolean transposed, Matrix b) {
    return derive(
        "multiply",
        (graph, kernels, l, on, layout) -> l.times(kernels, transposed, on.get(0), layout),
        order(),
        b.cols(),
        b);
  }

  private Matrix solve(boolean transposed, Matrix b) {
    return derive(
        "solve",
        (graph, kernels, l, on, layout) -> l.solve(kernels, transposed, on.get(0), layout),
        order(),
        b.cols(),
        b);
  }

  private Matrix derive(
      String name, Factored.Use<CompressedTiles> use, long rows, long cols, Matrix... operands) {
    return factored.derive(name, use, AxisLabels.free(rows), AxisLabels.free(cols), operands);
  }

  private SortedPoints sort(Matrix sites) {
    Algebra.requireProduct(subject.points.matrix(), sites.t());
    KernelSpace space = subject.kernel.spaceOf((int) sites.cols());
    return SortedPoints.of(
        subject.sources, SortedPoints.collect(sites), space, subject.points.boxes(), null);
  }

  private CompressedProcess with(SortedPoints sites) {
    return new CompressedProcess(subject.covariance(), sites.boxes(), subject.accuracy(tolerance));
  }

  /** A variance that compression and rounding could have made out of nothing. */
  private double unresolved() {
    return ERRORS_IN_A_PIVOT * tolerance * subject.diagonal.getMin()
        + ROUNDINGS * 0x1p-53 * Math.sqrt((double) order()) * subject.diagonal.getMax();
  }

  private void requireRealPivots() {
    double least = unresolved();
    if (DoubleStream.of(subject.noise).allMatch(each -> each > least)) return;
    double[] roots = Outputs.column(pivots());
    for (int row = 0; row < roots.length; row++) {
      if (subject.noise[row] <= least && roots[row] * roots[row] <= least) {
        throw new NotPositiveDefiniteException(row + 1);
      }
    }
  }
}
