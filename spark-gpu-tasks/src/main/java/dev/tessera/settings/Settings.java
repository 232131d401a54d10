package dev.tessera.settings;

import dev.tessera.error.BadInputException;
import dev.tessera.memory.Bytes;
import java.io.Serializable;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Checked values for the settings. Immutable. */
public final class Settings implements Serializable {
  private static final long serialVersionUID = 1L;

  public static final Settings DEFAULTS = new Settings(Map.of());

  private final TreeMap<String, String> values;

  private Settings(Map<String, String> values) {
    this.values = new TreeMap<>(values);
  }

  /**
   * These settings with some changed. A key may leave out {@code spark.tessera.}.
   *
   * @throws BadInputException for an unknown key, a bad value, or values that conflict
   */
  public Settings with(Map<String, String> changes) {
    TreeMap<String, String> changed = new TreeMap<>(values);
    changes.forEach(
        (key, value) -> {
          Setting<?> setting = find(key.startsWith(Setting.PREFIX) ? key : Setting.PREFIX + key);
          if (setting.equals(Setting.TILE)) explainOversizedTile(value);
          setting.parse(value);
          changed.put(setting.key(), value);
        });
    Settings settings = new Settings(changed);
    settings.rejectConflicts();
    return settings;
  }

  public <T> T get(Setting<T> setting) {
    return setting.parse(values.getOrDefault(setting.key(), setting.defaultText()));
  }

  /** The rank count that the user has fixed, directly or through a grid. */
  public Optional<Integer> fixedRanks() {
    return get(Setting.RANKS).or(() -> get(Setting.GRID).map(Setting.Grid::ranks));
  }

  private void rejectConflicts() {
    Setting.Grid grid = get(Setting.GRID).orElse(null);
    int ranks = fixedRanks().orElse(0);
    if (grid != null && grid.ranks() != ranks) {
      throw new BadInputException(
          "%s is %s, which makes %d ranks, but %s is %d."
              .formatted(Setting.GRID.key(), grid, grid.ranks(), Setting.RANKS.key(), ranks));
    }
  }

  private static void explainOversizedTile(String value) {
    double side = value.matches("\\d+") ? Double.parseDouble(value) : 0;
    if (side > Setting.MAX_TILE) {
      throw new BadInputException(
          "A tile of %s takes %s (%.0f bytes), and the most is 1 GiB: set %s to %d or less."
              .formatted(
                  value,
                  Bytes.format(8 * side * side),
                  8 * side * side,
                  Setting.TILE.key(),
                  Setting.MAX_TILE));
    }
  }

  private static Setting<?> find(String key) {
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    String folded = key.toLowerCase(Locale.ROOT);
    Setting<?> nearest =
        Setting.all().stream()
            .min(
                Comparator.comparing(s -> distance.apply(s.key().toLowerCase(Locale.ROOT), folded)))
            .orElseThrow();
    if (nearest.key().equals(key)) return nearest;
    throw new BadInputException(
        "Unknown setting %s. Did you mean %s?".formatted(key, nearest.key()));
  }
}
