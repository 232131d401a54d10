package dev.tessera.dense;

import dev.tessera.dense.frame.SortedIds;
import dev.tessera.dense.kernel.KernelNode;
import dev.tessera.error.BadInputException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.apache.commons.lang3.ArrayUtils;

/** A leaf of a kernel that is a symmetric matrix. It stays on the driver, and is used by picks. */
record Precomputed(Matrix matrix) implements KernelNode {
  /** Evaluates a kernel by matrix algebra, down to such leaves and to parts that have none. */
  static Matrix evaluate(
      Kernel kernel, Function<Kernel, Matrix> ofPlain, Function<Precomputed, Matrix> ofLeaf) {
    if (!kernel.isPrecomputed()) return ofPlain.apply(kernel);
    if (kernel.node() instanceof Pair pair) {
      Matrix left = evaluate(kernel.with(pair.left()), ofPlain, ofLeaf);
      Matrix right = evaluate(kernel.with(pair.right()), ofPlain, ofLeaf);
      return pair.multiplies() ? Algebra.multiplyEntries(left, right) : Algebra.add(left, right);
    }
    Scaled scaled = (Scaled) kernel.node();
    return Algebra.scale(ofLeaf.apply((Precomputed) scaled.leaf()), scaled.variance());
  }

  Matrix between(Matrix left, Matrix right, boolean same) {
    long[] rows = positionsOf(left);
    Matrix picked = matrix.anonymous();
    if (!same || !Arrays.equals(rows, LongStream.range(0, matrix.rows()).toArray())) {
      picked = Choosing.take(Choosing.take(picked, rows).t(), same ? rows : positionsOf(right)).t();
      if (same) picked = Algebra.symmetricWithinRounding(picked);
    }
    return picked.withAxes(left.rowAxis(), right.rowAxis());
  }

  Matrix variances(Matrix points) {
    return Choosing.take(Statistics.diagonal(matrix.anonymous()), positionsOf(points))
        .withRowIdsOf(points);
  }

  private long[] positionsOf(Matrix points) {
    if (matrix.rowAxis() instanceof SortedIds known && points.rowAxis() instanceof SortedIds ids) {
      List<String> keys = ids.collect().stream().map(SortedIds::keyOf).toList();
      Map<String, Long> positions = known.positionsOf(Set.copyOf(keys));
      long[] found = keys.stream().mapToLong(key -> positions.getOrDefault(key, -1L)).toArray();
      int missing = ArrayUtils.indexOf(found, -1L);
      if (missing < 0) return found;
      throw new BadInputException(
          "The precomputed matrix has no row for point %s.".formatted(points.rowName(missing)));
    }
    double[] given =
        Outputs.column(Reshaping.slice(Derivation.unrounded(points), 0, points.rows(), 0, 1));
    for (int row = 0; row < given.length; row++) {
      if (!(given[row] >= 0 && given[row] < matrix.rows() && given[row] % 1 == 0)) {
        throw new BadInputException(
            "Point %s starts with %s, which is no position from 0 to %d in the precomputed matrix. Give positions, or give both ids."
                .formatted(points.rowName(row), given[row], matrix.rows() - 1));
      }
    }
    return DoubleStream.of(given).mapToLong(position -> (long) position).toArray();
  }
}
