package dev.tessera.dense;

import dev.tessera.dense.frame.AxisLabels;
import dev.tessera.error.BadInputException;
import dev.tessera.settings.Setting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.RealVector;
import org.jspecify.annotations.Nullable;

/**
 * The terms H of a Gaussian process's mean, beside its values Y. Work is done on an orthonormal
 * basis X = H T, and on Y less its ordinary fit X F, so that neither large coordinates nor a large
 * mean cost digits.
 */
final class Trend {
  private static final int MOST_TERMS = 1000;

  /** A term of which no more than this share is new repeats those before it. */
  private static final double DEPENDENT = 1e-11;

  final String mean;
  final @Nullable Matrix covariates;
  final Matrix values;

  /** [X, Y - X F] */
  final Matrix columns;

  /** T, and F. Both have a row for each term. */
  final double[][] toBasis;

  final double[][] ordinaryFit;

  private final Sources sources;

  Trend(Matrix points, Matrix values, String mean, @Nullable Matrix covariates) {
    this.mean = mean;
    this.covariates = covariates;
    this.values = values;
    sources = Sources.like(points).in(Setting.Precision.FP64);
    AxisLabels rows = rowsOf(points, values, "values");
    if (covariates != null) {
      rows = rowsOf(points.withAxes(rows, points.colAxis()), covariates, "covariates");
    }
    if (values.cols() == 0) throw new BadInputException("The values have no column.");
    List<Matrix> terms = termsAt(points, covariates);
    long count = terms.stream().mapToLong(Matrix::cols).sum();
    if (count > Math.min(MOST_TERMS, points.rows())) {
      throw new BadInputException(
          "The mean has %d terms. It may have %d, and no more than the %d points."
              .formatted(count, MOST_TERMS, points.rows()));
    }
    toBasis = new double[(int) count][];
    ordinaryFit = new double[(int) count][Math.toIntExact(values.cols())];
    if (count == 0) {
      columns = values.withAxes(rows, values.colAxis());
      return;
    }
    terms.add(Derivation.unrounded(values).anonymous());
    double[][] all = Outputs.toArray(Choosing.stack(terms.stream().map(Matrix::t).toList()));
    orthogonalize(all);
    try (Matrix loaded = sources.of(all).t()) {
      columns = loaded.withAxes(rows, AxisLabels.free(all.length));
    }
  }

  int terms() {
    return toBasis.length;
  }

  int series() {
    return (int) values.cols();
  }

  /** Sites without the covariates, which are their last columns. */
  Matrix coordinatesOf(Matrix sites, Matrix points, Kernel kernel) {
    if (covariates == null) return sites;
    long own = sites.cols() - covariates.cols();
    if (kernel.isPrecomputed() ? own < 1 : own != points.cols()) {
      throw new BadInputException(
          "A site needs the %d columns of a point and then the %d covariates, and these have %d columns."
              .formatted(points.cols(), covariates.cols(), sites.cols()));
    }
    return Reshaping.slice(sites, 0, sites.rows(), 0, own)
        .withAxes(sites.rowAxis(), AxisLabels.free(own));
  }

  /** X, at some sites. There must be a term. */
  Matrix basisAt(Matrix sites) {
    long own = sites.cols() - (covariates == null ? 0 : covariates.cols());
    List<Matrix> terms =
        termsAt(
            Reshaping.slice(sites, 0, sites.rows(), 0, own),
            covariates == null ? null : Reshaping.slice(sites, 0, sites.rows(), own, sites.cols()));
    return times(Choosing.stack(terms.stream().map(Matrix::t).toList()).t(), toBasis);
  }

  Matrix times(Matrix left, double[][] small) {
    return Algebra.multiply(left.anonymous(), sources.constant(small)).anonymous();
  }

  private static AxisLabels rowsOf(Matrix points, Matrix other, String what) {
    return Algebra.meet(
        points.rowAxis(),
        other.rowAxis(),
        true,
        () -> "fit %d points to %s of %s".formatted(points.rows(), what, other.shape()));
  }

  private List<Matrix> termsAt(Matrix points, @Nullable Matrix given) {
    List<Matrix> terms = new ArrayList<>();
    if (!mean.equals("zero")) terms.add(sources.generate(points.rows(), 1, (row, col) -> 1));
    if (mean.equals("linear")) terms.add(points.anonymous());
    if (given != null) terms.add(Derivation.unrounded(given).anonymous());
    return terms;
  }

  /** Gram and Schmidt's, twice over, on the terms and then the values. */
  private void orthogonalize(double[][] all) {
    List<RealVector> basis = new ArrayList<>();
    List<RealVector> recipes = new ArrayList<>();
    for (int at = 0; at < all.length; at++) {
      RealVector column = new ArrayRealVector(all[at], false);
      RealVector recipe = new ArrayRealVector(terms());
      double before = column.getNorm();
      for (int step = 0; step < 2 * basis.size(); step++) {
        int k = step % basis.size();
        double share = column.dotProduct(basis.get(k));
        column.combineToSelf(1, -share, basis.get(k));
        recipe.combineToSelf(1, -share, recipes.get(k));
        if (at >= terms()) ordinaryFit[k][at - terms()] += share;
      }
      double left = column.getNorm();
      if (at >= terms()) {
        if (left <= 4 * Math.ulp(before)) column.set(0);
        continue;
      }
      if (left <= DEPENDENT * before) throw dependent(at);
      recipe.setEntry(at, 1);
      basis.add(column.mapDivideToSelf(left));
      recipes.add(recipe.mapDivideToSelf(left));
    }
    Arrays.setAll(
        toBasis, row -> recipes.stream().mapToDouble(each -> each.getEntry(row)).toArray());
  }

  private BadInputException dependent(int term) {
    long own = terms() - (covariates == null ? 0 : covariates.cols());
    return new BadInputException(
        "Column %d of the %s is constant, or follows from the mean's terms before it, so it can have no coefficient. Leave it out%s."
            .formatted(
                term < own ? term : term - own + 1,
                term < own ? "points" : "covariates",
                term < own ? ", or take a constant mean" : ""));
  }
}
