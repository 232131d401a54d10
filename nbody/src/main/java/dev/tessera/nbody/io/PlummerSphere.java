package dev.tessera.nbody.io;

import dev.tessera.nbody.model.Blocks;
import dev.tessera.nbody.model.InitialConditions;
import dev.tessera.nbody.model.RealArrays;
import dev.tessera.spark.jobs.Jobs;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/**
 * A Plummer sphere that executors generate.
 *
 * @param run the bodies in each of its runs
 */
public record PlummerSphere(int size, long seed, int run) implements BodySource, Serializable {
  private static final String NAME = "The Plummer sphere";

  /** The bodies that one task adds up in turn. Up to so many, the sphere is that of the driver. */
  private static final int SUMMED = 1 << 23;

  /** On the driver, if there are few. */
  public static BodySource of(int count, long seed) {
    if (count < 1 || count > MAX_BODIES) BodyTable.requireCount(NAME, count);
    PlummerSphere sphere = new PlummerSphere(count, seed, SpreadBodies.RUN);
    return count > SpreadBodies.RUN ? sphere : sphere.collect();
  }

  @Override
  public BodyHeader header() {
    return BodyHeader.named(NAME, List.of());
  }

  @Override
  public int massive() {
    return size;
  }

  @Override
  public BodyTable collect() {
    BodyTable.requireCount(NAME, size);
    return new BodyTable(
        header(), BodyIds.counting(size), InitialConditions.plummer(size, seed), null);
  }

  @Override
  public SpreadBodies on(SparkSession spark) {
    double[] sums =
        RealArrays.total(
            Jobs.forEachIndex(
                spark.sparkContext(),
                Blocks.ceilDiv(size, SUMMED),
                part ->
                    InitialConditions.plummerSums(
                        seed, part * SUMMED, Math.min(size, (part + 1) * SUMMED))));
    int runs = Blocks.ceilDiv(size, run);
    return SpreadBodies.of(
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(Collections.nCopies(runs, 0), runs),
        (index, none) -> {
          int first = index * run;
          int end = Math.min(size, first + run);
          return new BodyTable(
              header(),
              BodyIds.counting(first, end - first),
              InitialConditions.plummer(size, seed, first, end, sums),
              null);
        });
  }
}
