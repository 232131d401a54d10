package dev.tessera.kit;

import static dev.tessera.bench.Programs.KERNELS;
import static dev.tessera.dense.algorithm.Layout.Structure.GENERAL;
import static dev.tessera.dense.algorithm.Layout.Structure.LOWER;
import static dev.tessera.dense.algorithm.Layout.Structure.SYMMETRIC;

import dev.tessera.bench.Programs;
import dev.tessera.dense.algorithm.Arithmetic;
import dev.tessera.dense.algorithm.CompressedProcess;
import dev.tessera.dense.algorithm.Copying;
import dev.tessera.dense.algorithm.Elimination;
import dev.tessera.dense.algorithm.Factorization;
import dev.tessera.dense.algorithm.FilteredProduct;
import dev.tessera.dense.algorithm.KernelMatrix;
import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.algorithm.Measures;
import dev.tessera.dense.algorithm.Multiplication;
import dev.tessera.dense.algorithm.Operation;
import dev.tessera.dense.algorithm.Picking;
import dev.tessera.dense.algorithm.QrFactors;
import dev.tessera.dense.algorithm.SeededMatrices;
import dev.tessera.dense.algorithm.Spectra;
import dev.tessera.dense.algorithm.Strassen;
import dev.tessera.dense.algorithm.Substitution;
import dev.tessera.dense.algorithm.Tiles;
import dev.tessera.dense.kernel.Accuracy;
import dev.tessera.dense.kernel.Covariance;
import dev.tessera.dense.kernel.Covariances;
import dev.tessera.dense.kernel.Entries;
import dev.tessera.dense.kernel.Fold;
import dev.tessera.dense.kernel.FormulaTerm;
import dev.tessera.dense.kernel.KernelTerm;
import dev.tessera.dense.kernel.Rule;
import dev.tessera.dense.kernel.Selection;
import dev.tessera.dense.space.Boxes;
import dev.tessera.formula.kernel.Aggregate;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Program;
import dev.tessera.graph.TaskGraph;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** A check for each matrix kernel. A new kernel needs one more line. */
record MatrixCases(ElementType type, int order, int tile) {
  private static final int THIN = 5;

  /** Past this, the cores take too long over the reference. */
  private static final int LARGEST_SVD = 1000;

  private static final int LARGEST_COMPRESSED = 1000;

  private interface Case extends Serializable {
    Tiles submit(TaskGraph graph);
  }

  List<Check> all() {
    List<Check> all = new ArrayList<>(ofBlas());
    all.addAll(ofEntries());
    all.addAll(ofFactors());
    return all;
  }

  String shape() {
    return "order " + order + ", tile " + tile;
  }

  /** Factors a matrix with a negative entry at a place on its diagonal. */
  Program factorSpoiledAt(int place) {
    Entries good = SeededMatrices.positiveDefinite(order, 1);
    return graph ->
        factor(graph, (row, col) -> row == place && col == place ? -1 : good.at(row, col));
  }

  private List<Check> ofBlas() {
    Entries definite = SeededMatrices.positiveDefinite(order, 1);
    return List.of(
        check("gemm NN", g -> product(g, square(g, 1), square(g, 2), GENERAL)),
        check("gemm NT", g -> product(g, square(g, 1), square(g, 2).t(), GENERAL)),
        check("gemm TN", g -> product(g, square(g, 1).t(), square(g, 2), GENERAL)),
        check("gemm TT", g -> product(g, square(g, 1).t(), square(g, 2).t(), GENERAL)),
        check("syrk N", g -> product(g, square(g, 1), square(g, 1).t(), SYMMETRIC)),
        check("syrk T", g -> product(g, square(g, 1).t(), square(g, 1), SYMMETRIC)),
        check("transpose", g -> Copying.copy(g, square(g, 1).t(), layout(order, GENERAL))),
        check("cholesky", g -> factor(g, definite)),
        check("cholesky in blocks", g -> factorInBlocks(g, definite)),
        solving("trsm forward", false, order),
        solving("trsm backward, split sums", true, THIN));
  }

  private List<Check> ofFactors() {
    Layout whole = layout(order, GENERAL);
    List<Check> all =
        new ArrayList<>(
            List.of(
                check("lu", g -> Elimination.factor(g, KERNELS, dominant(g, tile / 2)).packed()),
                check("qr", g -> QrFactors.of(g, KERNELS, dominant(g, 0)).r()),
                check(
                    "pick rows",
                    g ->
                        Picking.rows(
                            g, square(g, 1), row -> 7 * row % order, Tiles.create(g, whole))),
                check(
                    "strassen",
                    g -> Strassen.multiply(g, KERNELS, square(g, 1), square(g, 2), whole))));
    all.add(check("compressed cholesky", this::compressedSolve));
    if (order <= LARGEST_SVD) all.add(check("svd", this::polarFactor));
    return all;
  }

  /**
   * In FP64, points on a line give tiles of rank two, so that no rank turns on a rounding. In FP32,
   * points of five axes give FP32 tiles.
   */
  private Tiles compressedSolve(TaskGraph graph) {
    boolean inFp32 = type == ElementType.FLOAT;
    int side = Math.min(tile, LARGEST_COMPRESSED) / 2;
    int count = Math.min(order, 6 * side);
    IntFunction<Layout> layout =
        cols -> Programs.layout(count, cols, side, ElementType.DOUBLE, GENERAL, 1);
    Entries places = inFp32 ? SeededMatrices.uniform(1) : (row, col) -> row / (double) count;
    Tiles points = SeededMatrices.generate(graph, places, layout.apply(inFp32 ? THIN : 1));
    Tiles ones = SeededMatrices.generate(graph, (row, col) -> 1, layout.apply(1));
    Covariances kernel = Covariances.of(KernelTerm.matern(1.5, 1, 0.1), (int) points.cols(), false);
    Accuracy accuracy = inFp32 ? new Accuracy(1e-6, Double.MAX_VALUE) : Accuracy.inFp64(1e-11);
    return new CompressedProcess(kernel, new Boxes(new int[0]), accuracy)
        .factor(
            graph,
            KERNELS,
            points,
            ones,
            Programs.layout(count, count, side, ElementType.DOUBLE, LOWER, 1))
        .solve(KERNELS, false, ones, layout.apply(1));
  }

  /** Each row has one large entry, so that no pivot or sign turns on a rounding. */
  private Tiles dominant(TaskGraph graph, int shift) {
    Entries noise = SeededMatrices.uniform(1);
    return SeededMatrices.generate(
        graph,
        (row, col) -> (row + shift) % order == col ? order : noise.at(row, col),
        layout(order, GENERAL));
  }

  /** U V', which is the same for every choice of vectors. */
  private Tiles polarFactor(TaskGraph graph) {
    Layout whole = layout(order, GENERAL);
    List<Tiles> svd =
        Spectra.singular(graph, KERNELS, dominant(graph, 0), layout(1, GENERAL), whole, whole);
    return product(graph, svd.get(1), svd.get(2).t(), GENERAL);
  }

  private List<Check> ofEntries() {
    Layout whole = layout(order, GENERAL);
    Layout row = Programs.layout(1, order, tile, type, GENERAL, 1);
    List<Check> all = new ArrayList<>();
    Rule subtract = Rule.linear(1, -1);
    all.add(
        check("subtract", g -> Arithmetic.combine(g, subtract, square(g, 1), square(g, 2), whole)));
    all.add(
        check("normal draws", g -> SeededMatrices.generate(g, SeededMatrices.normal(1), whole)));
    all.add(
        check(
            "slice", g -> Copying.slice(g, square(g, 1).t(), 0, tile - 2, layout(THIN, GENERAL))));
    all.add(check("top k", this::largestProducts));
    for (Rule rule : List.of(Rule.MULTIPLY, Rule.DIVIDE, Rule.MAX)) {
      String name = rule.form() + " by a column";
      all.add(check(name, g -> Arithmetic.combine(g, rule, square(g, 1), thin(g, 1), whole)));
    }
    for (Rule rule : List.of(Rule.affine(3, 1), Rule.quotient(3))) {
      all.add(check(rule.form().toString(), g -> Arithmetic.map(g, rule, square(g, 1), whole)));
    }
    all.add(
        check(
            "formula", g -> Arithmetic.map(g, Formulas.OF_AN_ENTRY, List.of(square(g, 1)), whole)));
    Covariance ofFormula =
        new Covariance(List.of(), List.of(FormulaTerm.of(Formulas.OF_A_DISTANCE)), THIN, false);
    all.add(
        check(
            "kernel of a formula",
            g -> KernelMatrix.between(g, ofFormula, thin(g, THIN), thin(g, THIN), whole)));
    for (Aggregate aggregate : Aggregate.values()) {
      all.add(new Check(aggregate + " of a table's column", g -> reduce(g, aggregate)));
    }
    for (Fold fold : Fold.values()) {
      all.add(check(fold + " of all", g -> Measures.ofAll(g, fold, square(g, 1))));
      all.add(
          check(fold + " of columns", g -> Measures.ofColumns(g, fold, 1, square(g, 1).t(), row)));
    }
    for (KernelTerm.Shape shape : KernelTerm.Shape.values()) {
      Covariance kernel =
          new Covariance(
              List.of(new KernelTerm(shape, 0.8, 2, List.of(0.5))), List.of(), THIN, false);
      String name = shape + " kernel";
      all.add(
          check(name, g -> KernelMatrix.between(g, kernel, thin(g, THIN), thin(g, THIN), whole)));
    }
    return all;
  }

  /** A card's subtotals are not a core's, so only their total is kept. */
  private void reduce(TaskGraph graph, Aggregate aggregate) {
    Handle parts = graph.create(ElementType.DOUBLE, Aggregate.PARTS, 0);
    Handle total = graph.create(ElementType.DOUBLE, 1, 0);
    graph.submit(aggregate.subtotals(square(graph, 1).tile(0, 0).handle(), null, parts));
    graph.submit(
        Codelet.named("total")
            .cpu(call -> call.doubles(1).put(aggregate.totalOf(call.doubles(0))))
            .on(parts.read(), total.write()));
    graph.keep(0, total);
  }

  private static Check check(String name, Case operation) {
    return new Check(name, graph -> operation.submit(graph).keep());
  }

  /** Of one column, so that every product is exact to a rounding and the order cannot differ. */
  private Tiles largestProducts(TaskGraph graph) {
    Operation largest =
        new FilteredProduct(new Selection.Largest(THIN, Selection.Pairs.OFF_DIAGONAL, false), 2);
    int tileRows = layout(order, GENERAL).tileRows();
    Layout lists = Programs.layout(tileRows, 1, 1, ElementType.DOUBLE, GENERAL, 1);
    return largest.submit(graph, KERNELS, List.of(thin(graph, 1), thin(graph, 1).t()), lists);
  }

  private Tiles product(TaskGraph graph, Tiles a, Tiles b, Structure structure) {
    return Multiplication.multiply(graph, KERNELS, a, b, layout(order, structure));
  }

  private Tiles factor(TaskGraph graph, Entries entries) {
    Tiles l = SeededMatrices.generate(graph, entries, layout(order, LOWER));
    Factorization.cholesky(graph, KERNELS, l);
    return l;
  }

  private Tiles factorInBlocks(TaskGraph graph, Entries entries) {
    Tiles a = SeededMatrices.generate(graph, entries, layout(order, SYMMETRIC));
    return Operation.choleskyInBlocks().submit(graph, KERNELS, List.of(a), layout(order, LOWER));
  }

  /** Both sides take one factor, whose own error the solve would magnify. */
  private Check solving(String name, boolean transposed, int cols) {
    return new Check(
        name,
        graph -> factor(graph, SeededMatrices.positiveDefinite(order, 1)).keep(),
        graph -> {
          Tiles l = Tiles.input(graph, 0, layout(order, LOWER));
          Tiles x = thin(graph, cols);
          Substitution.solve(graph, KERNELS, transposed ? l.t() : l, x);
          x.keep();
        });
  }

  private Tiles square(TaskGraph graph, long seed) {
    return SeededMatrices.generate(graph, SeededMatrices.uniform(seed), layout(order, GENERAL));
  }

  private Tiles thin(TaskGraph graph, int cols) {
    return SeededMatrices.generate(graph, SeededMatrices.uniform(3), layout(cols, GENERAL));
  }

  private Layout layout(int cols, Structure structure) {
    return Programs.layout(order, cols, tile, type, structure, 1);
  }
}
