package dev.tessera.nbody.io;

import dev.tessera.error.BadInputException;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.Orbits;
import dev.tessera.text.TextTable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which column of a table holds what, going by the names that people give them.
 *
 * @param system the column of an ensemble's systems, or -1
 */
public record BodyColumns(
    List<String> names,
    Map<String, Integer> positions,
    @Nullable ElementColumns elements,
    int system)
    implements Serializable {
  /** In the order of a frame's values. */
  public static final List<String> VALUES = List.of("x", "y", "z", "vx", "vy", "vz", "mass");

  static final List<String> POSITION = VALUES.subList(0, 3);

  /** The first that a table has gives the ids. */
  private static final List<String> ID_NAMES =
      List.of("id", "bodyid", "particleid", "name", "label", "body", "particle", "bead", "index");

  private static final Map<String, String> SYNONYMS = synonyms();

  /** Whether a row is meant as the header. */
  static boolean isHeader(List<String> cells) {
    return cells.stream().map(BodyColumns::meaningOf).filter(VALUES::contains).distinct().count()
            >= 2
        || ElementColumns.isHeader(cells);
  }

  /**
   * Refuses a header that has no position, or that names something twice.
   *
   * @param where what errors call the header
   */
  static BodyColumns of(String where, List<String> names, @Nullable String systemName) {
    int system = systemName == null ? -1 : columnNamed(where, names, systemName);
    List<String> others = new ArrayList<>(names);
    if (system >= 0) others.set(system, "");
    List<String> meanings = others.stream().map(BodyColumns::meaningOf).toList();
    Map<String, Integer> positions = new HashMap<>();
    for (int column = 0; column < names.size(); column++) {
      positions.putIfAbsent(meanings.get(column), column);
    }
    onlyColumn(where, meanings, "id");
    ElementColumns elements =
        meanings.containsAll(POSITION) ? null : ElementColumns.of(where, others);
    for (int i = 0; i < VALUES.size(); i++) {
      positions.put(
          VALUES.get(i),
          elements == null ? onlyColumn(where, meanings, VALUES.get(i)) : elements.places().get(i));
    }
    if (elements == null && !meanings.containsAll(POSITION)) {
      throw new BadInputException(
          "%s: the columns are %s. Bodies need x, y and z and, for gravity, mass, vx, vy and vz; or mass and the orbital elements a, e, inc, node, peri and f."
              .formatted(where, listed(names)));
    }
    return new BodyColumns(List.copyOf(names), positions, elements, system);
  }

  /** The column of a meaning that may not be given twice; -1 if there is none. */
  static int onlyColumn(String where, List<String> meanings, String meaning) {
    int first = meanings.indexOf(meaning);
    if (first == meanings.lastIndexOf(meaning)) return first;
    throw new BadInputException(
        "%s: columns %d and %d both give %s. Remove or rename one."
            .formatted(where, first + 1, meanings.lastIndexOf(meaning) + 1, meaning));
  }

  private static int columnNamed(String where, List<String> names, String name) {
    int[] alike =
        IntStream.range(0, names.size())
            .filter(at -> names.get(at).strip().equalsIgnoreCase(name.strip()))
            .toArray();
    if (names.contains(name)) return names.indexOf(name);
    if (alike.length == 1) return alike[0];
    throw new BadInputException(
        "%s has no system column %s. Its columns are %s."
            .formatted(where, TextTable.quote(name), listed(names)));
  }

  private static String listed(List<String> names) {
    return names.stream().limit(20).map(TextTable::quote).collect(Collectors.joining(", "));
  }

  /** What errors call a frame's value. */
  String nameOf(int field) {
    return elements == null || field == Frame.MASS ? VALUES.get(field) : Orbits.ELEMENTS.get(field);
  }

  BodyHeader header(String name, Map<String, Double> constants) {
    List<String> absent =
        VALUES.stream().filter(value -> elements == null && of(value) < 0).toList();
    return new BodyHeader(
        name, absent, constants, elements != null, system < 0 ? null : names.get(system).strip());
  }

  /** The column of a meaning; -1 if there is none. */
  int of(String meaning) {
    return positions.getOrDefault(meaning, -1);
  }

  /** The column of the ids; -1 if there is none. */
  int id() {
    return ID_NAMES.stream().mapToInt(this::of).filter(at -> at >= 0).findFirst().orElse(-1);
  }

  /** Without case, punctuation and a unit in brackets: "Pos_X (AU)" is x. T is no time. */
  private static String meaningOf(String name) {
    String cased = name.replaceAll("(?s)[(\\[].*|[^A-Za-z0-9]", "");
    String bare = cased.equals("T") ? "temperature" : cased.toLowerCase(Locale.ROOT);
    return SYNONYMS.getOrDefault(bare, bare);
  }

  private static Map<String, String> synonyms() {
    Map<String, String> synonyms = new HashMap<>(Map.of("m", "mass"));
    for (String axis : POSITION) {
      Stream.of("r", "pos", "position").forEach(word -> synonyms.put(word + axis, axis));
      Stream.of("pos", "position").forEach(word -> synonyms.put(axis + word, axis));
      for (String word : List.of("vel", "velocity")) {
        synonyms.put(word + axis, "v" + axis);
        synonyms.put(axis + word, "v" + axis);
      }
    }
    return Map.copyOf(synonyms);
  }
}
