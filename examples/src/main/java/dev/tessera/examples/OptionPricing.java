package dev.tessera.examples;

import static dev.tessera.graph.ElementType.DOUBLE;

import dev.tessera.Tessera;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.CudaKernel;
import dev.tessera.table.Table;
import java.nio.DoubleBuffer;
import org.apache.commons.math3.special.Erf;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Prices a DataFrame of European options by Black and Scholes. Each partition is a task on its
 * executor's GPU or cores, and the call prices stay there for the step that derives the puts.
 */
public final class OptionPricing {
  private static final double RATE = 0.05;

  private static final String CUDA =
      "#define RATE "
          + RATE
          + "\n"
          + """
          extern "C" __global__ void call(const double* spot, const double* strike, const double* years,
                                          const double* volatility, double* price, int n) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i >= n) return;
            double spread = volatility[i] * sqrt(years[i]);
            double d1 = (log(spot[i] / strike[i]) + RATE * years[i]) / spread + spread / 2;
            price[i] = spot[i] * normcdf(d1) - strike[i] * exp(-RATE * years[i]) * normcdf(d1 - spread);
          }

          extern "C" __global__ void put(const double* spot, const double* strike, const double* years,
                                         const double* callPrice, double* price, int n) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) price[i] = callPrice[i] - spot[i] + strike[i] * exp(-RATE * years[i]);
          }
          """;

  public static final Codelet CALL =
      Codelet.named("call")
          .flops(100)
          .cpu(OptionPricing::priceCalls)
          .gpu(new CudaKernel(CUDA, "call"));
  public static final Codelet PUT =
      Codelet.named("put").flops(20).cpu(OptionPricing::pricePuts).gpu(new CudaKernel(CUDA, "put"));

  private OptionPricing() {}

  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().appName("option pricing").getOrCreate();
    Dataset<Row> options =
        spark
            .range(1_000_000)
            .selectExpr(
                "concat('option ', id) name",
                "100d spot",
                "80d + id % 41 strike",
                "1d years",
                "0.2d volatility");
    try (Table table = Table.of(Tessera.of(spark), options)) {
      Table priced = price(table);
      System.out.println(priced.explain());
      priced.toDataFrame().show(5);
    }
    spark.stop();
  }

  public static Table price(Table options) {
    return options
        .withColumn("call", DOUBLE, CALL, "spot", "strike", "years", "volatility")
        .withColumn("put", DOUBLE, PUT, "spot", "strike", "years", "call");
  }

  private static void priceCalls(CpuCall call) {
    DoubleBuffer spot = call.doubles(0);
    DoubleBuffer strike = call.doubles(1);
    DoubleBuffer years = call.doubles(2);
    DoubleBuffer volatility = call.doubles(3);
    DoubleBuffer price = call.doubles(4);
    for (int i = 0; i < call.length(4); i++) {
      double spread = volatility.get(i) * Math.sqrt(years.get(i));
      double d1 =
          (Math.log(spot.get(i) / strike.get(i)) + RATE * years.get(i)) / spread + spread / 2;
      price.put(
          spot.get(i) * normal(d1) - discounted(strike.get(i), years.get(i)) * normal(d1 - spread));
    }
  }

  private static void pricePuts(CpuCall call) {
    DoubleBuffer spot = call.doubles(0);
    DoubleBuffer strike = call.doubles(1);
    DoubleBuffer years = call.doubles(2);
    DoubleBuffer callPrice = call.doubles(3);
    DoubleBuffer price = call.doubles(4);
    while (price.hasRemaining()) {
      price.put(callPrice.get() - spot.get() + discounted(strike.get(), years.get()));
    }
  }

  private static double discounted(double amount, double years) {
    return amount * Math.exp(-RATE * years);
  }

  private static double normal(double x) {
    return Erf.erfc(-x / Math.sqrt(2)) / 2;
  }
}
