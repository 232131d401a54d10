package dev.tessera.dense;

import dev.tessera.Tessera;
import dev.tessera.dense.algorithm.Arithmetic;
import dev.tessera.dense.algorithm.Copying;
import dev.tessera.dense.algorithm.Elimination;
import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.algorithm.LuFactors;
import dev.tessera.dense.algorithm.Measures;
import dev.tessera.dense.algorithm.SeededMatrices;
import dev.tessera.dense.algorithm.Tiles;
import dev.tessera.dense.error.NotPositiveDefiniteException;
import dev.tessera.dense.error.SingularException;
import dev.tessera.dense.frame.AxisLabels;
import dev.tessera.dense.frame.Manifest;
import dev.tessera.dense.frame.SavedMatrix;
import dev.tessera.error.BadInputException;
import dev.tessera.graph.ElementType;
import dev.tessera.lazy.Call;
import dev.tessera.lazy.Lazy;
import dev.tessera.settings.Setting;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.annotation.DeveloperApi;
import org.jspecify.annotations.Nullable;

/** The factorization P A = L U, of a matrix of any shape. It stays cached until this is closed. */
public final class Lu implements AutoCloseable {
  /** For a loaded factor, only its shape and ids count. */
  private final Matrix a;

  private final boolean loaded;
  private final Factored<LuFactors> factors;
  private final double norm1;
  private volatile @Nullable Double condition;

  private Lu(Matrix a, boolean loaded, Lazy<LuFactors.Type> value, double norm1) {
    this.a = a;
    this.loaded = loaded;
    this.factors = new Factored<>(value, value.type().layout(), LuFactors.class);
    this.norm1 = norm1;
  }

  static Lu of(Matrix a) {
    a.engine()
        .adviseOnPrecision(
            a.layout().type(), 2.0 / 3 * a.rows() * a.cols() * Math.min(a.rows(), a.cols()));
    Derivation derivation = Derivation.of("lu", a);
    Layout layout = derivation.layoutOfPanels(a.rows(), a.cols());
    Call call =
        derivation.call(
            (graph, kernels, on) -> {
              Tiles given = on.get(0).lasting();
              LuFactors factors =
                  Elimination.factor(graph, kernels, Copying.copy(graph, given, layout));
              // Last, so that a GPU takes it up while it waits for a panel.
              Tiles norm = Measures.norm1(graph, given);
              return List.of(factors, norm);
            });
    Lazy<LuFactors.Type> value = call.result(new LuFactors.Type(layout));
    try (Lazy<MatrixType> norm = call.result(new MatrixType(Layout.SCALAR))) {
      double norm1 =
          Soundness.blaming(
              a,
              () -> {
                Lazy.cacheAll(List.of(value, norm));
                return Derivation.numberIn(norm);
              });
      if (!Double.isFinite(norm1)) Soundness.requireFinite(a);
      return new Lu(a, false, value, norm1);
    } catch (RuntimeException e) {
      value.close();
      throw e instanceof SingularException singular
          ? Soundness.named(singular, Algebra.unknownsOf(a))
          : e;
    }
  }

  /**
   * Factors a symmetric matrix on which Cholesky failed. One that is singular within rounding, as a
   * covariance may be, gets that failure again, since it names the cure.
   */
  @DeveloperApi
  public static Lu ofIndefinite(TiledMatrix a, NotPositiveDefiniteException failure) {
    Lu lu;
    try {
      lu = a.lu();
    } catch (SingularException e) {
      throw failure;
    }
    if (!Soundness.losesAllDigits(lu.conditionEstimate(), a.matrix())) return lu;
    lu.close();
    throw failure;
  }

  /**
   * Caches what {@link #save} wrote.
   *
   * @throws BadInputException if the path holds something else
   */
  public static Lu load(Tessera tessera, String path) {
    Manifest.Pivoting pivoting = new SavedMatrix(tessera.engine(), path).manifest().pivoting();
    if (pivoting == null) {
      throw new BadInputException(path + " holds no LU factors. Use TiledMatrix.load.");
    }
    double[] order = pivoting.order().stream().mapToDouble(Long::doubleValue).toArray();
    try (Matrix packed = new Sources(tessera).load(path)) {
      Layout layout = packed.layout();
      Call call =
          Derivation.of("load", packed)
              .call(
                  (graph, kernels, on) ->
                      List.of(
                          new LuFactors(
                              Copying.copy(graph, on.get(0), layout),
                              SeededMatrices.generate(
                                  graph,
                                  (row, col) -> order[(int) row],
                                  LuFactors.orderOf(layout)))));
      return new Lu(
          packed, true, call.result(new LuFactors.Type(layout)).cache(), pivoting.norm1());
    }
  }

  /** L, with ones on its diagonal. Its rows stand in the order of {@link #permutation}. */
  public TiledMatrix lower() {
    return new TiledMatrix(
        factors.derive(
            "lower factor",
            (graph, kernels, lu, none, layout) -> {
              Tiles l = Copying.slice(graph, lu.packed(), 0, 0, layout);
              return Arithmetic.shiftDiagonal(graph, 1, Arithmetic.upper(graph, l.t(), 1).t());
            },
            AxisLabels.free(a.rows()),
            inner()));
  }

  public TiledMatrix upper() {
    return new TiledMatrix(
        factors.derive(
            "upper factor",
            (graph, kernels, lu, none, layout) ->
                Arithmetic.upper(graph, Copying.slice(graph, lu.packed(), 0, 0, layout), 0),
            inner(),
            a.colAxis()));
  }

  /** An action: for each row of L U, the position of the row of A that it equals. */
  public long[] permutation() {
    return Arrays.stream(orderAndPivots()[0]).mapToLong(row -> (long) row).toArray();
  }

  /**
   * The X of A X = B. The first solve estimates the condition number, and warns if it is hopeless.
   */
  public TiledMatrix solve(TiledMatrix b) {
    return new TiledMatrix(solve(b.matrix()));
  }

  /** The inverse of A. It costs three factorizations; to solve, {@link #solve} is better. */
  public TiledMatrix inverse() {
    Matrix identity = Sources.like(a).identity(a.rows());
    return new TiledMatrix(solve(identity).withAxes(Algebra.unknownsOf(a), a.rowAxis()));
  }

  /** An action: the natural logarithm of the determinant's absolute value. */
  public double logAbsDet() {
    return slogdet()[1];
  }

  /** An action: the determinant's sign. */
  public double sign() {
    return slogdet()[0];
  }

  /** An action: as {@link Cholesky#conditionEstimate}. */
  public double conditionEstimate() {
    a.requireSquare("A condition estimate");
    Double known = condition;
    if (known == null) {
      Matrix ofInverse =
          factors.derive(
              "estimate a norm",
              ElementType.DOUBLE,
              (graph, kernels, lu, none, layout) ->
                  Copying.copy(graph, lu.normOfInverse(graph, kernels), layout),
              AxisLabels.free(1),
              AxisLabels.free(1));
      known = norm1 * Outputs.toArray(ofInverse)[0][0];
      condition = known;
    }
    return known;
  }

  /**
   * An action: LAPACK's test ratio, norm1(L U - P A) / (n norm1(A) eps). Under 30 is right.
   *
   * @throws BadInputException for a loaded factor, which has no A
   */
  public double residual() {
    return Soundness.ratioOfProduct(
        Choosing.take(original(), permutation()),
        Algebra.multiply(lower().matrix(), upper().matrix()));
  }

  /** An action: as {@link Cholesky#residual(TiledMatrix, TiledMatrix)}. */
  public double residual(TiledMatrix x, TiledMatrix b) {
    return Cholesky.residual(original(), x.matrix().anonymous(), b.matrix().anonymous());
  }

  /**
   * An action: writes L and U in one matrix, as {@link TiledMatrix#save} does, and the permutation.
   */
  public void save(String path) {
    Matrix packed =
        factors.derive(
            "copy",
            (graph, kernels, lu, none, layout) -> Copying.copy(graph, lu.packed(), layout),
            a.rowAxis(),
            a.colAxis());
    Outputs.save(
        packed,
        path,
        null,
        new Manifest.Pivoting(Arrays.stream(permutation()).boxed().toList(), norm1));
  }

  @Override
  public void close() {
    factors.value().close();
  }

  @Override
  public String toString() {
    return "Lu[" + a.shape() + ", " + Setting.spell(a.precision()) + "]";
  }

  Matrix solve(Matrix b) {
    a.requireSquare("A solve");
    AxisLabels rows = Algebra.rowsOfSolution(a, b);
    Soundness.warnIfAllDigitsAreLost(conditionEstimate(), a);
    return factors.derive(
        "solve",
        (graph, kernels, lu, on, layout) -> lu.solve(graph, kernels, on.get(0), layout),
        Algebra.unknownsOf(a.withAxes(rows, a.colAxis())),
        b.colAxis(),
        b);
  }

  /** The sign, and the logarithm. */
  double[] slogdet() {
    a.requireSquare("A determinant");
    double[][] found = orderAndPivots();
    double sign =
        Arrays.stream(found[1]).reduce(1, (product, pivot) -> product * Math.signum(pivot));
    double[] order = found[0];
    // A cycle of the permutation takes one swap fewer than its length.
    BitSet seen = new BitSet();
    for (int first = 0; first < order.length; first = seen.nextClearBit(first)) {
      seen.set(first);
      for (int row = (int) order[first]; !seen.get(row); row = (int) order[row]) {
        seen.set(row);
        sign = -sign;
      }
    }
    return new double[] {
      sign, Arrays.stream(found[1]).map(pivot -> Math.log(Math.abs(pivot))).sum()
    };
  }

  private double[][] orderAndPivots() {
    Matrix both =
        factors.derive(
            "pivots",
            ElementType.DOUBLE,
            (graph, kernels, lu, none, layout) ->
                Copying.beside(
                    graph,
                    List.of(
                        lu.order(), Arithmetic.diagonal(graph, lu.packed(), lu.order().layout())),
                    layout),
            AxisLabels.free(a.rows()),
            AxisLabels.free(2));
    return Outputs.toArray(both.t());
  }

  private Matrix original() {
    if (loaded) {
      throw new BadInputException("A loaded factor has no matrix to take a residual against.");
    }
    return a.anonymous();
  }

  private AxisLabels inner() {
    return AxisLabels.free(Math.min(a.rows(), a.cols()));
  }
}
