package dev.tessera.metrics.show;

import dev.tessera.html.DisplayTable;
import dev.tessera.html.NumberFormats;
import dev.tessera.metrics.scaling.Cell;
import dev.tessera.metrics.scaling.Fit;
import dev.tessera.metrics.scaling.Resource;
import dev.tessera.metrics.scaling.Scaling;
import dev.tessera.metrics.scaling.Series;
import dev.tessera.metrics.scaling.Spread;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** An analysis as tables. */
public final class ScalingTables {
  private ScalingTables() {}

  public static String toText(Scaling scaling) {
    List<String> lines = new ArrayList<>();
    for (Series series : scaling.series()) {
      if (!lines.isEmpty()) lines.add("");
      lines.addAll(
          List.of(DisplayTable.printable(title(series)), cells(scaling.per(), series).toText()));
      DisplayTable fits = fits(series);
      if (!fits.isEmpty()) lines.addAll(List.of("", fits.toText()));
      notes(series).forEach(note -> lines.add("note: " + DisplayTable.printable(note)));
    }
    return String.join(System.lineSeparator(), lines);
  }

  /** A row for each size and number of units. */
  public static List<Map<String, @Nullable Object>> rows(Scaling scaling) {
    List<Map<String, @Nullable Object>> rows = new ArrayList<>();
    for (Series series : scaling.series()) {
      for (Cell cell : series.cells()) {
        Map<String, @Nullable Object> row = new LinkedHashMap<>();
        series.labels().forEach((name, value) -> row.put("label." + name, value));
        row.put("baseline", series.baseline());
        row.put("size", cell.size());
        row.put("units", cell.units());
        row.put("repetitions", cell.repetitions());
        put(row, "seconds", cell.seconds());
        put(row, "speedup", cell.speedup());
        put(row, "efficiency", cell.efficiency());
        put(row, "karpFlatt", cell.karpFlatt());
        rows.add(row);
      }
    }
    return rows;
  }

  static String title(Series series) {
    return "Scaling%s, against %s"
        .formatted(series.labels().isEmpty() ? "" : " of " + series.name(), series.baseline());
  }

  static DisplayTable cells(Resource per, Series series) {
    DisplayTable grid =
        new DisplayTable(
            "size",
            per.plural(),
            "runs",
            "seconds",
            "spread",
            "speedup",
            "spread",
            "efficiency",
            "Karp-Flatt");
    for (Cell cell : series.cells()) {
      grid.row(
          StringUtils.defaultIfEmpty(cell.size(), NumberFormats.ABSENT),
          cell.units(),
          cell.repetitions(),
          cell.seconds().value(),
          range(cell.seconds()),
          NumberFormats.format(valueOf(cell.speedup()), 3),
          range(cell.speedup()),
          NumberFormats.percent(valueOf(cell.efficiency())),
          NumberFormats.format(valueOf(cell.karpFlatt()), 3));
    }
    return grid;
  }

  static DisplayTable fits(Series series) {
    DisplayTable grid =
        new DisplayTable("law", "size", "parameter", "value", "spread", "error", "held out");
    for (Fit fit : series.fits()) {
      Map<String, Spread> shown =
          fit.serialFraction()
              .map(share -> Map.of("serial fraction", share))
              .orElse(fit.parameters());
      shown.forEach(
          (name, value) ->
              grid.row(
                  lawOf(fit),
                  StringUtils.defaultIfEmpty(fit.size(), NumberFormats.ABSENT),
                  name,
                  NumberFormats.format(value.value(), 3),
                  range(value),
                  NumberFormats.percent(Objects.requireNonNullElse(fit.error(), Double.NaN)),
                  NumberFormats.percent(
                      Objects.requireNonNullElse(fit.heldOutError(), Double.NaN))));
    }
    return grid;
  }

  static List<String> notes(Series series) {
    Stream<String> remarks =
        series.fits().stream()
            .filter(fit -> !fit.remark().isEmpty())
            .map(
                fit ->
                    (fit.parameters().isEmpty() ? "No %s fit%s. %s" : "%s%s: %s")
                        .formatted(
                            lawOf(fit),
                            fit.size().isEmpty() ? "" : " for size " + fit.size(),
                            fit.remark()));
    return Stream.concat(series.notes().stream(), remarks).distinct().toList();
  }

  private static String lawOf(Fit fit) {
    return StringUtils.capitalize(fit.law().name().toLowerCase(Locale.ROOT));
  }

  private static double valueOf(@Nullable Spread spread) {
    return spread == null ? Double.NaN : spread.value();
  }

  private static String range(@Nullable Spread spread) {
    if (spread == null || spread.min() == spread.max()) return NumberFormats.ABSENT;
    return NumberFormats.format(spread.min(), 3) + ".." + NumberFormats.format(spread.max(), 3);
  }

  private static void put(Map<String, @Nullable Object> row, String name, @Nullable Spread spread) {
    row.put(name, spread == null ? null : spread.value());
    row.put(name + "Min", spread == null ? null : spread.min());
    row.put(name + "Max", spread == null ? null : spread.max());
  }
}
