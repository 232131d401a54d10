package dev.tessera.nbody;

import dev.tessera.error.NumericalException;
import dev.tessera.text.TextTable;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A simulation cannot go on: bodies are at one point, or one has stopped being finite. */
public final class StepFailedException extends NumericalException {
  private static final long serialVersionUID = 1L;

  private final long step;
  private final Object[] ids;

  StepFailedException(long step, List<Object> ids, String problem) {
    super(
        "At step %d, %s %s: %s"
            .formatted(
                step,
                ids.size() == 1 ? "body" : "bodies",
                ids.stream()
                    .map(id -> TextTable.quote(id.toString()))
                    .collect(Collectors.joining(" and ")),
                problem));
    this.step = step;
    this.ids = ids.toArray();
  }

  /** From 1 on; 0 if the bodies were refused as given. */
  public long step() {
    return step;
  }

  /** The ids of one or two bodies, each a Long or a String. */
  public List<Object> ids() {
    return List.of(ids);
  }

  @Override
  public Map<String, Object> facts() {
    return Map.of("step", step, "ids", ids());
  }
}
