package dev.tessera.nbody.io;

import dev.tessera.nbody.gravity.ForceLaw;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Bodies in runs of neighbouring rows, on which work can be done where they are. */
public sealed interface BodyRuns extends BodySource permits BodyTable, SpreadBodies {
  /** Work on a run, which is whole systems. */
  @FunctionalInterface
  interface Work<T> extends Serializable {
    T on(BodyTable run);
  }

  @Override
  default BodyRuns on(SparkSession spark) {
    return this;
  }

  /** Something small of each run that has bodies. */
  <T> List<T> each(Work<T> work);

  /** The same bodies, with other positions and velocities. */
  BodyRuns with(Work<double[]> values);

  /** Tells these bodies from others, for a run that resumes. */
  String fingerprint();

  /**
   * The ids of two bodies at one point, as the kernels see them, of which one has mass; or none.
   */
  List<Object> coincident(ForceLaw field);
}
