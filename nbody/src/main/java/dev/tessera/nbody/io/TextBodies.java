package dev.tessera.nbody.io;

import dev.tessera.error.BadInputException;
import dev.tessera.nbody.model.Frame;
import dev.tessera.text.LeftOut;
import dev.tessera.text.RowLabels;
import dev.tessera.text.TextOptions;
import dev.tessera.text.TextRow;
import dev.tessera.text.TextTable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a text table of bodies. */
public final class TextBodies {
  /** What a table with no header can only be. The widest is NBabel's. */
  private static final Map<Integer, List<String>> UNNAMED =
      Map.of(
          3, List.of("x", "y", "z"),
          8, List.of("id", "mass", "x", "y", "z", "vx", "vy", "vz"));

  static final Pattern AVERAGE = Pattern.compile("(?i)mean|average");

  private final String name;
  private final TextTable table;
  private final @Nullable String system;
  private final boolean named;
  private final BodyColumns columns;
  private final int idColumn;
  private final int[] places;
  private int count;

  /** Of the masses so far or, for beads, of their x. */
  private double sum;

  private TextBodies(String name, TextTable table, TextOptions options, @Nullable String system) {
    this.system = system;
    this.name = name;
    this.table = table;
    List<TextRow> headers =
        table.headings().stream().filter(row -> BodyColumns.isHeader(row.cells())).toList();
    named = !headers.isEmpty() && !Boolean.FALSE.equals(options.header());
    Integer labels = options.labels();
    if (labels != null && labels > 1) {
      throw new BadInputException(
          "For bodies the option labels is 0 or 1: one column has the ids.");
    }
    columns = named ? namedBy(headers.get(headers.size() - 1)) : unnamed(labels);
    places = BodyColumns.VALUES.stream().mapToInt(columns::of).toArray();
    idColumn = labels == null ? columns.id() : labels - 1;
    if (idColumn == 0 && isValue(0)) {
      throw table.problem(table.nameOf(0) + " holds no labels. Drop the option labels.");
    }
  }

  /** Closes the stream. */
  public static BodyTable read(
      String name,
      InputStream in,
      TextOptions options,
      @Nullable String system,
      Consumer<LeftOut> leftOut)
      throws IOException {
    try (TextTable table = TextTable.open(name, in, options)) {
      BodyTable bodies = new TextBodies(name, table, options, system).readRows();
      leftOut.accept(table.leftOut());
      return bodies;
    }
  }

  private BodyTable readRows() throws IOException {
    BodyRows<String> rows = new BodyRows<>(name, columns, true);
    while (table.next()) {
      if (isTotal()) continue;
      double[] body = values();
      rows.add(
          body,
          idColumn < 0 ? null : id(),
          system == null ? null : table.text(columns.system()),
          table.row().line(),
          this::cell);
      sum += body[summedField()];
      count++;
    }
    BodyTable bodies = rows.toTable(BodyIds::parse);
    int earlier = count - bodies.frame().bodies();
    if (earlier > 0) table.leaveOut(earlier + " of " + count + " rows, as earlier frames");
    IntStream.range(0, table.columns())
        .filter(
            at ->
                at != idColumn
                    && at != columns.system()
                    && !isValue(at)
                    && !rows.otherColumns().contains(at))
        .forEach(at -> table.leaveOut(table.nameOf(at)));
    return bodies;
  }

  private double[] values() {
    ElementColumns elements = columns.elements();
    boolean primary = elements != null && table.row().cell(places[0]).isEmpty();
    double[] body = new double[Frame.WIDTH];
    for (int i = 0; i < body.length; i++) {
      boolean blank =
          places[i] < 0 || (primary && i != Frame.MASS && table.row().cell(places[i]).isEmpty());
      body[i] = blank ? 0 : table.number(places[i]);
    }
    if (body[Frame.MASS] < 0) throw table.problem("the mass is negative." + hint());
    String fault = elements == null ? null : elements.convert(body);
    if (fault != null) throw table.problem(fault);
    return body;
  }

  private boolean isValue(int column) {
    return IntStream.of(places).anyMatch(place -> place == column);
  }

  private Object cell(int column) {
    return table.isNumber(column) ? (Object) table.number(column) : table.row().cell(column);
  }

  private String id() {
    String id = table.text(idColumn);
    if (!named && table.isNumber(idColumn) && table.number(idColumn) % 1 != 0) {
      throw table.problem("the id " + TextTable.quote(id) + " is not a whole number." + hint());
    }
    return id;
  }

  private int summedField() {
    return places[Frame.MASS] < 0 ? 0 : Frame.MASS;
  }

  /** A row is left out only if both its name and its numbers show it to be a sum. */
  private boolean isTotal() {
    if (count == 0) return false;
    for (int column = 0; column < table.columns(); column++) {
      if (column > 0 && isValue(column)) continue;
      String label = table.row().cell(column);
      if (label.equals(table.firstRows().get(0).cell(column))) continue;
      boolean total = RowLabels.isTotal(label);
      if (total && holdsSum()) {
        table.leaveOut("the total (line " + table.row().line() + ")");
        table.warn(
            table.row().line(), TextTable.quote(label) + " sums the rows above, and is left out.");
        return true;
      }
      if (total
          || AVERAGE.matcher(label).matches()
          || (label.isEmpty() && column == idColumn && count > 1 && holdsSum())) {
        throw table.problem(
            "the row %s may sum up the others. Remove it or, if it is a body, rename it."
                .formatted(TextTable.quote(label)));
      }
    }
    return false;
  }

  private boolean holdsSum() {
    int column = places[summedField()];
    return table.isNumber(column) && RowLabels.agree(table.number(column), sum);
  }

  private String hint() {
    return named ? "" : " With no header, the columns are id, mass, x, y, z, vx, vy, vz.";
  }

  private BodyColumns namedBy(TextRow heading) {
    String where = name + ", line " + heading.line();
    TextRow header = table.header();
    List<String> names = heading.filled();
    if (header != null
        && header.line() == heading.line()
        && header.filled().size() > names.size()) {
      // R writes no name above its rows' names.
      names = new ArrayList<>(names);
      names.add(0, "index");
    }
    if (names.size() != table.columns()) {
      throw new BadInputException(
          "%s: the header has %d names, and the first row %d cells. Give each column one name, in quotes if it holds the separator."
              .formatted(where, names.size(), table.columns()));
    }
    return BodyColumns.of(where, names, system);
  }

  private BodyColumns unnamed(@Nullable Integer labels) {
    TextRow header = table.header();
    if (header != null) return BodyColumns.of(name, header.filled(), system);
    boolean labelledBeads = labels != null && labels == 1 && table.columns() == 4;
    List<String> names =
        labelledBeads ? List.of("id", "x", "y", "z") : UNNAMED.get(table.columns());
    if (names == null) {
      throw new BadInputException(
          "%s has %d columns and no header, so their order is unknown. Add a first line that names them, such as mass,x,y,z,vx,vy,vz."
              .formatted(name, table.columns()));
    }
    return BodyColumns.of(name, names, system);
  }
}
