package dev.tessera.dense.kernel;

import dev.tessera.blas.Block;
import dev.tessera.cuda.Cublas;
import dev.tessera.dense.error.NotFiniteException;
import dev.tessera.graph.Access;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.GpuCall;
import dev.tessera.graph.Task;
import dev.tessera.graph.TaskGraph;
import java.util.List;
import java.util.Locale;

/** Tile tasks that touch each entry once. */
public final class Elementwise {
  private Elementwise() {}

  public static Task generate(Entries entries, Tile target) {
    Codelet codelet =
        Codelet.named("generate")
            .fillsOutputs()
            .cpu(call -> fill(entries, target, target.cells(call, 0)));
    if (entries instanceof Seeded seeded) codelet = codelet.gpu(call -> seeded.fill(call, target));
    return codelet.on(target.overwrite());
  }

  /**
   * Applies a rule to a target and a source of its shape, which may have another precision, or be
   * another part of the same tile.
   */
  public static Task apply(Rule rule, Tile source, Tile target) {
    source.requireShape(target.rows(), target.cols());
    if (source.handle().equals(target.handle())) {
      return codelet(rule, source, 0, target).on(target.handle().readWrite());
    }
    Access written = rule.equals(Rule.SET) ? target.overwrite() : target.handle().readWrite();
    return codelet(rule, source, 1, target).on(written, source.handle().read());
  }

  /** Applies a rule that has no source. */
  public static Task apply(Rule rule, Tile target) {
    return apply(rule, target, target);
  }

  /** Stores a transposed view the right way round. On a GPU, cuBLAS's transposition is faster. */
  public static Task transpose(Tile source, Tile target) {
    return Codelet.named("transpose")
        .fillsOutputs()
        .cpu(
            call ->
                run(
                    Rule.SET,
                    source.cells(call, 1),
                    target.cells(call, 0),
                    target.rows(),
                    target.cols()))
        .gpu(
            call -> {
              Block a = source.block(call, 1);
              Block c = target.block(call, 0);
              Cublas.of(call)
                  .call("geam", c.type(), a.op(), c.op(), c.rows(), c.cols(), 1.0, a, 0.0, c, c);
            })
        .on(target.overwrite(), source.handle().read());
  }

  /** A view's entries, in a handle of their own on the same rank. */
  public static Tile copyOf(TaskGraph graph, Tile view) {
    Tile copy = Tile.create(graph, view.type(), view.rows(), view.cols(), view.owner());
    assign(graph, view, copy);
    return copy.at(view.firstRow(), view.firstCol());
  }

  /** Gives a view the entries of another, for nothing if both are whole and alike. */
  public static void assign(TaskGraph graph, Tile source, Tile target) {
    boolean alike = source.type() == target.type() && source.transposed() == target.transposed();
    if (alike && source.whole() && target.whole()) {
      source.requireShape(target.rows(), target.cols());
      graph.copy(source.handle(), target.handle());
    } else {
      graph.submit(apply(Rule.SET, source, target));
    }
  }

  /** Target = A + sign B, for three views of one precision that are not transposed. */
  public static Task sum(Tile a, double sign, Tile b, Tile target) {
    return Codelet.named("sum of two")
        .fillsOutputs()
        .cpu(
            call -> {
              HostEntries[] cells = {target.cells(call, 0), a.cells(call, 1), b.cells(call, 2)};
              for (int col = 0; col < target.cols(); col++) {
                cells[0].setLinear(col, target.rows(), 1, cells[1], sign, cells[2]);
              }
            })
        .gpu(
            call -> {
              Block c = target.block(call, 0);
              Block x = a.block(call, 1);
              Block y = b.block(call, 2);
              Cublas.of(call)
                  .call("geam", c.type(), x.op(), y.op(), c.rows(), c.cols(), 1.0, x, sign, y, c);
            })
        .on(target.overwrite(), a.handle().read(), b.handle().read());
  }

  /**
   * Clears what lies under a diagonal of the view's matrix. The main one is 0, and 1 is above it.
   */
  public static Task clearBelow(Tile a, long diagonal) {
    int own = (int) Math.max(-a.rows(), Math.min(diagonal + a.firstRow() - a.firstCol(), a.cols()));
    return Codelet.named("triangle")
        .cpu(
            call -> {
              HostEntries cells = a.cells(call, 0);
              for (int col = 0; col < a.cols(); col++) {
                for (int row = Math.max(0, col - own + 1); row < a.rows(); row++) {
                  cells.set(row, col, 0);
                }
              }
            })
        .gpu(
            call ->
                EntrySource.launch(
                    call,
                    "clear_below",
                    a.rows() * a.cols(),
                    a.arguments(call, 0),
                    List.of(a.rows(), a.cols(), own)))
        .on(a.handle().readWrite());
  }

  /** Completes a symmetric diagonal tile from its lower triangle. */
  public static Task mirror(Tile a) {
    return Codelet.named("mirror")
        .cpu(call -> mirror(a.cells(call, 0), a.rows()))
        .gpu(call -> TileSource.fillUpper(call, a.block(call, 0), true))
        .on(a.handle().readWrite());
  }

  public static void mirror(HostEntries cells, int order) {
    for (int j = 0; j < order; j++) {
      for (int i = 0; i < j; i++) cells.set(i, j, cells.get(j, i));
    }
  }

  /** Combines two parts of a reduction into a view of this shape. */
  static Codelet combiner(Rule rule, Tile shape) {
    return codelet(rule, shape, 1, shape);
  }

  /** The target is operand 0. */
  private static Codelet codelet(Rule rule, Tile source, int sourceOperand, Tile target) {
    return Codelet.named(rule.form().name().toLowerCase(Locale.ROOT))
        .fillsOutputs()
        .cpu(
            call -> {
              // Writes follow the order in memory.
              Tile to = target.transposed() ? target.t() : target;
              Tile from = target.transposed() ? source.t() : source;
              run(rule, from.cells(call, sourceOperand), to.cells(call, 0), to.rows(), to.cols());
            })
        .gpu(
            call ->
                launch(
                    call,
                    rule,
                    source.arguments(call, sourceOperand),
                    target.arguments(call, 0),
                    target.rows(),
                    target.cols()));
  }

  static void launch(
      GpuCall call, Rule rule, List<Object> source, List<Object> target, int rows, int cols) {
    EntrySource.launch(
        call,
        "apply_rule",
        rows * cols,
        target,
        source,
        List.of(rows, cols, EntrySource.codeOf(rule.form()), rule.alpha(), rule.beta()));
  }

  static void run(Rule rule, HostEntries source, HostEntries target, int rows, int cols) {
    double[] from = new double[rows];
    double[] to = new double[rows];
    boolean inOneWalk = rule.form() == Rule.Form.LINEAR && source.isPlain() && target.isPlain();
    for (int col = 0; col < cols; col++) {
      if (rule.form() == Rule.Form.SET && target.copies(col, rows, source)) continue;
      if (inOneWalk) {
        target.setLinear(col, rows, rule.alpha(), target, rule.beta(), source);
        continue;
      }
      source.read(0, col, from);
      if (rule.form() == Rule.Form.SET) {
        target.write(0, col, from);
        continue;
      }
      target.read(0, col, to);
      rule.apply(to, from);
      target.write(0, col, to);
    }
  }

  /** Sets every entry, and refuses one that is not finite. */
  private static void fill(Entries entries, Tile place, HostEntries cells) {
    ElementType type = place.type();
    for (int col = 0; col < place.cols(); col++) {
      for (int row = 0; row < place.rows(); row++) {
        double value = entries.at(place.firstRow() + row, place.firstCol() + col);
        if (!HostEntries.fits(value, type)) {
          throw new NotFiniteException(
              place.firstRow() + row + 1, place.firstCol() + col + 1, "of the matrix");
        }
        cells.set(row, col, value);
      }
    }
  }
}
