package dev.tessera.dense.kernel;

import dev.tessera.error.BadInputException;
import dev.tessera.formula.Formula;
import dev.tessera.formula.kernel.Cases;
import dev.tessera.formula.kernel.FormulaOperand;
import dev.tessera.formula.kernel.FormulaOperand.Strides;
import dev.tessera.formula.kernel.FormulaTasks;
import dev.tessera.formula.syntax.Translation;
import dev.tessera.formula.syntax.Translation.Slot;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A term of a covariance function that is a formula: of the scaled distance, or of the two points.
 *
 * @param ranges one for all axes, or one for each
 */
public record FormulaTerm(Formula formula, List<Double> ranges) implements KernelNode {
  private static final Formula DISTANCE =
      Formula.of(
          List.of("x", "y", "scale"),
          List.of("distance"),
          Map.of(),
          """
          double sum = 0;
          for (int axis = 0; axis < length(x); axis++) {
            double difference = (x[axis] - y[axis]) * scale[axis];
            sum += difference * difference;
          }
          distance = sqrt(sum);
          """);

  public static FormulaTerm of(Formula formula) {
    Translation code = formula.translation();
    List<Boolean> arrays = code.columns().stream().map(Slot::array).toList();
    if (code.outputs().size() != 1
        || code.draws()
        || !(arrays.equals(List.of(false, false)) || arrays.equals(List.of(true, true, false)))) {
      throw new BadInputException(
          "A kernel's formula has one output, and draws nothing. It takes one number, the distance, or two arrays, the points.");
    }
    return new FormulaTerm(formula, List.of(1.0));
  }

  public FormulaTerm withRanges(List<Double> perAxis) {
    if (takesPoints() && !perAxis.equals(List.of(1.0))) {
      throw new BadInputException("A formula of two points has no ranges. Give it parameters.");
    }
    return new FormulaTerm(formula, perAxis);
  }

  /** What a difference along an axis is multiplied by. */
  double scale(int axis) {
    return 1 / ranges.get(ranges.size() == 1 ? 0 : axis);
  }

  public boolean takesPoints() {
    return formula.translation().inputs().size() == 2;
  }

  /**
   * Returns a new FP64 tile, for the caller to discard.
   *
   * @param right the other block of points; null pairs each left point with itself, in one column
   */
  Tile submit(TaskGraph graph, FormulaOperand scales, Tile left, @Nullable Tile right, int owner) {
    Cases cases = new Cases(left.rows(), right == null ? 1 : right.rows(), 0, 0);
    FormulaOperand x =
        FormulaOperand.arrays(left.handle(), new Strides(0, 1, 0, left.rows(), left.cols()));
    FormulaOperand y =
        right == null
            ? x
            : FormulaOperand.arrays(
                right.handle(), new Strides(0, 0, 1, right.rows(), right.cols()));
    int count = cases.rows() * cases.cols();
    Handle values = graph.create(ElementType.DOUBLE, count, owner);
    if (takesPoints()) {
      graph.submit(new FormulaTasks(formula).task(cases, x, y, FormulaOperand.numbers(values)));
    } else {
      FormulaOperand distances =
          FormulaOperand.numbers(graph.create(ElementType.DOUBLE, count, owner));
      graph.submit(new FormulaTasks(DISTANCE).task(cases, x, y, scales, distances));
      graph.submit(
          new FormulaTasks(formula).task(cases, distances, FormulaOperand.numbers(values)));
      graph.discard(distances.values());
    }
    return Tile.of(values, 0, 0, cases.rows(), cases.cols());
  }
}
