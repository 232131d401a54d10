package dev.tessera.dense;

import dev.tessera.error.NumericalException;
import java.nio.DoubleBuffer;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.math3.analysis.MultivariateFunction;
import org.apache.commons.math3.exception.MathIllegalStateException;
import org.apache.commons.math3.exception.TooManyEvaluationsException;
import org.apache.commons.math3.optim.InitialGuess;
import org.apache.commons.math3.optim.MaxEval;
import org.apache.commons.math3.optim.SimpleBounds;
import org.apache.commons.math3.optim.nonlinear.scalar.GoalType;
import org.apache.commons.math3.optim.nonlinear.scalar.ObjectiveFunction;
import org.apache.commons.math3.optim.nonlinear.scalar.noderiv.BOBYQAOptimizer;
import org.jspecify.annotations.Nullable;

/**
 * Climbs one likelihood by Powell's BOBYQA, which needs no gradients, and keeps the best it saw.
 */
final class Search {
  /** A likelihood for some parameters. Its jobs get the name. */
  @FunctionalInterface
  interface Surface {
    Likelihood at(Kernel kernel, Nugget noise, String name);
  }

  /** The scale is that of the closed form, or 1. */
  @SuppressWarnings("ArrayRecordComponent")
  record Trial(double[] point, double logLikelihood, double scale) {}

  /** Up to so many unknowns, the first model is a whole quadratic. */
  private static final int FEW = 4;

  /** A bound that costs no more likelihood than this is as good as the point beside it. */
  private static final double AS_GOOD = 1e-6;

  private static final System.Logger LOG = System.getLogger("dev.tessera");

  private final String label;
  private final Surface surface;
  private final Unknowns unknowns;
  private final ProcessOptions options;
  private final Map<DoubleBuffer, Trial> seen = new HashMap<>();
  private @Nullable Trial best;
  private @Nullable NumericalException failure;
  private double worst = Double.POSITIVE_INFINITY;
  private boolean exhausted;

  Search(String label, Surface surface, Unknowns unknowns, ProcessOptions options) {
    this.label = label;
    this.surface = surface;
    this.unknowns = unknowns;
    this.options = options;
  }

  /** If no parameters gave a likelihood, it throws why the last did not. */
  Trial best() {
    if (best == null) throw Objects.requireNonNull(failure);
    return best;
  }

  int evaluations() {
    return seen.size();
  }

  boolean isExhausted() {
    return exhausted;
  }

  /** The log-likelihood; minus infinity where there is none, or no evaluation is left. */
  double at(double[] point) {
    DoubleBuffer key = DoubleBuffer.wrap(point.clone());
    Trial known = seen.get(key);
    if (known != null) return known.logLikelihood;
    exhausted |= seen.size() == options.mostEvaluations;
    if (exhausted) return Double.NEGATIVE_INFINITY;
    Trial trial = evaluate(key.array());
    seen.put(key, trial);
    return trial.logLikelihood;
  }

  /** With steps that shrink from the first size to the last, and some coordinates held. */
  void climb(double[] start, double firstStep, double lastStep, int... held) {
    int[] moving =
        IntStream.range(0, start.length).filter(at -> !ArrayUtils.contains(held, at)).toArray();
    if (moving.length == 0 || !Double.isFinite(at(start))) return;
    double[] highest = start.clone();
    MultivariateFunction cost =
        seenByOptimizer -> {
          double[] point = start.clone();
          for (int at = 0; at < moving.length; at++) point[moving[at]] = seenByOptimizer[at];
          if (at(point) > at(highest)) System.arraycopy(point, 0, highest, 0, point.length);
          return cost(point) + (moving.length == 1 ? seenByOptimizer[1] * seenByOptimizer[1] : 0);
        };
    int count = Math.max(2, moving.length);
    int points = count <= FEW ? (count + 1) * (count + 2) / 2 : 2 * count + 1;
    try {
      new BOBYQAOptimizer(points, firstStep, lastStep)
          .optimize(
              MaxEval.unlimited(),
              new ObjectiveFunction(cost),
              GoalType.MINIMIZE,
              new InitialGuess(forOptimizer(start, moving, 0)),
              new SimpleBounds(
                  forOptimizer(unknowns.lower(), moving, -10),
                  forOptimizer(unknowns.upper(), moving, 10)));
    } catch (MathIllegalStateException e) {
      // BOBYQA gives up where rounding has spoilt its model, which need not be at a peak.
      LOG.log(System.Logger.Level.DEBUG, e);
      higherThan(highest, moving, 10 * lastStep)
          .ifPresent(better -> climb(better, firstStep, lastStep, held));
    }
  }

  private Optional<double[]> higherThan(double[] point, int[] moving, double distance) {
    for (int coordinate : moving) {
      for (double step : new double[] {-distance, distance}) {
        double[] beside = point.clone();
        beside[coordinate] =
            Math.max(
                unknowns.lower()[coordinate],
                Math.min(unknowns.upper()[coordinate], point[coordinate] + step));
        if (at(beside) > at(point) + AS_GOOD) return Optional.of(beside);
      }
    }
    return Optional.empty();
  }

  /** A likelihood flattens towards most bounds, so a climb stops short of them. */
  void tryBounds() {
    IntStream.range(0, unknowns.lower().length).forEach(this::tryBound);
  }

  /** BOBYQA takes two unknowns at least. A spare one costs little, since values are remembered. */
  private static double[] forOptimizer(double[] all, int[] moving, double spare) {
    double[] some = IntStream.of(moving).mapToDouble(at -> all[at]).toArray();
    return moving.length == 1 ? new double[] {some[0], spare} : some;
  }

  private void tryBound(int coordinate) {
    Trial before = best();
    double[] point = before.point.clone();
    double lower = unknowns.lower()[coordinate];
    double upper = unknowns.upper()[coordinate];
    point[coordinate] = point[coordinate] - lower < upper - point[coordinate] ? lower : upper;
    if (!exhausted
        && seen.size() < options.mostEvaluations
        && at(point) >= before.logLikelihood - AS_GOOD) {
      best = seen.get(DoubleBuffer.wrap(point));
    }
  }

  /** Where there is no likelihood, a cost that is high but does not wreck the model. */
  private double cost(double[] point) {
    double value = at(point);
    if (exhausted) throw new TooManyEvaluationsException(options.mostEvaluations);
    return Double.isFinite(value) ? -value : -worst + (best().logLikelihood - worst) + 1;
  }

  private Trial evaluate(double[] point) {
    String name =
        "%s %d".formatted(label, seen.size() + 1)
            + (best == null ? "" : String.format(Locale.ROOT, ", best %.3f", best.logLikelihood));
    try {
      Likelihood likelihood =
          surface.at(unknowns.kernelAt(point, 1), unknowns.noiseAt(point, 1), name);
      double scale = unknowns.profilesScale ? likelihood.bestScale(options.restricted) : 1;
      Trial trial = new Trial(point, likelihood.logarithm(options.restricted, scale), scale);
      LOG.log(
          System.Logger.Level.INFO,
          () ->
              "%s: %s for %s"
                  .formatted(name, trial.logLikelihood, unknowns.kernelAt(point, scale)));
      if (!Double.isFinite(trial.logLikelihood)) {
        throw new NumericalException("The likelihood is not finite.");
      }
      if (best == null || trial.logLikelihood > best.logLikelihood) best = trial;
      worst = Math.min(worst, trial.logLikelihood);
      return trial;
    } catch (NumericalException e) {
      failure = e;
      return new Trial(point, Double.NEGATIVE_INFINITY, 1);
    }
  }
}
