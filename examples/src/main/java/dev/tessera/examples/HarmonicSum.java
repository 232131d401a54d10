package dev.tessera.examples;

import dev.tessera.Result;
import dev.tessera.Tessera;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Program;
import java.nio.DoubleBuffer;
import org.apache.spark.sql.SparkSession;

/** Codelets of one's own, and a reduction: the sum of 1 / k up to eight million. */
public final class HarmonicSum {
  private HarmonicSum() {}

  public static void main(String[] arguments) {
    SparkSession spark = SparkSession.builder().appName("harmonic sum").getOrCreate();
    Codelet add = Codelet.named("add").cpu(HarmonicSum::add);
    Program program =
        graph -> {
          Handle total = graph.create(ElementType.DOUBLE, 1, 0);
          for (int part = 0; part < 8; part++) {
            long first = 1 + 1_000_000L * part;
            Handle terms = graph.create(ElementType.DOUBLE, 1_000_000, part % graph.ranks());
            graph.submit(Codelet.named("fill").cpu(call -> fill(call, first)).on(terms.write()));
            graph.submit(
                Codelet.named("sum").cpu(HarmonicSum::sum).on(terms.read(), total.reduce(add)));
            graph.discard(terms);
          }
          graph.keep(0, total);
        };
    try (Result result = Tessera.of(spark).run(program)) {
      result.collect().forEach((key, value) -> System.out.println(value.getDouble(0)));
    }
    spark.stop();
  }

  private static void fill(CpuCall call, long first) {
    DoubleBuffer terms = call.doubles(0);
    for (long k = first; terms.hasRemaining(); k++) terms.put(1.0 / k);
  }

  private static void sum(CpuCall call) {
    double sum = 0;
    for (DoubleBuffer terms = call.doubles(0); terms.hasRemaining(); ) sum += terms.get();
    call.doubles(1).put(sum);
  }

  private static void add(CpuCall call) {
    call.doubles(0).put(call.doubles(0).get() + call.doubles(1).get());
  }
}
