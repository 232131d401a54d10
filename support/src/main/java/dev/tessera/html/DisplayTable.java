package dev.tessera.html;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table for a page or a terminal. A column of numbers, with or without units, is set right. */
public final class DisplayTable {
  private static final Pattern NUMERIC =
      Pattern.compile("[-+$]?(\\d[\\d.,e-]*( ?[%a-zA-Z/]{1,7})?)?");

  private static final int COLUMNS_ON_A_PHONE = 4;

  private final List<String> headers;
  private final List<List<?>> rows = new ArrayList<>();

  public DisplayTable(String... headers) {
    this(List.of(headers));
  }

  public DisplayTable(List<String> headers) {
    this.headers = List.copyOf(headers);
  }

  /** Cells are text, numbers or, for a page only, {@link Html}. NaN shows as a dash. */
  public DisplayTable row(Object... cells) {
    if (cells.length != headers.size()) {
      throw new IllegalArgumentException(cells.length + " cells under the headers " + headers);
    }
    rows.add(List.of(cells));
    return this;
  }

  public boolean isEmpty() {
    return rows.isEmpty();
  }

  public Html toHtml() {
    boolean[] numeric = numericColumns();
    return Html.of(
        "<div>{}<div class=\"scroll\"><table><thead>{}</thead><tbody>{}</tbody></table></div></div>",
        headers.size() > COLUMNS_ON_A_PHONE
            ? new Html("<p class=\"cue\">Scroll sideways for all the columns.</p>")
            : Html.EMPTY,
        htmlRow("th", headers, numeric),
        Html.join(rows.stream().map(row -> htmlRow("td", row, numeric)).toList()));
  }

  /** Aligned lines, with no line break at the end. */
  public String toText() {
    List<List<String>> lines =
        Stream.concat(Stream.of(headers), rows.stream())
            .map(row -> row.stream().map(cell -> printable(NumberFormats.show(cell))).toList())
            .toList();
    boolean[] numeric = numericColumns();
    StringJoiner format = new StringJoiner("  ");
    for (int i = 0; i < headers.size(); i++) {
      int column = i;
      int width = lines.stream().mapToInt(line -> line.get(column).length()).reduce(1, Math::max);
      format.add((numeric[i] ? "%" : "%-") + width + "s");
    }
    return lines.stream()
        .map(line -> format.toString().formatted(line.toArray()).stripTrailing())
        .collect(Collectors.joining(System.lineSeparator()));
  }

  /** Without the control characters that a terminal would obey. */
  public static String printable(String text) {
    return text.replaceAll("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]", " ");
  }

  private boolean[] numericColumns() {
    boolean[] numeric = new boolean[headers.size()];
    Arrays.fill(numeric, true);
    for (List<?> row : rows) {
      for (int i = 0; i < numeric.length; i++) {
        numeric[i] &= NUMERIC.matcher(NumberFormats.show(row.get(i))).matches();
      }
    }
    return numeric;
  }

  private static Html htmlRow(String tag, List<?> cells, boolean[] numeric) {
    List<Html> parts = new ArrayList<>();
    for (int i = 0; i < cells.size(); i++) {
      parts.add(
          Html.of(
              "<{} class=\"{}\">{}</{}>", tag, numeric[i] ? "number" : "text", cells.get(i), tag));
    }
    return Html.of("<tr>{}</tr>", Html.join(parts));
  }
}
