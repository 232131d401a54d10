package dev.tessera.html;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;

/** The frame and the style around a body. */
public final class Page {
  private static final Html STYLE = new Html(style());

  private Page() {}

  /** A whole document, which the browser lets fetch nothing and run nothing. */
  public static String of(String title, Html... body) {
    return Html.of(
            """
            <!DOCTYPE html>
            <html lang="en"><head><meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
            <meta name="color-scheme" content="light dark">
            <title>{}</title></head>
            <body class="tessera-page">{}</body></html>
            """,
            title,
            embedded(Html.of("<h1>{}</h1>\n{}", title, Html.join(body))))
        .markup();
  }

  /** For the inside of another's page, whose own elements the style leaves alone. */
  public static Html embedded(Html body) {
    return Html.of("<style>{}</style>\n<div class=\"tessera\">{}</div>", STYLE, body);
  }

  private static String style() {
    try (InputStream css = Objects.requireNonNull(Page.class.getResourceAsStream("page.css"))) {
      return new String(css.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
