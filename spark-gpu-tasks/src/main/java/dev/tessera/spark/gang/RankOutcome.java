package dev.tessera.spark.gang;

import dev.tessera.plan.Outline;
import dev.tessera.spark.executor.Report;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How one rank's part in a gang ended. With neither an outline nor a failure in its report, it was
 * cut short and is worth another try.
 *
 * @param setback why it was cut short, if the cause lay here; otherwise empty
 */
record RankOutcome(Report report, @Nullable Outline outline, String setback)
    implements Serializable {
  static RankOutcome cutShort(String setback) {
    return new RankOutcome(Report.EMPTY, null, setback);
  }

  boolean succeeded() {
    return outline != null;
  }
}
