package dev.tessera.metrics.show;

import dev.tessera.html.Chart;
import dev.tessera.html.ChartAxis;
import dev.tessera.html.DisplayTable;
import dev.tessera.html.HeatMap;
import dev.tessera.html.Html;
import dev.tessera.html.Point;
import dev.tessera.metrics.scaling.Cell;
import dev.tessera.metrics.scaling.Diagrams;
import dev.tessera.metrics.scaling.Fit;
import dev.tessera.metrics.scaling.Resource;
import dev.tessera.metrics.scaling.Scaling;
import dev.tessera.metrics.scaling.Series;
import dev.tessera.metrics.scaling.Spread;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An analysis as curves, heat maps and tables. */
public final class ScalingFigures {
  private static final int CURVE_POINTS = 24;
  private static final int CHART_WIDTH = 392;
  private static final int CHART_HEIGHT = 290;

  private final Resource per;
  private final Series series;
  private final int baseline;
  private final int most;

  private ScalingFigures(Resource per, Series series) {
    this.per = per;
    this.series = series;
    baseline = Collections.min(series.diagrams().units());
    most = Collections.max(series.diagrams().units());
  }

  /** A section for each series. */
  public static Html toHtml(Scaling scaling) {
    return Html.join(
        scaling.series().stream()
            .map(one -> new ScalingFigures(scaling.per(), one).section())
            .toList());
  }

  private Html section() {
    DisplayTable fits = ScalingTables.fits(series);
    return Html.section(
        ScalingTables.title(series),
        most == baseline
            ? Html.EMPTY
            : Html.join(
                Html.row(curves()),
                Html.paragraph(
                    "A change is the efficiency's, in percentage points, from the size or the count before."),
                Html.row(heatMaps())),
        Html.row(
            List.of(
                ScalingTables.cells(per, series).toHtml(),
                fits.isEmpty() ? Html.EMPTY : fits.toHtml())),
        Html.notes(ScalingTables.notes(series)));
  }

  private List<Html> curves() {
    Chart time = chart("Time", ChartAxis.log("seconds"));
    Chart speedup = chart("Speedup, and Amdahl's fit (dashed)", ChartAxis.log2("speedup"));
    Chart efficiency = chart("Efficiency", ChartAxis.fromZero("percent"));
    for (String size : series.diagrams().sizes()) {
      String name = size.isEmpty() ? "measured" : "size " + size;
      time.line(name, points(size, Cell::seconds, 1));
      speedup.line(name, points(size, Cell::speedup, 1)).fit("", amdahl(size));
      efficiency.line(name, points(size, Cell::efficiency, 100));
    }
    speedup.guide(
        "ideal", List.of(new Point(baseline, 1), new Point(most, (double) most / baseline)));
    return List.of(time.toHtml(), speedup.toHtml(), efficiency.toHtml());
  }

  private Chart chart(String title, ChartAxis vertical) {
    return new Chart(title, ChartAxis.log2(per.plural()), vertical).size(CHART_WIDTH, CHART_HEIGHT);
  }

  private List<Point> points(String size, Function<Cell, @Nullable Spread> figure, double factor) {
    List<Point> points = new ArrayList<>();
    for (Cell cell : series.cells()) {
      Spread spread = figure.apply(cell);
      if (spread != null && cell.size().equals(size)) {
        points.add(
            new Point(cell.units(), factor * spread.value())
                .between(factor * spread.min(), factor * spread.max()));
      }
    }
    return points;
  }

  private List<Point> amdahl(String size) {
    return series.fits().stream()
        .filter(fit -> fit.law() == Fit.Law.AMDAHL && fit.size().equals(size))
        .flatMap(fit -> fit.serialFraction().stream())
        .flatMap(
            serial ->
                IntStream.rangeClosed(0, CURVE_POINTS)
                    .mapToDouble(i -> Math.pow((double) most / baseline, (double) i / CURVE_POINTS))
                    .mapToObj(
                        p ->
                            new Point(
                                baseline * p, 1 / (serial.value() + (1 - serial.value()) / p))))
        .toList();
  }

  /** The three maps of change share a scale, as PaScal's do. */
  private List<Html> heatMaps() {
    Diagrams diagrams = series.diagrams();
    double bound =
        Stream.of(diagrams.scalability(), diagrams.strong(), diagrams.weak())
            .flatMap(map -> from(map, 0, 0).stream())
            .flatMap(List::stream)
            .filter(Double::isFinite)
            .mapToDouble(Math::abs)
            .reduce(0, Math::max);
    return List.of(
        heatMap("Efficiency, %", diagrams.efficiency(), 0, 0, 100),
        heatMap("Change with a larger size, points", diagrams.scalability(), 1, 0, bound),
        heatMap("Strong: with more " + per.plural() + ", points", diagrams.strong(), 0, 1, bound),
        heatMap("Weak: with both, points", diagrams.weak(), 1, 1, bound));
  }

  private Html heatMap(
      String title, List<List<@Nullable Double>> map, int row, int column, double bound) {
    List<String> sizes = series.diagrams().sizes().stream().skip(row).toList();
    List<String> units =
        series.diagrams().units().stream().skip(column).map(Object::toString).toList();
    if (sizes.isEmpty()) return Html.EMPTY;
    return new HeatMap(
            title, "size \\ " + per.plural(), sizes, units, from(map, row, column), bound)
        .toHtml();
  }

  /** From a row and column on, with NaN for null. */
  private static List<List<Double>> from(List<List<@Nullable Double>> map, int row, int column) {
    return map.stream()
        .skip(row)
        .map(
            cells ->
                cells.stream()
                    .skip(column)
                    .map(cell -> Objects.requireNonNullElse(cell, Double.NaN))
                    .toList())
        .toList();
  }
}
