package dev.tessera.nbody.io;

import dev.tessera.error.BadInputException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a table says of all its bodies.
 *
 * @param name what errors call the source
 * @param absent the columns that the source lacks, which hold zeros
 * @param constants such columns as g and step, each with its one value, or else NaN
 * @param orbital whether bodies have {@link Orbits}' elements for their position and velocity
 * @param system the column that tells an ensemble's systems apart
 */
public record BodyHeader(
    String name,
    List<String> absent,
    Map<String, Double> constants,
    boolean orbital,
    @Nullable String system)
    implements Serializable {
  /** That of generated bodies. */
  public static BodyHeader named(String name, List<String> absent) {
    return new BodyHeader(name, List.copyOf(absent), Map.of(), false, null);
  }

  /** A constant of the physics: the caller's, or else the table's own, or else the usual one. */
  public double constant(String column, @Nullable Double given, double usual) {
    if (given != null) return given;
    double own = constants.getOrDefault(column.toLowerCase(Locale.ROOT), usual);
    if (Double.isFinite(own) && (own > 0 || own == usual)) return own;
    throw new BadInputException(
        "%s: the column %s must hold one number above 0 for all bodies. Drop it, or give the run its own %s."
            .formatted(name, column, column));
  }

  /** That of these rows and more of the same table. */
  BodyHeader and(BodyHeader more) {
    Map<String, Double> shared = new HashMap<>(constants);
    shared.replaceAll(
        (column, value) -> value.equals(more.constants.get(column)) ? value : Double.NaN);
    return new BodyHeader(name, absent, shared, orbital, system);
  }
}
