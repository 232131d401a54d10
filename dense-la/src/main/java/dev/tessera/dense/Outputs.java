package dev.tessera.dense;

import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.frame.AxisLabels;
import dev.tessera.dense.frame.Manifest;
import dev.tessera.dense.frame.Mllib;
import dev.tessera.dense.frame.SavedMatrix;
import dev.tessera.dense.frame.ShuffledRows;
import dev.tessera.dense.frame.SortedIds;
import dev.tessera.dense.io.FileFormat;
import dev.tessera.dense.io.LocalArrays;
import dev.tessera.dense.io.MatrixMarketKind;
import dev.tessera.dense.io.MatrixWriter;
import dev.tessera.dense.io.RowFiles;
import dev.tessera.dense.kernel.Asymmetry;
import dev.tessera.error.BadInputException;
import dev.tessera.spark.HadoopFiles;
import dev.tessera.spark.jobs.Jobs;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.mllib.linalg.distributed.BlockMatrix;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** The actions that take a matrix out. A file appears whole or not at all. */
final class Outputs {
  private Outputs() {}

  static double[][] toArray(Matrix a) {
    requireCollectable(a);
    return a.value().withData(result -> LocalArrays.collect(result, a.layout(), a.transposed()));
  }

  static double[] column(Matrix column) {
    return toArray(column.t())[0];
  }

  static void requireCollectable(Matrix a) {
    a.engine().requireCollectable((double) a.rows() * a.cols() * Double.BYTES);
  }

  static List<Object> rowIds(Matrix a) {
    a.engine().requireCollectable((double) a.rows() * Long.BYTES);
    if (a.rowAxis() instanceof SortedIds ids) return ids.collect();
    if (a.rowAxis() instanceof AxisLabels.Names named) return List.copyOf(named.names());
    return LongStream.range(0, a.rows()).<Object>mapToObj(Long::valueOf).toList();
  }

  static ShuffledRows rowsOf(Matrix a) {
    SparkSession spark = a.engine().spark();
    return a.value()
        .withData(
            tiles ->
                Jobs.described(
                    spark.sparkContext(),
                    "gather rows",
                    () ->
                        ShuffledRows.of(
                            spark, tiles, a.layout(), a.transposed(), a.rowAxis(), a.colAxis())));
  }

  static BlockMatrix toBlocks(Matrix a) {
    Matrix general = Reshaping.general(a);
    return general.value().withData(tiles -> Mllib.toBlocks(tiles, general.layout()));
  }

  /** A triangle is saved as the lower one that is stored, and all else as it is seen. */
  static void save(Matrix a, String path, @Nullable Double jitter) {
    save(a, path, jitter, null);
  }

  static void save(
      Matrix a, String path, @Nullable Double jitter, Manifest.@Nullable Pivoting pivoting) {
    SavedMatrix saved = new SavedMatrix(a.engine(), path);
    saved.requireReplaceable();
    boolean upper = a.transposed() && a.layout().structure() == Structure.LOWER;
    saved.write(rowsOf(upper ? a.t() : a), a.layout(), upper, jitter, pivoting);
  }

  static void write(Matrix a, String path) {
    if (FileFormat.of(path) == FileFormat.MATRIX_MARKET) {
      writeMatrixMarket(
          a,
          path,
          MatrixMarketKind.parse(a.isSymmetric() ? "array real symmetric" : "array real general"));
      return;
    }
    Configuration conf = a.engine().hadoopConf();
    Path target = HadoopFiles.writable(path, conf);
    ShuffledRows rows = rowsOf(a.withAxes(AxisLabels.free(a.rows()), a.colAxis()));
    HadoopFiles.write(
        target,
        conf,
        HadoopFiles.compressed(
            target, conf, out -> rows.write(RowFiles.of(path, a.layout().type()), out)));
  }

  static void writeMatrixMarket(Matrix a, String path, MatrixMarketKind kind) {
    if (FileFormat.of(path) != FileFormat.MATRIX_MARKET) {
      throw new BadInputException(
          "Only Matrix Market has kinds, and " + path + " names another format.");
    }
    boolean general = kind.symmetry() == MatrixMarketKind.Symmetry.GENERAL;
    boolean skew = kind.symmetry() == MatrixMarketKind.Symmetry.SKEW_SYMMETRIC;
    if (!general) a.requireSquare("A " + kind + " file");
    // A skew matrix's lower tiles are copied as a symmetric one's are; only they are written.
    Matrix stored =
        general
            ? Reshaping.general(a)
            : a.isSymmetric() && !skew ? a : Algebra.symmetricCopy(a, new Asymmetry(skew, 0));
    stored.value().withData(new MatrixWriter(a.engine(), path, kind, stored.layout())::write);
  }
}
