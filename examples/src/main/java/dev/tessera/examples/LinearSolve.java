package dev.tessera.examples;

import dev.tessera.Tessera;
import dev.tessera.dense.Cholesky;
import dev.tessera.dense.TiledMatrix;
import org.apache.spark.sql.SparkSession;

/** Factors a positive definite matrix and solves with it. */
public final class LinearSolve {
  private LinearSolve() {}

  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().appName("linear solve").getOrCreate();
    Tessera tessera = Tessera.of(spark);
    TiledMatrix a = TiledMatrix.positiveDefinite(tessera, 2000, 1);
    TiledMatrix b = TiledMatrix.uniform(tessera, 2000, 3, 2);
    try (Cholesky factor = a.cholesky()) {
      TiledMatrix x = factor.solve(b);
      System.out.println("ln det " + factor.logDet() + ", residual " + factor.residual(x, b));
    }
    spark.stop();
  }
}
