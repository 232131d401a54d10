package dev.tessera.dense.kernel;

import dev.tessera.dense.kernel.KernelNode.Pair;
import dev.tessera.dense.kernel.KernelNode.Scaled;
import dev.tessera.dense.kernel.KernelNode.Turned;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.nio.DoubleBuffer;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A product, a scaled formula or a turned kernel, made of its parts' tiles. */
record CompoundCovariance(KernelNode node, int columns, boolean onSphere) implements Covariances {
  @Override
  public Tasks in(TaskGraph graph) {
    if (node instanceof Turned turned) {
      return new OfTurned(graph, turned, part(turned.inner()).in(graph));
    }
    if (node instanceof Scaled scaled) {
      return new OfParts(
          graph, part(scaled.leaf()).in(graph), null, Rule.affine(scaled.variance(), 0));
    }
    Pair pair = (Pair) node;
    return new OfParts(
        graph, part(pair.left()).in(graph), part(pair.right()).in(graph), ruleOf(pair));
  }

  @Override
  public boolean hasLines() {
    return node.leaves().allMatch(KernelTerm.class::isInstance);
  }

  @Override
  public Function<double[][], Line> lines() {
    if (node instanceof Turned turned) {
      Function<double[][], Line> inner = part(turned.inner()).lines();
      return coordinates -> {
        Line line = inner.apply(turn(turned, coordinates));
        return point -> line.covariancesWith(turned.of(point));
      };
    }
    Pair pair = (Pair) node;
    Function<double[][], Line> lefts = part(pair.left()).lines();
    Function<double[][], Line> rights = part(pair.right()).lines();
    return coordinates -> {
      Line left = lefts.apply(coordinates);
      Line right = rights.apply(coordinates);
      return point -> {
        double[] values = left.covariancesWith(point);
        ruleOf(pair).apply(values, right.covariancesWith(point));
        return values;
      };
    };
  }

  private Covariances part(KernelNode inner) {
    return Covariances.of(inner, columns, onSphere);
  }

  private static Rule ruleOf(Pair pair) {
    return pair.multiplies() ? Rule.MULTIPLY : Rule.ADD;
  }

  private static double[][] turn(Turned turned, double[][] coordinates) {
    double[][] result = coordinates.clone();
    result[0] = coordinates[0].clone();
    result[1] = coordinates[1].clone();
    double[] firstAxis = turned.of(new double[] {1, 0});
    Rule.linear(firstAxis[0], -firstAxis[1]).apply(result[0], coordinates[1]);
    Rule.linear(firstAxis[0], firstAxis[1]).apply(result[1], coordinates[0]);
    return result;
  }

  /** The first part's entries under a rule, whose source is the second's if there is one. */
  private record OfParts(TaskGraph graph, Tasks first, @Nullable Tasks second, Rule rule)
      implements Tasks {
    @Override
    public void between(Tile left, Tile right, Tile target) {
      first.between(left, right, target);
      combine(target, (part, tile) -> part.between(left, right, tile));
    }

    @Override
    public void remainingVariance(Tile points, Handle explained) {
      Tile prior = Tile.create(graph, ElementType.DOUBLE, points.rows(), 1, explained.owner());
      first.remainingVariance(points, prior.handle());
      combine(prior, (part, tile) -> part.remainingVariance(points, tile.handle()));
      graph.submit(Elementwise.apply(Rule.linear(-1, 1), prior, Tile.column(explained)));
      graph.submit(
          Elementwise.apply(Rule.clamp(0, Double.POSITIVE_INFINITY), Tile.column(explained)));
      graph.discard(prior.handle());
    }

    private void combine(Tile target, BiConsumer<Tasks, Tile> fill) {
      if (second == null) {
        graph.submit(Elementwise.apply(rule, target));
        return;
      }
      Tile other = Tile.create(graph, target.type(), target.rows(), target.cols(), target.owner());
      fill.accept(second, other);
      graph.submit(Elementwise.apply(rule, other, target));
      graph.discard(other.handle());
    }
  }

  private record OfTurned(TaskGraph graph, Turned turned, Tasks inner) implements Tasks {
    @Override
    public void between(Tile left, Tile right, Tile target) {
      Tile first = copyOf(left, target.owner());
      Tile second = right.equals(left) ? first : copyOf(right, target.owner());
      inner.between(first, second, target);
      graph.discard(first.handle());
      if (!second.equals(first)) graph.discard(second.handle());
    }

    @Override
    public void remainingVariance(Tile points, Handle explained) {
      Tile copy = copyOf(points, explained.owner());
      inner.remainingVariance(copy, explained);
      graph.discard(copy.handle());
    }

    private Tile copyOf(Tile points, int owner) {
      Tile copy = Tile.create(graph, ElementType.DOUBLE, points.rows(), points.cols(), owner);
      Turned by = turned;
      graph.submit(
          Codelet.named("turn")
              .fillsOutputs()
              .cpu(
                  call -> {
                    double[][] axes = turn(by, points.columns(call, 1));
                    DoubleBuffer out = call.doubles(0);
                    for (double[] axis : axes) out.put(axis);
                  })
              .on(copy.overwrite(), points.handle().read()));
      return copy;
    }
  }
}
