package dev.tessera.nbody.io;

import dev.tessera.error.BadInputException;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.Orbits;
import dev.tessera.text.TextTable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a table of orbits, and how their numbers become {@link Orbits}' elements.
 *
 * @param places in the order of a frame's values; -1 for an element that is left at 0
 * @param units the radians in each one's unit
 */
record ElementColumns(List<Integer> places, List<Double> units, boolean meanAnomaly)
    implements Serializable {
  private static final String MEAN = "meananomaly";
  private static final Pattern DEGREES = Pattern.compile("(?i).*(?:[^a-z]deg(?:rees?)?\\b|°).*");
  private static final int INCLINATION = 2;

  /** Case tells these apart. */
  private static final Map<String, String> SYMBOLS =
      Map.of("Omega", "node", "Ω", "node", "ω", "peri", "ν", "f", "M", MEAN);

  private static final Map<String, List<String>> NAMES =
      Map.of(
          "a",
          List.of("semimajoraxis", "sma"),
          "e",
          List.of("ecc", "eccentricity"),
          "inc",
          List.of("i", "incl", "inclination"),
          "node",
          List.of("om", "raan", "ascendingnode", "longnode"),
          "peri",
          List.of("omega", "w", "argperi", "argp"),
          "f",
          List.of("nu", "trueanomaly"),
          MEAN,
          List.of("ma"),
          "mass",
          List.of("m"));

  /** Elements that are not read, by the one that they stand for. Leaving them out would mislead. */
  private static final Map<String, List<String>> OTHERS =
      Map.of(
          "peri", List.of("pomega", "varpi", "ϖ", "longperi", "lonperi"),
          "f", List.of("l", "λ", "lambda", "theta", "meanlongitude", "tp", "tperi"));

  /** Null unless there are a semi-major axis and a mass. */
  static @Nullable ElementColumns of(String where, List<String> names) {
    List<String> meanings = new ArrayList<>(names.stream().map(ElementColumns::meaningOf).toList());

    if (!meanings.contains("mass") && names.contains("M")) meanings.set(names.indexOf("M"), "mass");
    if (!meanings.containsAll(List.of("a", "mass"))) return null;
    boolean mean = !meanings.contains("f") && meanings.contains(MEAN);
    if (mean) meanings.replaceAll(meaning -> meaning.equals(MEAN) ? "f" : meaning);
    List<Integer> places = new ArrayList<>();
    for (String wanted : Stream.concat(Orbits.ELEMENTS.stream(), Stream.of("mass")).toList()) {
      places.add(BodyColumns.onlyColumn(where, meanings, wanted));
      for (String other :
          meanings.contains(wanted) ? List.<String>of() : OTHERS.getOrDefault(wanted, List.of())) {
        if (!meanings.contains(other)) continue;
        throw new BadInputException(
            "%s: the column %s is not an element that is read. Convert it to %s, or drop it."
                .formatted(where, TextTable.quote(names.get(meanings.indexOf(other))), wanted));
      }
    }
    List<Double> units =
        IntStream.range(0, Frame.WIDTH)
            .mapToObj(
                i ->
                    i >= INCLINATION
                            && i < Frame.MASS
                            && places.get(i) >= 0
                            && DEGREES.matcher(names.get(places.get(i))).matches()
                        ? Math.PI / 180
                        : 1)
            .toList();
    return new ElementColumns(places, units, mean);
  }

  static boolean isHeader(List<String> cells) {
    List<String> meanings = cells.stream().map(ElementColumns::meaningOf).toList();
    return meanings.contains("a") && (meanings.contains("e") || meanings.contains("mass"));
  }

  /** Converts a row in place, and returns what is wrong with it, if anything. */
  @Nullable String convert(double[] row) {
    for (int i = INCLINATION; i < Frame.MASS; i++) {
      row[i] *= units.get(i);
      boolean unbounded = i == Frame.MASS - 1 && meanAnomaly && row[1] > 1;
      if (units.get(i) == 1
          && !unbounded
          && Math.abs(row[i]) > (i == INCLINATION ? 3.1416 : 4 * Math.PI)) {
        return "%s is too large for radians. If the angles are degrees, end their columns' names in _deg."
            .formatted(Orbits.ELEMENTS.get(i));
      }
    }
    if (row[0] == 0) return null;
    if (row[1] < 0 || row[0] * (1 - row[1]) <= 0) {
      return "an ellipse has a above 0 and e from 0 to under 1, and a hyperbola a below 0 and e above 1.";
    }
    if (meanAnomaly) row[Frame.MASS - 1] = Orbits.trueAnomaly(row[Frame.MASS - 1], row[1]);
    return 1 + row[1] * Math.cos(row[Frame.MASS - 1]) > 0
        ? null
        : "the anomaly lies beyond the hyperbola's asymptote.";
  }

  private static String meaningOf(String name) {
    String cased =
        name.replaceAll("(?s)[(\\[].*|(?i:[_ ]+(?:deg(?:rees?)?|rad(?:ians?)?))\\s*$", "")
            .replaceAll("[^\\p{L}0-9]", "");
    String bare = cased.toLowerCase(Locale.ROOT);
    return SYMBOLS.getOrDefault(
        cased,
        NAMES.keySet().stream()
            .filter(key -> NAMES.getOrDefault(key, List.of()).contains(bare))
            .findAny()
            .orElse(bare));
  }
}
