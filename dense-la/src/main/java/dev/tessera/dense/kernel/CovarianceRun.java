package dev.tessera.dense.kernel;

import dev.tessera.dense.kernel.KernelTerm.Shape;
import java.util.Arrays;
import java.util.List;

/**
 * Some points, and a core's loops over their covariances with another. Each loop is a method that
 * is called for every column, so that the JIT compiles it early and alone.
 */
final class CovarianceRun implements Covariances.Line {
  private final List<KernelTerm> terms;
  private final double[] parameters;
  private final double[][] coordinates;
  private final double[] sums;
  private final double[] decays;
  private final double[] values;
  private final Exponential exp;

  private final double smallest;

  /** The coordinates are an array for each axis. Covariances under the smallest become zero. */
  CovarianceRun(
      List<KernelTerm> terms, double[] parameters, double[][] coordinates, double smallest) {
    this.terms = terms;
    this.parameters = parameters;
    this.coordinates = coordinates;
    this.smallest = smallest;
    int count = coordinates[0].length;
    sums = new double[count];
    decays = new double[count];
    values = new double[count];
    exp = new Exponential(count);
  }

  @Override
  public double[] covariancesWith(double[] point) {
    Arrays.fill(values, 0);
    for (int term = 0; term < terms.size(); term++) {
      int head = term * (Covariance.TERM_HEAD + point.length);
      Shape shape = terms.get(term).shape();
      Arrays.fill(sums, 0);
      for (int axis = 0; axis < point.length; axis++) {
        double scale = parameters[head + Covariance.TERM_HEAD + axis];
        if (shape == Shape.PERIODIC) {
          addPeriodicAxis(coordinates[axis], point[axis], parameters[head + 2], scale, sums);
        } else {
          addAxis(shape, coordinates[axis], point[axis], scale, sums);
        }
      }
      exponents(shape, sums, parameters, (int) parameters[head + 2], decays);
      if (shape != Shape.LINEAR) exp.of(decays);
      addTerm(shape, parameters[head + 1], sums, decays, values);
    }
    return flushBelow(smallest, values);
  }

  private static double[] flushBelow(double smallest, double[] values) {
    for (int k = 0; k < values.length; k++) {
      if (Math.abs(values[k]) < smallest) values[k] = 0;
    }
    return values;
  }

  private static void addAxis(
      Shape shape, double[] lefts, double right, double scale, double[] sums) {
    if (shape == Shape.LINEAR) {
      for (int k = 0; k < sums.length; k++) sums[k] += (lefts[k] * scale) * (right * scale);
      return;
    }
    for (int k = 0; k < sums.length; k++) {
      double difference = (lefts[k] - right) * scale;
      sums[k] += difference * difference;
    }
  }

  private static void addPeriodicAxis(
      double[] lefts, double right, double frequency, double scale, double[] sums) {
    for (int k = 0; scale != 0 && k < sums.length; k++) {
      double chord = Math.sin((lefts[k] - right) * frequency) * scale;
      sums[k] += chord * chord;
    }
  }

  /** The logarithm of a term's decay, for each sum of squares. */
  private static void exponents(
      Shape shape, double[] sums, double[] parameters, int table, double[] exponents) {
    if (shape == Shape.RBF || shape == Shape.PERIODIC) {
      for (int k = 0; k < sums.length; k++) exponents[k] = sums[k] * -0.5;
    } else if (shape == Shape.MATERN) {
      for (int k = 0; k < sums.length; k++) {
        exponents[k] = MaternTable.logarithmAt(parameters, table, Math.sqrt(sums[k]));
      }
    } else if (shape != Shape.LINEAR) {
      for (int k = 0; k < sums.length; k++) exponents[k] = -Math.sqrt(sums[k]);
    }
  }

  private static void addTerm(
      Shape shape, double variance, double[] sums, double[] decays, double[] values) {
    if (shape == Shape.MATERN_3_2 || shape == Shape.MATERN_5_2) {
      double square = shape == Shape.MATERN_3_2 ? 0 : 1.0 / 3;
      for (int k = 0; k < sums.length; k++) {
        // An infinite sum would turn a decay of zero into NaN.
        double sum = Math.min(sums[k], Float.MAX_VALUE);
        decays[k] *= 1 + Math.sqrt(sum) + square * sum;
      }
    }
    Rule.linear(1, variance).apply(values, shape == Shape.LINEAR ? sums : decays);
  }
}
