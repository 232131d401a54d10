package dev.tessera.dense;

import dev.tessera.dense.algorithm.Arithmetic;
import dev.tessera.dense.algorithm.Copying;
import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.algorithm.Operation;
import dev.tessera.dense.algorithm.Strassen;
import dev.tessera.dense.frame.Alignment;
import dev.tessera.dense.frame.AxisLabels;
import dev.tessera.dense.kernel.Asymmetry;
import dev.tessera.dense.kernel.Rule;
import dev.tessera.error.BadInputException;
import dev.tessera.settings.Setting;
import dev.tessera.spark.Engine;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Lazy sums, products and factors: their shapes, their ids, and the structure that they keep. */
final class Algebra {
  /** The rounding that a symmetric matrix may show, in units of its precision. */
  private static final double SYMMETRY_TOLERANCE = 1000;

  private Algebra() {}

  static Matrix add(Matrix a, Matrix b) {
    return combine("add", Rule.ADD, a, b, () -> "add %s and %s".formatted(a.shape(), b.shape()));
  }

  static Matrix subtract(Matrix a, Matrix b) {
    return combine(
        "subtract",
        Rule.linear(1, -1),
        a,
        b,
        () -> "subtract %s from %s".formatted(b.shape(), a.shape()));
  }

  static Matrix multiplyEntries(Matrix a, Matrix b) {
    return combine(
        "multiply entries",
        Rule.MULTIPLY,
        a,
        b,
        () -> "multiply the entries of %s by those of %s".formatted(a.shape(), b.shape()));
  }

  static Matrix divideEntries(Matrix a, Matrix b) {
    return combine(
        "divide entries",
        Rule.DIVIDE,
        a,
        b,
        () -> "divide the entries of %s by those of %s".formatted(a.shape(), b.shape()));
  }

  static Matrix scale(Matrix a, double factor) {
    return byRule(a, Rule.affine(finite(factor), 0), a.layout().structure());
  }

  static Matrix divide(Matrix a, double divisor) {
    if (divisor == 0 || Double.isNaN(divisor)) {
      throw new BadInputException("Cannot divide by " + divisor + ".");
    }
    return byRule(a, Rule.quotient(divisor), a.layout().structure());
  }

  static Matrix shift(Matrix a, double shift) {
    return byRule(
        a,
        Rule.affine(1, finite(shift)),
        a.isSymmetric() ? Structure.SYMMETRIC : Structure.GENERAL);
  }

  static Matrix notNegative(Matrix a) {
    return byRule(a, Rule.clamp(0, Double.POSITIVE_INFINITY), a.layout().structure());
  }

  static Matrix addDiagonal(Matrix a, double nugget) {
    a.requireSquare("addDiagonal");
    double shift = finite(nugget);
    return a.viaStored(
        stored ->
            Derivation.of("add diagonal", stored)
                .matrix(
                    (graph, kernels, on, layout) ->
                        Arithmetic.shiftDiagonal(
                            graph, shift, Copying.copy(graph, on.get(0), layout)),
                    stored.rowAxis(),
                    stored.colAxis(),
                    stored.layout().structure()));
  }

  static Matrix addDiagonal(Matrix a, Matrix column) {
    a.requireSquare("addDiagonal");
    AxisLabels rows =
        meet(
            a.rowAxis(),
            column.rowAxis(),
            column.cols() == 1,
            () ->
                "add %s to the diagonal of %s: that takes one column of %d"
                    .formatted(column.shape(), a.shape(), a.rows()));
    return a.withAxes(rows, a.colAxis())
        .viaStored(
            stored ->
                Derivation.into(
                        "add diagonal",
                        a.engine(),
                        a.layout().tile(),
                        a.layout().type(),
                        stored,
                        Reshaping.like(a, column))
                    .matrix(
                        (graph, kernels, on, layout) ->
                            Arithmetic.addDiagonal(graph, on.get(0), on.get(1), layout),
                        stored.rowAxis(),
                        stored.colAxis(),
                        stored.layout().structure()));
  }

  static Matrix multiply(Matrix a, Matrix b) {
    requireProduct(a, b);
    a.engine().adviseOnPrecision(a.layout().type(), 2.0 * a.rows() * a.cols() * b.cols());
    boolean symmetric = a.value().isSameValueAs(b.value()) && a.transposed() == b.t().transposed();
    return Derivation.of("multiply", a, b)
        .matrix(
            Operation.product(),
            a.rowAxis(),
            b.colAxis(),
            symmetric ? Structure.SYMMETRIC : Structure.GENERAL);
  }

  static Matrix strassen(Matrix a, Matrix b) {
    requireProduct(a, b);
    return Derivation.of("Strassen's product", a, b)
        .matrix(
            (graph, kernels, on, layout) ->
                Strassen.multiply(graph, kernels, on.get(0), on.get(1), layout),
            a.rowAxis(),
            b.colAxis(),
            Structure.GENERAL);
  }

  static void requireProduct(Matrix a, Matrix b) {
    meet(
        a.colAxis(),
        b.rowAxis(),
        true,
        () ->
            "multiply %s by %s: %d columns meet %d rows"
                .formatted(a.shape(), b.shape(), a.cols(), b.rows()));
  }

  /** For a triangle that is stored as one. */
  static Matrix solveTriangular(Matrix triangle, Matrix b) {
    return Derivation.of("solve", triangle, b)
        .matrix(
            Operation.substitution(), rowsOfSolution(triangle, b), b.colAxis(), Structure.GENERAL);
  }

  static AxisLabels rowsOfSolution(Matrix a, Matrix b) {
    return meet(
        a.rowAxis(),
        b.rowAxis(),
        true,
        () ->
            "solve %s for a right-hand side of %s: it needs %d rows"
                .formatted(a.shape(), b.shape(), a.rows()));
  }

  /** A square array has no ids for its columns, so its unknowns take those of its rows. */
  static AxisLabels unknownsOf(Matrix a) {
    return a.rows() == a.cols() && a.colAxis() instanceof AxisLabels.Positions
        ? a.rowAxis()
        : a.colAxis();
  }

  /** The X of L L' X = B. */
  static Matrix solveFactored(Matrix lower, Matrix b) {
    return solveTriangular(lower.t(), solveTriangular(lower, b));
  }

  static Matrix factor(Matrix a) {
    Matrix symmetric = symmetric(a, "Cholesky");
    Engine engine = a.engine();
    engine.adviseOnPrecision(a.layout().type(), Math.pow((double) a.rows(), 3) / 3);
    // A checkpoint holds for one order of tasks, and must serve with and without GPUs.
    boolean inBlocks =
        engine.settings().get(Setting.CHECKPOINT_DIR).isEmpty()
            && !engine.cluster().gpus().ofAnExecutor(engine.settings()).isEmpty();
    return Derivation.of("cholesky", symmetric)
        .matrix(
            inBlocks ? Operation.choleskyInBlocks() : Operation.cholesky(),
            symmetric.rowAxis(),
            symmetric.colAxis(),
            Structure.LOWER);
  }

  /** A matrix that is stored as symmetric, or a copy that fails unless it is so within rounding. */
  static Matrix symmetric(Matrix a, String forWhat) {
    a.requireSquare(forWhat);
    // A square array has no ids for its columns, whatever its rows have.
    AxisLabels both =
        a.colAxis() instanceof AxisLabels.Positions
            ? a.rowAxis()
            : Alignment.meet(a.rowAxis(), a.colAxis());
    return (a.isSymmetric() ? a : symmetricWithinRounding(a)).withAxes(both, both);
  }

  static Matrix symmetricWithinRounding(Matrix a) {
    return symmetricCopy(a, new Asymmetry(false, SYMMETRY_TOLERANCE * a.epsilon()));
  }

  static Matrix symmetricCopy(Matrix a, Asymmetry test) {
    return Derivation.of("check symmetry", a)
        .matrix(Operation.copyIf(test), a.rowAxis(), a.colAxis(), Structure.SYMMETRIC);
  }

  private static Matrix combine(
      String name, Rule rule, Matrix a, Matrix b, Supplier<String> attempt) {
    AxisLabels rows = repeated(a.rowAxis(), b.rowAxis(), attempt);
    AxisLabels cols = repeated(a.colAxis(), b.colAxis(), attempt);
    return Derivation.of(name, a, b)
        .matrix(
            (graph, kernels, on, layout) ->
                Arithmetic.combine(graph, rule, on.get(0), on.get(1), layout),
            rows,
            cols,
            structureOfEntries(a, b));
  }

  /** Of a result that is made entry by entry. A single number spoils no symmetry. */
  static Structure structureOfEntries(Matrix... operands) {
    boolean symmetric =
        Stream.of(operands).anyMatch(Matrix::isSymmetric)
            && Stream.of(operands)
                .allMatch(each -> each.isSymmetric() || (each.rows() == 1 && each.cols() == 1));
    return symmetric ? Structure.SYMMETRIC : Structure.GENERAL;
  }

  static Matrix byRule(Matrix a, Rule rule, Structure structure) {
    return a.viaStored(
        stored ->
            Derivation.of("scale", stored)
                .matrix(
                    (graph, kernels, on, layout) -> Arithmetic.map(graph, rule, on.get(0), layout),
                    stored.rowAxis(),
                    stored.colAxis(),
                    structure));
  }

  static AxisLabels repeated(AxisLabels a, AxisLabels b, Supplier<String> attempt) {
    if (a.size() != b.size() && (a.size() == 1 || b.size() == 1)) return a.size() == 1 ? b : a;
    return meet(a, b, true, attempt);
  }

  static AxisLabels meet(
      AxisLabels a, AxisLabels b, boolean otherwiseFit, Supplier<String> attempt) {
    Alignment.requireSameIds(a, b);
    if (a.size() != b.size() || !otherwiseFit) {
      throw new BadInputException("Cannot " + attempt.get() + ".");
    }
    return Alignment.meet(a, b);
  }

  private static double finite(double number) {
    if (!Double.isFinite(number)) {
      throw new BadInputException("Expected a finite number, not " + number + ".");
    }
    return number;
  }
}
