package dev.tessera.html;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.text.StringEscapeUtils;

/**
 * A piece of markup. Its factories escape every value that is not itself {@code Html}.
 *
 * @param markup trusted as it is, so never a user's text
 */
public record Html(String markup) {
  public static final Html EMPTY = new Html("");

  /** Safe between tags, and in an attribute between double quotes. */
  public static Html text(String text) {
    return new Html(StringEscapeUtils.escapeXml10(text));
  }

  /** Fills each {@code {}} of a trusted template with a value. A double gets four digits. */
  public static Html of(String template, Object... values) {
    String[] pieces = template.split("\\{}", -1);
    if (pieces.length != values.length + 1) {
      throw new IllegalArgumentException(values.length + " values do not fit " + template);
    }
    StringBuilder markup = new StringBuilder(pieces[0]);
    for (int i = 0; i < values.length; i++) {
      markup.append(from(values[i]).markup).append(pieces[i + 1]);
    }
    return new Html(markup.toString());
  }

  public static Html join(List<Html> parts) {
    return new Html(parts.stream().map(Html::markup).collect(Collectors.joining("\n")));
  }

  public static Html join(Html... parts) {
    return join(List.of(parts));
  }

  public static Html section(String heading, Html... parts) {
    return of("<section><h2>{}</h2>\n{}</section>", heading, join(parts));
  }

  public static Html paragraph(String text) {
    return of("<p>{}</p>", text);
  }

  /** A command, to copy. */
  public static Html command(String line) {
    return of("<pre>{}</pre>", line);
  }

  /** What the reader must know before trusting the figures beside it. */
  public static Html notes(List<String> notes) {
    return join(notes.stream().map(note -> of("<p class=\"note\">{}</p>", note)).toList());
  }

  /** Figures side by side, as many as fit. */
  public static Html row(List<Html> figures) {
    return of("<div class=\"figures\">{}</div>", join(figures));
  }

  /** Headline figures, each under its name, in the map's order. */
  public static Html tiles(Map<String, ?> figures) {
    List<Html> tiles = new ArrayList<>();
    figures.forEach(
        (name, value) -> tiles.add(of("<div><dt>{}</dt><dd>{}</dd></div>", name, value)));
    return of("<dl class=\"tiles\">{}</dl>", join(tiles));
  }

  static Html from(Object value) {
    return value instanceof Html html ? html : text(NumberFormats.show(value));
  }
}
