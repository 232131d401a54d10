package dev.tessera.examples;

import static dev.tessera.graph.ElementType.DOUBLE;

import dev.tessera.Tessera;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.CudaKernel;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.table.Columns;
import dev.tessera.table.Table;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Diffuses heat around a ring whose cells are a DataFrame's rows. A partition's step needs only the
 * end cells of its two neighbours, so those alone travel, and no step waits for the whole ring.
 */
public final class HeatStencil {
  public static final String CUDA =
      """
      extern "C" __global__ void ends(const double* u, double* out, int n) {
        out[0] = u[0];
        out[1] = u[n - 1];
      }

      extern "C" __global__ void diffuse(const double* before, const double* u, const double* after,
                                         double* next, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) next[i] = ((i > 0 ? u[i - 1] : before[1]) + 2 * u[i] + (i < n - 1 ? u[i + 1] : after[0])) / 4;
      }
      """;

  private static final Codelet ENDS =
      Codelet.named("ends")
          .cpu(
              call ->
                  call.doubles(1)
                      .put(call.doubles(0).get(0))
                      .put(call.doubles(0).get(call.length(0) - 1)))
          .gpu(
              call ->
                  call.launch(
                      new CudaKernel(CUDA, "ends"),
                      1,
                      1,
                      call.address(0),
                      call.address(1),
                      call.length(0)));
  private static final Codelet DIFFUSE =
      Codelet.named("diffuse").cpu(HeatStencil::diffuseOnCpu).gpu(new CudaKernel(CUDA, "diffuse"));

  private HeatStencil() {}

  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().appName("heat stencil").getOrCreate();
    Dataset<Row> ring =
        spark.range(0, 1_000_000, 1, 4).selectExpr("id", "if(id = 250000, 1d, 0d) heat");
    try (Table table = Table.of(Tessera.of(spark), ring)) {
      diffuse(table, 100).toDataFrame().where("id between 249997 and 250003").show();
    }
    spark.stop();
  }

  /** Every partition must have rows. */
  public static Table diffuse(Table ring, int steps) {
    return ring.transform(
        (graph, columns) -> {
          for (int step = 0; step < steps; step++) submitStep(graph, columns);
        });
  }

  private static void submitStep(TaskGraph graph, Columns columns) {
    int count = columns.partitions();
    List<Handle> ends = new ArrayList<>();
    for (int p = 0; p < count; p++) {
      ends.add(graph.create(DOUBLE, 2, p));
      graph.submit(ENDS.on(columns.column("heat", p).read(), ends.get(p).write()));
    }
    for (int p = 0; p < count; p++) {
      Handle heat = columns.column("heat", p);
      Handle next = graph.create(DOUBLE, columns.rows(p), p);
      Handle before = ends.get((p + count - 1) % count);
      Handle after = ends.get((p + 1) % count);
      graph.submit(
          DIFFUSE
              .flops(4.0 * columns.rows(p))
              .on(before.read(), heat.read(), after.read(), next.write()));
      graph.copy(next, heat);
      graph.discard(next);
    }
    ends.forEach(graph::discard);
  }

  private static void diffuseOnCpu(CpuCall call) {
    DoubleBuffer u = call.doubles(1);
    DoubleBuffer next = call.doubles(3);
    int n = call.length(1);
    for (int i = 0; i < n; i++) {
      double left = i > 0 ? u.get(i - 1) : call.doubles(0).get(1);
      double right = i < n - 1 ? u.get(i + 1) : call.doubles(2).get(0);
      next.put((left + 2 * u.get(i) + right) / 4);
    }
  }
}
