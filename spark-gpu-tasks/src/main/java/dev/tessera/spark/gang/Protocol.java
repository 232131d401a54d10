package dev.tessera.spark.gang;

import dev.tessera.spark.internals.PeerTransport.Address;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;

/** What a gang's tasks and the driver say to each other. The gang's id is also its password. */
final class Protocol {
  private Protocol() {}

  /** From a task to the driver. */
  sealed interface Question extends Serializable {
    UUID gang();
  }

  /**
   * A task has started. One per executor is answered with a {@link Plan}; the rest, at the {@link
   * End}.
   */
  record Join(UUID gang, int task, String executor, Address address) implements Question {}

  /** Answered at the {@link End}. */
  record Watch(UUID gang) implements Question {}

  /** An executor's ranks have all ended. Answered at once, with no news. */
  record Finished(UUID gang, String executor, boolean succeeded) implements Question {}

  /**
   * Where every rank runs.
   *
   * @param ranks those of the executor that is told
   */
  record Plan(List<Address> addressOfRank, List<Integer> ranks) implements Serializable {}

  /** The gang is over. */
  record End(boolean succeeded) implements Serializable {}
}
