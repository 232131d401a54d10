package dev.tessera.dense;

import dev.tessera.Tessera;
import dev.tessera.dense.error.NotPositiveDefiniteException;
import dev.tessera.error.BadInputException;
import dev.tessera.spark.Engine;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Gaussian process regression, on dense or compressed tiles. Its factor stays cached until it is
 * closed. Several columns of values share the kernel, and each has a mean of its own.
 *
 * <pre>{@code
 * try (GaussianProcess process = GaussianProcess.fit(tessera, x, y, Kernel.rbf(20, 2500), 4)) {
 *   Dataset<Row> predicted = process.predict(sites).toDataFrame(); // id, mean, variance
 * }
 * }</pre>
 */
public final class GaussianProcess implements AutoCloseable {
  final Conditioning conditioning;
  final Nugget nugget;
  private final @Nullable FitReport report;

  GaussianProcess(Conditioning conditioning, Nugget nugget, @Nullable FitReport report) {
    this.conditioning = conditioning;
    this.nugget = nugget;
    this.report = report;
  }

  /**
   * An action. The kernel matrix has the precision of the settings, and coordinates are in FP64.
   *
   * @param points a row for each
   * @param noise the variance of each value's error, or nugget
   * @throws BadInputException if the noise is negative
   * @throws NotPositiveDefiniteException if points repeat, or nearly, and the noise is too small
   */
  public static GaussianProcess fit(
      Tessera tessera, TiledMatrix points, TiledMatrix values, Kernel kernel, double noise) {
    return fit(tessera, points, values, kernel, ProcessOptions.defaults().noise(noise));
  }

  /** An action: the same, with a column that has each value's own noise variance. */
  public static GaussianProcess fit(
      Tessera tessera, TiledMatrix points, TiledMatrix values, Kernel kernel, TiledMatrix noise) {
    return fit(tessera, points, values, kernel, ProcessOptions.defaults().noise(noise));
  }

  /** An action: the same, with a mean or a tolerance. Compressed tiles compute in FP64. */
  public static GaussianProcess fit(
      Tessera tessera,
      TiledMatrix points,
      TiledMatrix values,
      Kernel kernel,
      ProcessOptions options) {
    return make(
        tessera.engine(),
        points,
        values,
        options,
        (exact, trend) -> new Fitted(kernel, Nugget.of(options), null));
  }

  /**
   * An action: finds the parameters of greatest likelihood, starting from those given. Notes say if
   * it ended on an approximate likelihood, at a bound, or without converging.
   */
  public static GaussianProcess optimize(
      Tessera tessera,
      TiledMatrix points,
      TiledMatrix values,
      Kernel kernel,
      ProcessOptions options) {
    Engine engine = tessera.engine();
    return make(
        engine,
        points,
        values,
        options,
        (exact, trend) -> new Estimation(engine, exact, trend, kernel, options).run());
  }

  /**
   * Caches what {@link #save} wrote, without factoring again.
   *
   * @throws BadInputException if the path holds something else
   */
  public static GaussianProcess load(Tessera tessera, String path) {
    return new SavedProcess(tessera.engine(), path).read();
  }

  public Kernel kernel() {
    return conditioning.kernel;
  }

  /** NaN if each value has its own. */
  public double noise() {
    return nugget.column() == null ? nugget.variance() : Double.NaN;
  }

  /** The kernel's and the noise, by the names that {@link ProcessOptions} takes. */
  public Map<String, Double> parameters() {
    Map<String, Double> values = new LinkedHashMap<>();
    KernelParameters.of(kernel()).forEach(each -> values.put(each.name(), each.value()));
    if (nugget.column() == null) values.put("noise", nugget.variance());
    return values;
  }

  /** Empty unless {@link #optimize} made it. */
  public Optional<FitReport> report() {
    return Optional.ofNullable(report);
  }

  /** The mean's, for one column of values: the constant, the slopes, and then the covariates'. */
  public double[] coefficients(int column) {
    Trend trend = conditioning.trend;
    if (column < 0 || column >= trend.series()) {
      throw new BadInputException(
          "The values have columns 0 to %d, and no %d.".formatted(trend.series() - 1, column));
    }
    if (trend.terms() == 0) return new double[0];
    return ofTerms(conditioning.likelihood().coefficients)
        .add(ofTerms(trend.ordinaryFit))
        .getColumn(column);
  }

  /** Of the coefficients, with the kernel and the noise taken as known. */
  public double[] standardErrors() {
    if (conditioning.trend.terms() == 0) return new double[0];
    return Stream.of(ofTerms(conditioning.likelihood().root).getData())
        .mapToDouble(row -> MatrixUtils.createRealVector(row).getNorm())
        .toArray();
  }

  /**
   * Of the kernel matrix with the noise.
   *
   * @throws BadInputException if it has a tolerance
   */
  public Cholesky factor() {
    if (conditioning.factor instanceof DenseFactor dense) return dense.cholesky();
    throw new BadInputException("This process has a tolerance. Use compressedFactor.");
  }

  /**
   * The same, for a process with a tolerance.
   *
   * @throws BadInputException if it has none
   */
  public CompressedCholesky compressedFactor() {
    if (conditioning.factor instanceof CompressedFactor compressed) {
      return new CompressedCholesky(compressed, conditioning.points);
    }
    throw new BadInputException("This process has no tolerance. Use factor.");
  }

  /** An action: the logarithm of the marginal likelihood, with the mean as fitted. */
  public double logLikelihood() {
    return conditioning.likelihood().logarithm(false, 1);
  }

  /**
   * The columns {@code mean} and {@code variance}, without the noise, with a row for each site. The
   * sites stream past the factor, and their covariance with the points is never stored. With a
   * tolerance, this first collects the sites to order them.
   */
  public TiledMatrix predict(TiledMatrix sites) {
    return new TiledMatrix(conditioning.predict(exactly(sites)));
  }

  /** An action: as {@link #predict(TiledMatrix)}, from and to a DataFrame. */
  public Dataset<Row> predict(Dataset<Row> sites, String id, String... columns) {
    Sources sources = new Sources(conditioning.points.engine());
    return predict(new TiledMatrix(sources.points(Rows.of(sites).id(id).columns(columns))))
        .toDataFrame();
  }

  /** The column {@code mean} alone, which costs a site only its n covariances. */
  public TiledMatrix predictMean(TiledMatrix sites) {
    return new TiledMatrix(conditioning.predictMean(exactly(sites)));
  }

  /**
   * The joint covariance of some sites, without the noise. It takes n numbers a site to compute.
   */
  public TiledMatrix covariance(TiledMatrix sites) {
    return new TiledMatrix(conditioning.covariance(exactly(sites)));
  }

  /**
   * An action: joint draws at some sites, given the values and without the noise, a column each.
   * They stay cached until they are closed.
   */
  public TiledMatrix sample(TiledMatrix sites, int count, long seed) {
    if (count < 1 || sites.rows() == 0) {
      throw new BadInputException(
          "Cannot draw %d times at %d sites.".formatted(count, sites.rows()));
    }
    return new TiledMatrix(conditioning.sample(exactly(sites), count, seed));
  }

  /**
   * For each point, the {@code residual} of its value against the prediction from all the others,
   * and that residual's {@code variance}. It costs about one factorization.
   */
  public TiledMatrix leaveOneOut() {
    return new TiledMatrix(conditioning.leaveOneOut());
  }

  /** An action: writes a folder with the data, the parameters and the factor. */
  public void save(String path) {
    new SavedProcess(conditioning.points.engine(), path).write(this);
  }

  @Override
  public void close() {
    conditioning.points.close();
    conditioning.close();
  }

  @Override
  public String toString() {
    return "GaussianProcess[" + conditioning.points.rows() + " points, " + kernel() + "]";
  }

  record Fitted(Kernel kernel, Nugget noise, @Nullable FitReport report) {}

  private static GaussianProcess make(
      Engine engine,
      TiledMatrix points,
      TiledMatrix values,
      ProcessOptions options,
      BiFunction<Matrix, Trend, Fitted> choose) {
    if (points.rows() == 0 && options.tolerance != null) {
      throw new BadInputException("There are no points to compress.");
    }
    Matrix exact = exactly(points).view();
    try {
      if (points.matrix().inFp64() != null) exact.cache();
      Trend trend = new Trend(exact, values.matrix(), options.mean, options.covariates);
      Fitted fitted = choose.apply(exact, trend);
      ProcessFactor factor =
          ProcessFactor.of(engine, exact, fitted.kernel, fitted.noise, options.tolerance);
      return new GaussianProcess(
          new Conditioning(exact, fitted.kernel, trend, factor), fitted.noise, fitted.report);
    } catch (RuntimeException e) {
      exact.close();
      throw e;
    }
  }

  private static Matrix exactly(TiledMatrix points) {
    return Derivation.unrounded(points.matrix());
  }

  private RealMatrix ofTerms(double[][] ofBasis) {
    return MatrixUtils.createRealMatrix(conditioning.trend.toBasis)
        .multiply(MatrixUtils.createRealMatrix(ofBasis));
  }
}
