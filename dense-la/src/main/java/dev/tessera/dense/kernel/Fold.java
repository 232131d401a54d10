package dev.tessera.dense.kernel;

import dev.tessera.cuda.Workspace;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.GpuCall;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Task;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Boils a view, or each of its columns, down to one double. The CUDA source gets these by name. */
public enum Fold {
  SUM(Rule.ADD),
  ABS_SUM(Rule.ADD),
  SQUARES(Rule.ADD),
  LOG_SUM(Rule.ADD),
  MAX_ABS(Rule.MAX),
  /** The Euclidean norm, scaled so that squares neither overflow nor vanish. */
  NORM(Rule.HYPOT),
  /** It must be given every tile, those of zeros too. */
  MAX(Rule.MAX);

  private static final int ENTRIES_PER_BLOCK = 1 << 13;
  private static final int MOST_BLOCKS = 1024;

  @SuppressWarnings("ImmutableEnumChecker") // A record of values.
  private final Rule combiner;

  Fold(Rule combiner) {
    this.combiner = combiner;
  }

  /** Reduces into a handle that has a double for each column. */
  public Task columns(Tile a, Handle totals) {
    return Codelet.named("column " + label())
        .fillsOutputs()
        .cpu(call -> call.doubles(1).put(totalsOf(a, call)))
        .gpu(
            call ->
                EntrySource.launch(
                    call,
                    "fold_columns",
                    a.cols(),
                    a.arguments(call, 0),
                    List.of(a.rows(), a.cols(), EntrySource.codeOf(this), call.address(1))))
        .on(a.handle().read(), totals.reduce(Elementwise.combiner(combiner, Tile.column(totals))));
  }

  /** Reduces into a handle of one double. */
  public Task all(Tile a, Handle total) {
    return Codelet.named(label())
        .fillsOutputs()
        .cpu(call -> call.doubles(1).put(totalOf(a, call)))
        .gpu(call -> totalOnGpu(a, call))
        .on(a.handle().read(), total.reduce(Elementwise.combiner(combiner, Tile.column(total))));
  }

  /** The number of blocks follows from the size alone, so the bits are the same on every card. */
  private void totalOnGpu(Tile a, GpuCall call) {
    int blocks = Math.min(MOST_BLOCKS, a.rows() * a.cols() / ENTRIES_PER_BLOCK);
    if (blocks < 2) {
      foldAll(call, 1, a.arguments(call, 0), a.rows(), a.cols(), call.address(1));
      return;
    }
    long parts = Workspace.of(call, (long) blocks * Double.BYTES);
    foldAll(call, blocks, a.arguments(call, 0), a.rows(), a.cols(), parts);
    Fold ofParts = combiner.equals(Rule.ADD) ? SUM : this;
    ofParts.foldAll(call, 1, Tile.argumentsOfDoubles(parts), blocks, 1, call.address(1));
  }

  private void foldAll(
      GpuCall call, int blocks, List<Object> view, int rows, int cols, long results) {
    EntrySource.launch(
        call,
        "fold_all",
        blocks * EntrySource.THREADS_PER_BLOCK,
        view,
        List.of(rows, cols, EntrySource.codeOf(this), results));
  }

  private String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  private double totalOf(Tile a, CpuCall call) {
    if (combiner.equals(Rule.MAX)) return largest(totalsOf(a, call));
    if (this != NORM) return Arrays.stream(totalsOf(a, call)).sum();
    double[] scales = new double[a.cols()];
    double scale = scaleFor(MAX_ABS.totalOf(a, call));
    Arrays.fill(scales, scale);
    return Math.sqrt(Arrays.stream(SQUARES.walk(a, call, scales)).sum()) / scale;
  }

  private static double scaleFor(double largest) {
    return Double.isFinite(largest) ? Math.scalb(1.0, -Math.getExponent(largest)) : 1;
  }

  private double[] totalsOf(Tile a, CpuCall call) {
    double[] scales = new double[a.cols()];
    Arrays.fill(scales, 1);
    if (this != NORM) return walk(a, call, scales);
    double[] largest = MAX_ABS.walk(a, call, scales);
    Arrays.setAll(scales, col -> scaleFor(largest[col]));
    double[] totals = SQUARES.walk(a, call, scales);
    Arrays.setAll(totals, col -> Math.sqrt(totals[col]) / scales[col]);
    return totals;
  }

  /** Follows the order in memory, in loops that are simple enough for the JIT to vectorise. */
  private double[] walk(Tile a, CpuCall call, double[] scales) {
    double[] totals = new double[a.cols()];
    if (this == MAX) Arrays.fill(totals, Double.NEGATIVE_INFINITY);
    boolean byRows = a.cols() > 1 && a.colStep() == 1;
    Tile stored = byRows ? a.t() : a;
    HostEntries cells = stored.cells(call, 0);
    double[] line = new double[stored.rows()];
    for (int at = 0; at < stored.cols(); at++) {
      cells.read(0, at, line);
      if (this == SQUARES && byRows) Rule.MULTIPLY.apply(line, scales);
      if (this == SQUARES && !byRows) Rule.affine(scales[at], 0).apply(line, line);
      transform(line);
      if (byRows) {
        combiner.apply(totals, line);
      } else {
        totals[at] = combiner.equals(Rule.MAX) ? largest(line) : sum(line);
      }
    }
    return totals;
  }

  private void transform(double[] line) {
    if (this == SQUARES) Rule.MULTIPLY.apply(line, line);
    if (this == LOG_SUM) Arrays.setAll(line, k -> Math.log(line[k]));
    if (this != ABS_SUM && this != MAX_ABS) return;
    for (int k = 0; k < line.length; k++) line[k] = Math.abs(line[k]);
  }

  private static double largest(double[] line) {
    double largest = Double.NEGATIVE_INFINITY;
    for (double entry : line) largest = Math.max(largest, entry);
    return largest;
  }

  /** In four chains, since one would wait for each addition. */
  static double sum(double[] line) {
    double a = 0;
    double b = 0;
    double c = 0;
    double d = 0;
    int k = 0;
    for (; k + 4 <= line.length; k += 4) {
      a += line[k];
      b += line[k + 1];
      c += line[k + 2];
      d += line[k + 3];
    }
    for (; k < line.length; k++) a += line[k];
    return (a + b) + (c + d);
  }
}
