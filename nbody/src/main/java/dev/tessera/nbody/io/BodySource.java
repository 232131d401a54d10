package dev.tessera.nbody.io;

import org.apache.spark.sql.SparkSession;

/**
 * The bodies that a run starts from: in the driver's {@link BodyTable}, or spread over executors.
 */
public interface BodySource {
  /** The most that a simulation takes. */
  int MAX_BODIES = 1_000_000_000;

  BodyHeader header();

  int size();

  /** The bodies of more than no mass. */
  int massive();

  /** The bodies, with nothing left to generate. */
  BodyRuns on(SparkSession spark);

  /** All of them on the driver, if it has room. */
  BodyTable collect();
}
