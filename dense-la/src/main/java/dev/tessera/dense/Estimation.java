package dev.tessera.dense;

import dev.tessera.dense.kernel.Fold;
import dev.tessera.error.BadInputException;
import dev.tessera.settings.Setting;
import dev.tessera.spark.Engine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Finds a Gaussian process's parameters, always in FP64. It looks for a start and climbs on a cheap
 * likelihood, and then goes on to the full one if that is affordable or asked for.
 */
final class Estimation {
  private static final int MOST_FINISHED = 10_000;
  private static final double[] SHARES_OF_SPAN = {0.01, 0.04, 0.15, 0.6};
  private static final double[] SHARES_OF_NOISE = {0.003, 0.3};

  // Steps, which are changes of a parameter's logarithm.
  private static final double FIRST_STEP = 0.5;
  private static final double SHORT_STEP = 0.1;
  private static final double ROUGH = 3e-3;
  private static final double FINE = 1e-5;

  private static final String CHEAP = "Vecchia's likelihood";
  private static final String FULL = "likelihood";
  private static final double EARTH_KILOMETRES = 12742;

  private final Engine engine;
  private final Matrix points;
  private final Trend trend;
  private final Kernel kernel;
  private final ProcessOptions options;
  private final double[][] rows;
  private final Unknowns unknowns;
  private int evaluations;

  Estimation(Engine given, Matrix points, Trend trend, Kernel kernel, ProcessOptions options) {
    engine = given.with(Setting.PRECISION.key(), Setting.spell(Setting.Precision.FP64));
    this.points = points;
    this.trend = trend;
    // A formula gets a variance.
    this.kernel = kernel.times(1);
    this.options = options;
    if (points.rows() <= trend.terms()) {
      throw new BadInputException(
          "A search needs more points than the mean has terms, and there are %d for %d."
              .formatted(points.rows(), trend.terms()));
    }
    double[] noise = Nugget.of(options).of(points);
    double[][] coordinates = SortedPoints.collect(points);
    double[][] columns = Outputs.toArray(Derivation.unrounded(trend.columns));
    rows = new double[noise.length][];
    Arrays.setAll(
        rows,
        at ->
            ArrayUtils.addAll(
                ArrayUtils.add(coordinates[at], options.noiseOfEach == null ? 1 : noise[at]),
                columns[at]));
    boolean rounds =
        options.tolerance == null
            && given.settings().get(Setting.PRECISION) == Setting.Precision.FP32;
    unknowns = new Unknowns(this.kernel, options, sizes(columns, rounds ? 1e-4 : 1e-10));
  }

  GaussianProcess.Fitted run() {
    boolean startsExact = kernel.isPrecomputed() || points.rows() <= CheapLikelihood.MOST_EXACT;
    boolean finishes = options.exact == null ? points.rows() <= MOST_FINISHED : options.exact;
    Search search;
    if (kernel.isPrecomputed()) {
      search = new Search(FULL, this::full, unknowns, options);
      search.climb(starts(search).get(0), FIRST_STEP, ROUGH / 10);
      search.tryBounds();
    } else {
      search = startsExact ? ofFew() : ofMany();
      if (finishes && !startsExact) search = refine(search, FULL, this::full);
    }
    Search.Trial best = search.best();
    FitReport report =
        new FitReport(
            !search.isExhausted(),
            startsExact || finishes,
            best.logLikelihood(),
            evaluations + search.evaluations(),
            atBounds(best)
                .mapToObj(at -> unknowns.nameAtBound(at, best.point()))
                .distinct()
                .toList());
    tell(report);
    return new GaussianProcess.Fitted(
        unknowns.kernelAt(best.point(), best.scale()),
        unknowns.noiseAt(best.point(), best.scale()),
        report);
  }

  /** Other peaks are worth looking for, since that costs little. */
  private Search ofFew() {
    try (CheapLikelihood exact = neighbouredBy(kernel, false)) {
      Search search = new Search(FULL, exact, unknowns, options);
      starts(search).forEach(start -> search.climb(start, FIRST_STEP, ROUGH));
      return settle(search, FINE);
    }
  }

  private Search ofMany() {
    boolean sampled = points.rows() >= 2 * CheapLikelihood.SAMPLE;
    Search search;
    try (CheapLikelihood cheap = neighbouredBy(kernel, sampled)) {
      search = new Search(CHEAP, cheap, unknowns, options);
      search.climb(starts(search).get(0), FIRST_STEP, 10 * ROUGH);
      settle(search, sampled ? 10 * ROUGH : ROUGH);
    }
    if (!sampled && isIsotropic()) return search;
    // The ranges that were found say which points are neighbours.
    try (CheapLikelihood cheap =
        neighbouredBy(unknowns.kernelAt(search.best().point(), 1), false)) {
      return refine(search, CHEAP, cheap);
    }
  }

  /** BOBYQA may stop early in a bent valley, and then gains again from a fresh model. */
  private static Search settle(Search search, double lastStep) {
    double before;
    do {
      before = search.best().logLikelihood();
      search.tryBounds();
      search.climb(search.best().point(), SHORT_STEP, lastStep);
    } while (search.best().logLikelihood() > before + 10 * Math.max(lastStep, ROUGH / 10));
    search.tryBounds();
    return search;
  }

  /**
   * Goes on from the best of a cheaper likelihood. Beside a usual bound a likelihood is flat, so a
   * parameter that lies there is held, and only tried at a few other values.
   */
  private Search refine(Search cheaper, String label, Search.Surface surface) {
    evaluations += cheaper.evaluations();
    Search search = new Search(label, surface, unknowns, options);
    double[] start = cheaper.best().point();
    if (!Double.isFinite(search.at(start))) start = starts(search).get(0);
    int[] held = atBounds(search.best()).filter(at -> !unknowns.hasOwnBounds(at)).toArray();
    search.climb(start, SHORT_STEP, ROUGH, held);
    Search.Trial before = search.best();
    double[] inside = unknowns.guess(SHARES_OF_SPAN[2], SHARES_OF_NOISE[0]);
    for (int at : held) {
      for (double share : new double[] {0.6, 0.85, 1}) {
        double[] point = before.point().clone();
        point[at] += share * (inside[at] - point[at]);
        search.at(point);
      }
    }
    if (!search.best().equals(before)) search.climb(search.best().point(), FIRST_STEP, ROUGH);
    return search;
  }

  /** The best two of the parameters as given and some guesses, and those as given. */
  private List<double[]> starts(Search search) {
    double[] given = unknowns.given();
    List<double[]> all = new ArrayList<>(List.of(given));
    for (double ofSpan : SHARES_OF_SPAN) {
      for (double ofNoise : SHARES_OF_NOISE) all.add(unknowns.guess(ofSpan, ofNoise));
    }
    all.forEach(search::at);
    all.sort(Comparator.comparingDouble(search::at).reversed());
    return List.of(search.best().point(), all.get(1), given);
  }

  private Likelihood full(Kernel trial, Nugget noise, String name) {
    if (options.tolerance != null) {
      try (ProcessFactor factor =
          ProcessFactor.of(engine, points, trial, noise, options.tolerance)) {
        return Likelihood.of(name, factor.whiten(trend.columns), factor.pivots(), trend.terms());
      }
    }
    // Nothing is cached, so all is one program.
    Matrix lower =
        Algebra.factor(noise.addTo(new Sources(engine).kernel(points, points, trial))).anonymous();
    Matrix whitened =
        Algebra.solveTriangular(
            lower, Reshaping.like(lower, Derivation.unrounded(trend.columns).anonymous()));
    return Likelihood.of(name, whitened, Statistics.diagonal(lower), trend.terms());
  }

  private CheapLikelihood neighbouredBy(Kernel metric, boolean sampled) {
    return new CheapLikelihood(engine, rows, (int) points.cols(), trend.terms(), metric, sampled);
  }

  private boolean isIsotropic() {
    return kernel.node().leaves().count() == 1
        && KernelParameters.of(kernel).stream().allMatch(each -> each.axis() < 0);
  }

  private IntStream atBounds(Search.Trial trial) {
    double[] point = trial.point();
    return IntStream.range(0, point.length)
        .filter(at -> point[at] <= unknowns.lower()[at] || point[at] >= unknowns.upper()[at]);
  }

  private Unknowns.Sizes sizes(double[][] columns, double leastNoise) {
    double values =
        Stream.of(columns)
            .flatMapToDouble(row -> DoubleStream.of(row).skip(trend.terms()))
            .map(each -> each * each)
            .average()
            .orElseThrow();
    double prior =
        Statistics.ofAll(new Sources(engine).variances(points, kernel), Fold.SUM) / rows.length;
    if (!(values > 0 && prior > 0)) {
      throw new BadInputException(
          values > 0
              ? "The kernel gives the points no variance, so there is nothing to fit."
              : "The mean alone gives every value, so the likelihood grows without end as the variance falls.");
    }
    double[] spans = new double[(int) points.cols()];
    for (int axis = 0; axis < spans.length; axis++) {
      int column = axis;
      DoubleSummaryStatistics along =
          Stream.of(rows).mapToDouble(row -> row[column]).summaryStatistics();
      spans[axis] = along.getMax() - along.getMin();
    }
    if (kernel.isOnSphere()) {
      spans[1] = Math.min(1, Math.toRadians(Math.hypot(spans[0], spans[1])) / 2) * EARTH_KILOMETRES;
      spans = Arrays.copyOfRange(spans, 1, spans.length);
    }
    return new Unknowns.Sizes(spans, values, prior, leastNoise);
  }

  private void tell(FitReport report) {
    if (!report.exact()) {
      engine
          .history()
          .note(
              "The parameters maximize Vecchia's approximation of the likelihood. To finish on the full one, ask for an exact search.");
    }
    if (!report.converged()) {
      engine
          .history()
          .note(
              "The search ended after %d evaluations without converging. Allow more, or fix some parameters."
                  .formatted(report.evaluations()));
    }
    if (!report.atBounds().isEmpty()) {
      engine
          .history()
          .note(
              "The search ended at a bound of %s: the likelihood is no lower there than inside."
                  .formatted(String.join(" and ", report.atBounds())));
    }
  }
}
