package dev.tessera.dense.kernel;

import dev.tessera.dense.kernel.KernelTerm.Shape;
import dev.tessera.error.BadInputException;
import dev.tessera.formula.kernel.FormulaOperand;
import dev.tessera.formula.kernel.FormulaOperand.Strides;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Task;
import dev.tessera.graph.TaskGraph;
import java.nio.DoubleBuffer;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A sum of kernel terms and formulas. Distances come from differences: the faster way, by GEMM,
 * cancels for near points.
 */
public record Covariance(
    List<KernelTerm> terms, List<FormulaTerm> formulas, int columns, boolean onSphere)
    implements Covariances {
  /** The mean radius of the Earth. */
  private static final double SPHERE_KILOMETRES = 6371.0088;

  /**
   * A term's parameters are its shape, its variance, and where its table starts or, if it is
   * periodic, pi over its period; then its scales.
   */
  static final int TERM_HEAD = 3;

  /** Rows of a tile that are worked on at once, so that their coordinates stay in cache. */
  private static final int RUN = 512;

  private static final int FLOPS_PER_FUNCTION = 40;

  @Override
  public Tasks in(TaskGraph graph) {
    Handle parameters = graph.create(ElementType.DOUBLE, parameterCount(), 0);
    graph.submit(
        Codelet.named("kernel parameters")
            .cpu(call -> layOut(call.doubles(0)))
            .on(parameters.write()));
    return new Tasks() {
      @Override
      public void between(Tile left, Tile right, Tile target) {
        if (!terms.isEmpty()) graph.submit(ofTerms(parameters, left, right, target));
        for (int at = 0; at < formulas.size(); at++) {
          Rule rule = at == 0 && terms.isEmpty() ? Rule.SET : Rule.ADD;
          applyFormula(graph, parameters, at, rule, left, right, target);
        }
      }

      @Override
      public void remainingVariance(Tile points, Handle explained) {
        Tile column = Tile.column(explained);
        for (int at = 0; at < formulas.size(); at++) {
          applyFormula(graph, parameters, at, Rule.linear(1, -1), points, null, column);
        }
        graph.submit(remainingOfTerms(points, explained));
      }
    };
  }

  @Override
  public boolean hasLines() {
    return formulas.isEmpty();
  }

  @Override
  public Function<double[][], Line> lines() {
    double[] parameters = new double[parameterCount()];
    layOut(DoubleBuffer.wrap(parameters));
    return coordinates -> new CovarianceRun(terms, parameters, coordinates, Double.MIN_NORMAL);
  }

  /** The formulas' scales come last. */
  private int parameterCount() {
    return scalesOf(formulas.size());
  }

  private int scalesOf(int formula) {
    return formula * axes()
        + terms.size() * (TERM_HEAD + axes())
        + MaternTable.LENGTH
            * (int) terms.stream().filter(term -> term.shape() == Shape.MATERN).count();
  }

  /** Replaces degrees in a block's second and third columns by a place in its first three. */
  public static Task placeOnSphere(Tile points) {
    return Codelet.named("sphere")
        .cpu(
            call -> {
              HostEntries cells = points.cells(call, 0);
              for (int row = 0; row < points.rows(); row++) {
                double[] place =
                    inSpace(points.firstRow() + row, cells.get(row, 1), cells.get(row, 2));
                for (int axis = 0; axis < place.length; axis++) cells.set(row, axis, place[axis]);
              }
            })
        .on(points.handle().readWrite());
  }

  /** In kilometres from the Earth's centre. */
  static double[] inSpace(long point, double longitude, double latitude) {
    if (Math.abs(latitude) > 90) {
      throw new BadInputException(
          "Point %d has latitude %s. Give longitude first and latitude second, in degrees."
              .formatted(point + 1, latitude));
    }
    double east = Math.toRadians(longitude);
    double north = Math.toRadians(latitude);
    return new double[] {
      SPHERE_KILOMETRES * Math.cos(north) * Math.cos(east),
      SPHERE_KILOMETRES * Math.cos(north) * Math.sin(east),
      SPHERE_KILOMETRES * Math.sin(north)
    };
  }

  private void applyFormula(
      TaskGraph graph,
      Handle parameters,
      int at,
      Rule rule,
      Tile left,
      @Nullable Tile right,
      Tile target) {
    FormulaOperand scales =
        FormulaOperand.arrays(parameters, new Strides(scalesOf(at), 0, 0, 1, axes()));
    Tile values = formulas.get(at).submit(graph, scales, left, right, target.handle().owner());
    graph.submit(Elementwise.apply(rule, values, target));
    graph.discard(values.handle());
  }

  /** Those too small for a normal number become zero. */
  private Task ofTerms(Handle parameters, Tile left, Tile right, Tile target) {
    double smallest = target.type() == ElementType.DOUBLE ? Double.MIN_NORMAL : Float.MIN_NORMAL;
    return Codelet.named("covariance")
        .fillsOutputs()
        .flops(
            (double) target.rows()
                * target.cols()
                * terms.size()
                * (4 * axes() + FLOPS_PER_FUNCTION))
        .cpu(call -> fill(call, left, right, target, smallest))
        .gpu(
            call ->
                EntrySource.launch(
                    call,
                    "covariance",
                    target.rows() * target.cols(),
                    target.arguments(call, 3),
                    List.of(
                        target.rows(),
                        target.cols(),
                        call.address(1),
                        call.address(2),
                        axes(),
                        call.address(0),
                        terms.size(),
                        smallest)))
        .on(parameters.read(), left.handle().read(), right.handle().read(), target.overwrite());
  }

  private Task remainingOfTerms(Tile points, Handle explained) {
    return Codelet.named("variance")
        .cpu(
            call -> {
              HostEntries cells = points.cells(call, 0);
              DoubleBuffer variances = call.doubles(1);
              for (int row = 0; row < points.rows(); row++) {
                variances.put(row, Math.max(0, varianceAt(cells, row) - variances.get(row)));
              }
            })
        .on(points.handle().read(), explained.readWrite());
  }

  private double varianceAt(HostEntries points, int row) {
    double total = 0;
    for (KernelTerm term : terms) {
      double weight = term.shape() == Shape.LINEAR ? 0 : 1;
      for (int axis = 0; term.shape() == Shape.LINEAR && axis < axes(); axis++) {
        weight += Math.pow(points.get(row, axis) * scale(term, axis), 2);
      }
      total += term.variance() * weight;
    }
    return total;
  }

  private double scale(KernelTerm term, int axis) {
    return term.scale(rangeOf(axis, onSphere));
  }

  /** A sphere's three axes share the first. */
  static int rangeOf(int axis, boolean onSphere) {
    return onSphere ? Math.max(0, axis - 2) : axis;
  }

  private void layOut(DoubleBuffer parameters) {
    int table = terms.size() * (TERM_HEAD + axes());
    for (KernelTerm term : terms) {
      parameters.put(EntrySource.codeOf(term.shape())).put(term.variance());
      parameters.put(term.shape() == Shape.PERIODIC ? Math.PI / term.form() : table);
      for (int axis = 0; axis < axes(); axis++) parameters.put(scale(term, axis));
      if (term.shape() != Shape.MATERN) continue;
      parameters.put(table, MaternTable.of(term.form()));
      table += MaternTable.LENGTH;
    }
    parameters.position(table);
    for (FormulaTerm formula : formulas) {
      for (int axis = 0; axis < axes(); axis++) {
        parameters.put(formula.scale(rangeOf(axis, onSphere)));
      }
    }
  }

  private void fill(CpuCall call, Tile left, Tile right, Tile target, double smallest) {
    double[] parameters = new double[parameterCount()];
    call.doubles(0).get(parameters);
    HostEntries rights = right.t().cells(call, 2);
    HostEntries out = target.cells(call, 3);
    for (int top = 0; top < target.rows(); top += RUN) {
      double[][] lefts = left.rows(top, Math.min(RUN, target.rows() - top)).columns(call, 1);
      CovarianceRun run = new CovarianceRun(terms, parameters, lefts, smallest);
      double[] point = new double[axes()];
      for (int col = 0; col < target.cols(); col++) {
        rights.read(0, col, point);
        out.write(top, col, run.covariancesWith(point));
      }
    }
  }
}
