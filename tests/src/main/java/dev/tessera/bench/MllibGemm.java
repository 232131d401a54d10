package dev.tessera.bench;

import dev.ludovic.netlib.blas.BLAS;
import dev.ludovic.netlib.blas.NativeBLAS;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.mllib.linalg.Matrices;
import org.apache.spark.mllib.linalg.Matrix;
import org.apache.spark.mllib.linalg.distributed.BlockMatrix;
import scala.Tuple2;

/**
 * MLlib's product of two cached matrices, on the system's BLAS. Argument: N, a multiple of 1024.
 */
public final class MllibGemm {
  private static final int BLOCK = 1024;

  private MllibGemm() {}

  public static void main(String[] arguments) {
    if (!(BLAS.getInstance() instanceof NativeBLAS)) {
      throw new IllegalStateException("MLlib found no native BLAS; install the system's OpenBLAS");
    }
    int n = Integer.parseInt(arguments[0]);
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("MLlib"))) {
      BlockMatrix a = random(spark, n);
      BlockMatrix b = random(spark, n);
      Figures.print(
          Map.of("seconds", Figures.warmSeconds(1, 3, () -> a.multiply(b).blocks().count())));
    }
  }

  private static BlockMatrix random(JavaSparkContext spark, int n) {
    int side = n / BLOCK;
    JavaRDD<Tuple2<Tuple2<Object, Object>, Matrix>> blocks =
        spark
            .parallelize(IntStream.range(0, side * side).boxed().toList(), side)
            .map(
                id ->
                    new Tuple2<>(
                        new Tuple2<Object, Object>(id % side, id / side),
                        Matrices.rand(BLOCK, BLOCK, new Random(id))));
    blocks.cache().count();
    return new BlockMatrix(blocks.rdd(), BLOCK, BLOCK, n, n);
  }
}
