package dev.tessera.dense;

import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.frame.AxisLabels;
import dev.tessera.dense.kernel.Fold;
import dev.tessera.dense.kernel.PackedTile;
import dev.tessera.dense.kernel.Seeded;
import dev.tessera.random.CounterRandom;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The factorization A = L L' of a Gaussian process's covariances and noise, within a tolerance.
 * Each of L's tiles is dense, FP32, low-rank or zero, and the points have an order of their own.
 * Operands and results have the order in which the points were given. It belongs to its process.
 */
public final class CompressedCholesky {
  private static final int PROBES = 4;
  private static final int ROWS_CHECKED = 2048;

  private final CompressedFactor factor;
  private final Matrix points;

  CompressedCholesky(CompressedFactor factor, Matrix points) {
    this.factor = factor;
    this.points = points;
  }

  /** The one that was asked for or, if that cost definiteness, a smaller one. */
  public double tolerance() {
    return factor.tolerance;
  }

  /** An action: the natural logarithm of A's determinant. */
  public double logDet() {
    return 2 * Statistics.ofAll(factor.pivots(), Fold.LOG_SUM);
  }

  /** The X of A X = B. */
  public TiledMatrix solve(TiledMatrix b) {
    AxisLabels rows = rowsOf(b.matrix());
    return new TiledMatrix(
        factor.weights(factor.whiten(b.matrix())).withAxes(rows, b.matrix().colAxis()));
  }

  /** A B. */
  public TiledMatrix multiply(TiledMatrix b) {
    AxisLabels rows = rowsOf(b.matrix());
    SortedPoints order = factor.subject.points();
    return new TiledMatrix(
        order.asGiven(factor.times(order.sorted(b.matrix()))).withAxes(rows, b.matrix().colAxis()));
  }

  /** An action: the memory that L takes. */
  public long bytes() {
    return tiles().stream().mapToLong(each -> each.bytes).sum();
  }

  /**
   * An action: how many of L's tiles are {@code dense}, {@code fp32}, {@code low_rank} and {@code
   * zero}.
   */
  public Map<String, Integer> forms() {
    Map<String, Integer> counts = new LinkedHashMap<>();
    for (PackedTile.Form form : PackedTile.Form.values()) counts.put(labelOf(form), 0);
    tiles().forEach(each -> counts.merge(labelOf(each.form), 1, Integer::sum));
    return counts;
  }

  /** An action: the ranks of the low-rank tiles, rising. */
  public int[] ranks() {
    return tiles().stream()
        .filter(each -> each.form == PackedTile.Form.LOW_RANK)
        .mapToInt(each -> each.rank)
        .sorted()
        .toArray();
  }

  /**
   * An action: the root mean square of (L L' - A) z, over the smallest entry of A's diagonal, for
   * four vectors z of standard normal numbers. It computes A's entries anew, in some 2,000 rows.
   */
  public double error() {
    CompressedFactor.Subject subject = factor.subject;
    Matrix sorted = subject.points().matrix();
    Matrix z =
        subject.sources().generate(factor.order(), PROBES, new Seeded(CounterRandom.of(0), true));
    Matrix noiseless =
        Algebra.subtract(factor.times(z), Algebra.multiplyEntries(z, subject.noiseColumn()));
    long step = Math.max(1, factor.order() / ROWS_CHECKED);
    long count = factor.order() / step;
    Matrix exact =
        DenseFactor.stream(subject.kernel(), sorted, Choosing.takeEvery(sorted, step, 0, count), z);
    Matrix misfit = Algebra.subtract(Choosing.takeEvery(noiseless, step, 0, count), exact);
    return Statistics.ofAll(misfit, Fold.NORM)
        / Math.sqrt((double) count * PROBES)
        / subject.diagonal().getMin();
  }

  @Override
  public String toString() {
    return "CompressedCholesky[%s x %1$s, tile %d, tolerance %s]"
        .formatted(factor.order(), factor.subject.layout().tile(), factor.tolerance);
  }

  private AxisLabels rowsOf(Matrix b) {
    return Algebra.meet(
        points.rowAxis(),
        b.rowAxis(),
        true,
        () -> "apply a factor of order %d to %s".formatted(factor.order(), b.shape()));
  }

  private record Measured(PackedTile.Form form, int rank, int bytes) implements Serializable {}

  private List<Measured> tiles() {
    Layout layout = factor.subject.layout();
    return factor
        .factored
        .value()
        .withData(
            data ->
                data.measure(
                    (key, bytes) -> {
                      int i = layout.tileRowOf(key);
                      int j = layout.tileColOf(key);
                      int length = bytes.remaining() / Double.BYTES;
                      return new Measured(
                          i == j
                              ? PackedTile.Form.DENSE
                              : PackedTile.Form.of(length, layout.rowsOf(i), layout.colsOf(j)),
                          PackedTile.rankOf(length, layout.rowsOf(i), layout.colsOf(j)),
                          bytes.remaining());
                    }));
  }

  private static String labelOf(PackedTile.Form form) {
    return form.name().toLowerCase(Locale.ROOT);
  }
}
