package dev.tessera.html;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;

/** Lines and points on two axes, as SVG. Points that an axis cannot show are left out. */
public final class Chart {
  /**
   * Okabe and Ito's colours, which the colour-blind can tell apart, and four more. All show on
   * black.
   */
  private static final List<String> COLOURS =
      List.of(
          "#0a84d0", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a5cf5", "#a3703c",
          "#8fa600", "#e0245e");

  /** A phone gets a drawing of its own, since shrinking the wide one would shrink its text. */
  private static final int NARROW = 340;

  private static final String GUIDE_COLOUR = "#7b8794";

  /** A line with more points than this is drawn without their dots. */
  private static final int MOST_DOTS = 40;

  private enum Style {
    LINE,
    POINTS,
    DASHES,
    RING,
    LIMIT
  }

  private record Series(String name, List<Point> points, Style style, String colour) {}

  private final String title;
  private final ChartAxis horizontal;
  private final ChartAxis vertical;
  private final List<Series> series = new ArrayList<>();
  private int width = 580;
  private int height = 330;
  private int coloursUsed;

  public Chart(String title, ChartAxis horizontal, ChartAxis vertical) {
    this.title = title;
    this.horizontal = horizontal;
    this.vertical = vertical;
  }

  /** In pixels; 580 by 330 by default, so that two fit a page side by side. */
  public Chart size(int newWidth, int newHeight) {
    width = newWidth;
    height = newHeight;
    return this;
  }

  /** Joins the points in their order. A series with an empty name is not in the legend. */
  public Chart line(String name, List<Point> points) {
    return add(name, points, Style.LINE, nextColour());
  }

  public Chart scatter(String name, List<Point> points) {
    return add(name, points, Style.POINTS, nextColour());
  }

  /** A dashed line in the colour of the series before it, such as that series' fit. */
  public Chart fit(String name, List<Point> points) {
    return add(name, points, Style.DASHES, series.get(series.size() - 1).colour);
  }

  /** A grey dashed line to compare with, such as the ideal. */
  public Chart guide(String name, List<Point> points) {
    return add(name, points, Style.DASHES, GUIDE_COLOUR);
  }

  /** A ring around a point that is drawn already, such as the one that is chosen. */
  public Chart ring(String name, Point point) {
    return add(name, List.of(point), Style.RING, "currentColor");
  }

  /** A line of the full height, such as a deadline. */
  public Chart limit(String name, double x) {
    series.add(
        new Series(
            name, List.of(new Point(x, Double.NaN)), Style.LIMIT, COLOURS.get(COLOURS.size() - 1)));
    return this;
  }

  public Html toHtml() {
    return Html.of(
        """
        <figure class="chart" style="width: {}px"><figcaption>{}</figcaption>
        {}{}<ul class="legend">{}</ul></figure>""",
        width,
        title,
        drawing("wide", width, height),
        drawing("narrow", NARROW, Math.min(height, NARROW)),
        Html.join(
            series.stream().filter(one -> !one.name.isEmpty()).map(Chart::legendEntry).toList()));
  }

  private Html drawing(String kind, int wide, int high) {
    List<Point> all = series.stream().flatMap(one -> one.points.stream()).toList();
    Plot plot =
        new Plot(
            wide,
            high,
            Scale.fit(horizontal, all.stream().mapToDouble(Point::x)),
            Scale.fit(
                vertical,
                all.stream().flatMapToDouble(p -> DoubleStream.of(p.y(), p.low(), p.high()))));
    List<Html> marks = new ArrayList<>();
    for (Series one : series) {
      marks.add(
          switch (one.style) {
            case LINE, DASHES -> plot.line(one.points, one.colour, one.style == Style.DASHES);
            case RING -> Html.join(one.points.stream().map(plot::ring).toList());
            case LIMIT -> plot.limit(one.points.get(0).x(), one.colour);
            case POINTS -> Html.EMPTY;
          });
      if (one.style == Style.POINTS
          || (one.style == Style.LINE && one.points.size() <= MOST_DOTS)) {
        one.points.forEach(point -> marks.add(plot.dot(point, one.name, one.colour)));
      }
    }
    return Html.of(
        "<svg class=\"{}\" role=\"img\" aria-label=\"{}\" width=\"{}\" height=\"{}\" viewBox=\"0 0 {} {}\">{}{}{}</svg>",
        kind,
        title,
        wide,
        high,
        wide,
        high,
        plot.axes(horizontal.label(), vertical.label()),
        Html.join(marks),
        plot.labels(all));
  }

  private Chart add(String name, List<Point> points, Style style, String colour) {
    List<Point> shown =
        points.stream()
            .filter(p -> horizontal.canShow(p.x()) && vertical.canShow(p.y()))
            .map(
                p ->
                    vertical.canShow(p.low()) && vertical.canShow(p.high())
                        ? p
                        : p.between(p.y(), p.y()))
            .toList();
    series.add(new Series(name, shown, style, colour));
    return this;
  }

  private String nextColour() {
    return COLOURS.get(coloursUsed++ % COLOURS.size());
  }

  private static Html legendEntry(Series one) {
    String sample =
        switch (one.style) {
          case LINE -> "<path d=\"M0 5h22\" stroke-width=\"2\" stroke=\"{}\"/>";
          case RING -> "<circle cx=\"14\" cy=\"5\" r=\"4\" fill=\"none\" stroke=\"{}\"/>";
          case DASHES, LIMIT -> "<path d=\"M0 5h22\" stroke-dasharray=\"5 4\" stroke=\"{}\"/>";
          case POINTS -> "<circle cx=\"14\" cy=\"5\" r=\"4\" fill=\"{}\"/>";
        };
    return Html.of(
        "<li><svg width=\"22\" height=\"10\">{}</svg>{}</li>",
        Html.of(sample, one.colour),
        one.name);
  }
}
