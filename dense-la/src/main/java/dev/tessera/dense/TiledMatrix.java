package dev.tessera.dense;

import dev.tessera.Tessera;
import dev.tessera.dense.algorithm.Generators;
import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.algorithm.Operation;
import dev.tessera.dense.io.Kind;
import dev.tessera.dense.io.LocalArrays;
import dev.tessera.dense.io.MatrixFile;
import dev.tessera.dense.io.MatrixWriter;
import dev.tessera.dense.kernel.Asymmetry;
import dev.tessera.dense.kernel.Entries;
import dev.tessera.error.BadInputException;
import dev.tessera.graph.ElementType;
import dev.tessera.spark.CachedResult;
import dev.tessera.spark.Engine;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;

/**
 * A dense matrix, in tiles spread over the executors.
 *
 * <p>Matrices are immutable and lazy, like DataFrames: operations up to the next action fuse into
 * one task graph. A matrix takes its precision, tile size and device from the settings of the
 * {@link Tessera} that made it, and a result from its first operand's. Operands may differ in tile
 * size and precision. Shapes that do not match throw {@link BadInputException} at once.
 */
public final class TiledMatrix implements AutoCloseable {
  /** The rounding that a symmetric matrix may show, in units of its precision. */
  private static final double SYMMETRY_TOLERANCE = 1000;

  /** A pure function of position, counted from 0. */
  @FunctionalInterface
  public interface EntryFunction extends Serializable {
    double at(long row, long col);
  }

  private final Node node;
  private final boolean transposed;

  TiledMatrix(Node node, boolean transposed) {
    this.node = node;
    this.transposed = transposed && node.layout().structure() != Structure.SYMMETRIC;
  }

  /**
   * A cached copy of a local array of rows.
   *
   * @throws NotFiniteException if an entry is NaN or infinite
   */
  public static TiledMatrix of(Tessera tessera, double[][] rows) {
    Engine engine = Engine.of(tessera);
    Layout layout =
        Layouts.fresh(
            engine, rows.length, rows.length == 0 ? 0 : rows[0].length, Structure.GENERAL);
    return loaded(engine, layout, LocalArrays.loader(engine, rows, layout));
  }

  /**
   * Reads and caches a Matrix Market file, which may be compressed. The executors read it.
   *
   * @param path on any Hadoop file system
   * @throws BadInputException with the line and the cause, if the file is malformed or too large
   * @throws NotFiniteException if an entry is NaN or infinite
   */
  public static TiledMatrix read(Tessera tessera, String path) {
    Engine engine = Engine.of(tessera);
    MatrixFile file = MatrixFile.open(path, engine.hadoopConf());
    Layout layout =
        Layouts.fresh(engine, file.header().rows(), file.header().cols(), file.structure());
    return loaded(
        engine,
        layout,
        () -> engine.load("read", layout.grid().ranks(), null, file.loader(layout)));
  }

  /** The matrix of a function, which the executors evaluate. Its values must be finite. */
  public static TiledMatrix generate(Tessera tessera, long rows, long cols, EntryFunction entries) {
    return generated(tessera, rows, cols, Structure.GENERAL, entries::at);
  }

  /** Entries uniform in [0, 1), each a function of the seed and its position alone. */
  public static TiledMatrix uniform(Tessera tessera, long rows, long cols, long seed) {
    return generated(tessera, rows, cols, Structure.GENERAL, Generators.uniform(seed));
  }

  /** A seeded symmetric positive definite matrix whose condition number nears 10^4 as n grows. */
  public static TiledMatrix positiveDefinite(Tessera tessera, long n, long seed) {
    return generated(tessera, n, n, Structure.SYMMETRIC, Generators.positiveDefinite(n, seed));
  }

  public long rows() {
    return transposed ? layout().cols() : layout().rows();
  }

  public long cols() {
    return transposed ? layout().rows() : layout().cols();
  }

  /** The side of a tile. For one tile size and device, results are the same to the bit. */
  public int tileSize() {
    return layout().tile();
  }

  /** How many ranks the tiles are dealt to. */
  public int ranks() {
    return layout().grid().ranks();
  }

  /** The grid of ranks over which the tiles are dealt, such as {@code 2x3}. */
  public String grid() {
    return layout().grid().toString();
  }

  /** A view that shares this matrix's tiles and its cache. */
  public TiledMatrix transpose() {
    return new TiledMatrix(node, !transposed);
  }

  /** The product. That of a matrix and its own transpose takes half the work and memory. */
  public TiledMatrix multiply(TiledMatrix right) {
    if (cols() != right.rows()) {
      throw new BadInputException(
          "Cannot multiply %s by %s: %d columns meet %d rows."
              .formatted(shape(), right.shape(), cols(), right.rows()));
    }
    boolean symmetric = node == right.node && transposed == right.transpose().transposed;
    return new Derivation("multiply", this, right)
        .matrix(
            Operation.product(),
            rows(),
            right.cols(),
            symmetric ? Structure.SYMMETRIC : Structure.GENERAL);
  }

  /** This matrix minus another of the same shape. */
  public TiledMatrix subtract(TiledMatrix other) {
    if (rows() != other.rows() || cols() != other.cols()) {
      throw new BadInputException("Cannot subtract %s from %s.".formatted(other.shape(), shape()));
    }
    boolean symmetric = isSymmetric() && other.isSymmetric();
    return new Derivation("subtract", this, other)
        .matrix(
            Operation.difference(),
            rows(),
            cols(),
            symmetric ? Structure.SYMMETRIC : Structure.GENERAL);
  }

  /**
   * The X of T X = B, where this matrix T is {@link Cholesky#lower} or its transpose.
   *
   * @throws BadInputException if this matrix is neither
   */
  public TiledMatrix solveTriangular(TiledMatrix b) {
    if (layout().structure() != Structure.LOWER) {
      throw new BadInputException(
          "solveTriangular needs a Cholesky factor or its transpose. Call cholesky() first.");
    }
    requireRightHandSide(b);
    return new Derivation("solve", this, b)
        .matrix(Operation.substitution(), b.rows(), b.cols(), Structure.GENERAL);
  }

  /**
   * Factors this matrix now, and caches the factor.
   *
   * @throws NotSymmetricException if entries differ from their mirror images by more than rounding
   * @throws NotPositiveDefiniteException with the pivot that failed
   * @throws NotFiniteException if the matrix or its factor holds NaN or infinity
   */
  public Cholesky cholesky() {
    return new Cholesky(this, lazyFactor().cache());
  }

  /** As {@link #explain}, for {@link #cholesky}. */
  public String explainCholesky() {
    return lazyFactor().explain();
  }

  /** An action. */
  public double frobeniusNorm() {
    return new Derivation("norm", asStored()).scalar(Operation.frobeniusNorm());
  }

  /** An action: the largest sum of absolute values in a column. */
  public double norm1() {
    return new Derivation("norm", this).scalar(Operation.norm1());
  }

  /**
   * An action: the rows, on the driver.
   *
   * @throws BadInputException at once, if they exceed {@code spark.driver.maxResultSize}
   */
  public double[][] toArray() {
    node.engine().requireCollectable((double) rows() * cols() * Double.BYTES);
    return node.withResult(result -> LocalArrays.collect(result, layout(), transposed));
  }

  /** An action: writes a Matrix Market array, symmetric if this matrix is stored so. */
  public void write(String path) {
    write(path, isSymmetric() ? "array real symmetric" : "array real general");
  }

  /**
   * An action: writes a Matrix Market file. An earlier file stays as it was unless this succeeds.
   *
   * @param kind the last three words of the header, such as {@code coordinate integer symmetric}
   * @throws BadInputException if the matrix is not exactly of that kind; {@code pattern} keeps only
   *     where the entries that are not zero lie
   */
  public void write(String path, String kind) {
    Kind parsed = Kind.parse(kind);
    boolean general = parsed.symmetry() == Kind.Symmetry.GENERAL;
    boolean skew = parsed.symmetry() == Kind.Symmetry.SKEW_SYMMETRIC;
    if (!general) requireSquare("A " + parsed + " file");
    // A skew matrix's lower tiles are copied as a symmetric one's are; only they are written.
    TiledMatrix stored =
        general
            ? new Derivation("write", this)
                .matrix(Operation.copy(), rows(), cols(), Structure.GENERAL)
            : isSymmetric() && !skew ? this : symmetricCopy(new Asymmetry(skew, 0));
    MatrixWriter writer = new MatrixWriter(node.engine(), path, parsed, stored.layout());
    stored.node.withResult(writer::write);
  }

  /** Computes this matrix now, and keeps it on the executors until it is closed. */
  public TiledMatrix cache() {
    node.cache();
    return this;
  }

  /** Says what computing this matrix would run where, and why not on a GPU. */
  public String explain() {
    return node.explain();
  }

  /** Frees the cached tiles. The matrix stays usable, and is computed or read again if needed. */
  @Override
  public void close() {
    node.uncache();
  }

  @Override
  public String toString() {
    String precision = layout().type() == ElementType.DOUBLE ? "fp64" : "fp32";
    return "TiledMatrix[%s, %s, tile %d, grid %s]"
        .formatted(shape(), precision, tileSize(), grid());
  }

  Node node() {
    return node;
  }

  Layout layout() {
    return node.layout();
  }

  boolean isTransposed() {
    return transposed;
  }

  TiledMatrix asStored() {
    return new TiledMatrix(node, false);
  }

  /** LAPACK's: half the gap between 1 and the next number. */
  double epsilon() {
    return layout().type() == ElementType.DOUBLE ? 0x1p-53 : 0x1p-24;
  }

  void requireRightHandSide(TiledMatrix b) {
    if (b.rows() != rows()) {
      throw new BadInputException(
          "Cannot solve %s for a right-hand side of %s: it needs %d rows."
              .formatted(shape(), b.shape(), rows()));
    }
  }

  private TiledMatrix lazyFactor() {
    requireSquare("Cholesky");
    TiledMatrix symmetric =
        isSymmetric() ? this : symmetricCopy(new Asymmetry(false, SYMMETRY_TOLERANCE * epsilon()));
    return new Derivation("cholesky", symmetric)
        .matrix(Operation.cholesky(), rows(), cols(), Structure.LOWER);
  }

  private void requireSquare(String what) {
    if (rows() != cols()) {
      throw new BadInputException(
          "%s needs a square matrix, and this one is %s.".formatted(what, shape()));
    }
  }

  private boolean isSymmetric() {
    return layout().structure() == Structure.SYMMETRIC;
  }

  private TiledMatrix symmetricCopy(Asymmetry test) {
    return new Derivation("check symmetry", this)
        .matrix(Operation.copyIf(test), rows(), cols(), Structure.SYMMETRIC);
  }

  private String shape() {
    return rows() + " x " + cols();
  }

  private static TiledMatrix generated(
      Tessera tessera, long rows, long cols, Structure structure, Entries entries) {
    Engine engine = Engine.of(tessera);
    Node.Recipe recipe = new Node.Computed(Operation.generate(entries), List.of());
    return new TiledMatrix(
        new Node(engine, "generate", Layouts.fresh(engine, rows, cols, structure), recipe), false);
  }

  private static TiledMatrix loaded(Engine engine, Layout layout, Supplier<CachedResult> loader) {
    return new TiledMatrix(new Node(engine, "load", layout, new Node.Loaded(loader)), false)
        .cache();
  }
}
