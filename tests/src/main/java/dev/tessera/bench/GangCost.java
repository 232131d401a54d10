package dev.tessera.bench;

import dev.tessera.Result;
import dev.tessera.Tessera;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** A warm gang in which two executors swap a byte, in turns with a Spark job that does nothing. */
public final class GangCost {
  private static final int WARMUP = 200;
  private static final int RUNS = 101;

  private GangCost() {}

  public static void main(String[] arguments) {
    SparkSession spark = LocalCluster.start(2, new SparkConf());
    Tessera tessera = Tessera.of(spark).with("exchange", "gang").with("ranks", "2");
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    double[] gang = new double[RUNS];
    double[] job = new double[RUNS];
    for (int run = -WARMUP; run < RUNS; run++) {
      List<Result> made = new ArrayList<>();
      gang[Math.max(run, 0)] = Figures.seconds(() -> made.add(tessera.run(GangCost::swap)));
      made.forEach(Result::close);
      job[Math.max(run, 0)] = Figures.seconds(() -> context.parallelize(List.of(0, 1), 2).count());
    }
    Figures.print(Map.of("gangSeconds", Figures.median(gang), "jobSeconds", Figures.median(job)));
    spark.stop();
  }

  private static void swap(TaskGraph graph) {
    for (int rank = 0; rank < 2; rank++) {
      Handle copy = graph.create(ElementType.BYTE, 1, rank);
      graph.copy(graph.create(ElementType.BYTE, 1, 1 - rank), copy);
      graph.keep(rank, copy);
    }
  }
}
