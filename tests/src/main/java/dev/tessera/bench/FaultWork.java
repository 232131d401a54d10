package dev.tessera.bench;

import dev.tessera.Tessera;
import dev.tessera.collectives.Collective;
import dev.tessera.collectives.DistributedArray;
import dev.tessera.collectives.Operator;
import dev.tessera.dense.Cholesky;
import dev.tessera.dense.Eigenpairs;
import dev.tessera.dense.GaussianProcess;
import dev.tessera.dense.Kernel;
import dev.tessera.dense.Linalg;
import dev.tessera.dense.ProcessOptions;
import dev.tessera.dense.Svd;
import dev.tessera.dense.TiledMatrix;
import dev.tessera.formula.Formula;
import dev.tessera.nbody.Bodies;
import dev.tessera.nbody.Brownian;
import dev.tessera.nbody.Gravity;
import dev.tessera.nbody.Integrator;
import dev.tessera.nbody.Schedule;
import dev.tessera.nbody.Solver;
import dev.tessera.nbody.Trajectory;
import dev.tessera.table.Table;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** What the fault campaign disturbs. Each takes a second or two. */
public enum FaultWork {
  FACTOR,
  /** The fault comes while a factor is cached and no job runs. */
  AT_REST,
  LOADING,
  PREDICTION,
  EIGENPAIRS,
  GRAVITY,
  BROWNIAN,
  COLLECTIVES,
  FORMULAS,
  /** A tall SVD, which starts with QR, and a solve by LU. */
  GENERAL_FACTORS,
  /** A Gaussian process with a mean, on compressed tiles. */
  COMPRESSED,

  /** Bodies that stay on the executors, under a tree. */
  TREE,
  ENSEMBLE;

  private static final int ORDER = 3000;

  double[][] answer(Tessera on, Runnable atRest) {
    return switch (this) {
      case FACTOR, AT_REST -> factor(on.with("tile", "600"), atRest);
      case LOADING -> load(on.with("tile", "500"));
      case PREDICTION -> predict(on.with("tile", "400"), ProcessOptions.defaults());
      case COMPRESSED ->
          predict(on.with("tile", "400"), ProcessOptions.defaults().mean("linear").tolerance(1e-7));
      case EIGENPAIRS -> eigenpairs(on.with("tile", "500"));
      case GRAVITY ->
          positions(
              Gravity.of(Bodies.plummer(2048, 1)).softening(0.02).run(on, Schedule.of(0.01, 6)));
      case TREE ->
          sums(
              Gravity.of(Bodies.plummer(270_000, 1))
                  .softening(0.5)
                  .solver(Solver.TREE)
                  .tolerance(1e-2)
                  .run(on, Schedule.of(0.01, 2)));
      case ENSEMBLE -> sums(ensemble(on));
      case BROWNIAN ->
          positions(
              Brownian.of(Bodies.beads(200, 1, 0.1, 1))
                  .run(on.with("tile", "300"), Schedule.of(0.01, 4)));
      case COLLECTIVES -> collectives(on);
      case FORMULAS -> formulas(on);
      case GENERAL_FACTORS -> generalFactors(on.with("tile", "200"));
    };
  }

  private static double[][] factor(Tessera on, Runnable atRest) {
    try (TiledMatrix a = TiledMatrix.positiveDefinite(on, ORDER, 1).cache();
        Cholesky factor = a.cholesky()) {
      atRest.run();
      return factor.lower().multiply(TiledMatrix.uniform(on, ORDER, 2, 2)).toArray();
    }
  }

  private static double[][] generalFactors(Tessera on) {
    try (Svd svd = Linalg.svd(TiledMatrix.uniform(on, 900, 300, 1));
        TiledMatrix x = Linalg.solve(svd.vt(), TiledMatrix.uniform(on, 300, 2, 2))) {
      return svd.u().multiply(x).toArray();
    }
  }

  private static double[][] load(Tessera on) {
    Dataset<Row> rows =
        on.engine()
            .spark()
            .range(0, 20_000, 1, 4)
            .selectExpr(
                "concat('row ', id) AS name", "transform(sequence(1, 40), j -> sin(id * j)) AS x");
    try (TiledMatrix x = TiledMatrix.fromRows(on, rows, "name", "x")) {
      return x.transpose().multiply(TiledMatrix.uniform(on, 20_000, 2, 1)).toArray();
    }
  }

  private static double[][] predict(Tessera on, ProcessOptions options) {
    TiledMatrix x = TiledMatrix.uniform(on, 1600, 2, 1);
    TiledMatrix y = TiledMatrix.uniform(on, 1600, 1, 2);
    try (GaussianProcess process =
        GaussianProcess.fit(on, x, y, Kernel.rbf(0.3, 1), options.noise(0.1))) {
      return process.predict(TiledMatrix.uniform(on, 2400, 2, 3)).toArray();
    }
  }

  private static double[][] eigenpairs(Tessera on) {
    TiledMatrix x = TiledMatrix.uniform(on, 1500, 2, 1);
    try (Eigenpairs top = TiledMatrix.kernel(on, x, x, Kernel.rbf(0.5, 1)).topEigenpairs(3)) {
      return Stream.concat(Stream.<double[]>of(top.values()), Stream.of(top.vectors().toArray()))
          .toArray(double[][]::new);
    }
  }

  private static double[][] positions(Trajectory run) {
    return run.finalState().orderBy("id").select("x", "y", "z").collectAsList().stream()
        .map(body -> new double[] {body.getDouble(0), body.getDouble(1), body.getDouble(2)})
        .toArray(double[][]::new);
  }

  private static double[][] collectives(Tessera on) {
    List<double[]> blocks =
        Stream.of(1, 2).map(seed -> new Random(seed).doubles(1 << 18).toArray()).toList();
    try (DistributedArray<double[]> start = DistributedArray.ofBlocks(on, blocks)) {
      DistributedArray<double[]> array = start;
      for (int round = 0; round < 20; round++) {
        array =
            array
                .apply(Collective.exchange())
                .apply(Collective.prefixReduce(Operator.SUM))
                .apply(Collective.permute(1, 0));
      }
      return new double[][] {array.apply(Collective.allReduce(Operator.SUM)).toArray()};
    }
  }

  private static Trajectory ensemble(Tessera on) {
    Dataset<Row> orbits =
        on.spark()
            .range(0, 1200, 1, 4)
            .selectExpr(
                "id div 3 star",
                "id % 3 id",
                "if(id % 3 = 0, 1, 1e-3) mass",
                "id % 3 a",
                "id / 4000 e");
    return Gravity.of(Bodies.of(orbits, "star"))
        .integrator(Integrator.ADAPTIVE)
        .run(on, Schedule.of(5, 4).measureEvery(2));
  }

  /** Of every bit of the final state, in any order. */
  private static double[][] sums(Trajectory run) {
    long hash = run.finalState().selectExpr("bit_xor(xxhash64(*))").head().getLong(0);
    return new double[][] {{run.last("energy"), (double) (hash >> 12)}};
  }

  private static double[][] formulas(Tessera on) {
    Formula walk =
        Formula.of(
            List.of("x"), List.of("x"), Map.of(), "for (int k = 0; k < 500; k++) x += normal();");
    try (Table start = Table.of(on, on.spark().range(0, 100_000, 1, 4).selectExpr("id / 7 x"))) {
      Table first = start.apply(walk);
      double cached = first.toDataFrame().first().getDouble(0);
      return new double[][] {{cached}, first.apply(walk.with("seed", 1)).sum("x")};
    }
  }
}
