package dev.tessera.html;

import java.awt.geom.Rectangle2D;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A chart's drawing area: it turns values into pixels and SVG elements. */
final class Plot {
  private static final int TOP = 10;
  private static final int BOTTOM_MARGIN = 42;
  private static final int RIGHT_MARGIN = 24;
  private static final int LETTER_WIDTH = 7;
  private static final int LINE_HEIGHT = 13;

  private final Scale across;
  private final Scale up;
  private final int left;
  private final int right;
  private final int bottom;

  /** The distances from its point at which a label is tried. */
  private static final int[] REACHES = {12, 24, 42, 64};

  /** What labels must keep clear of. */
  private final List<Rectangle2D> taken = new ArrayList<>();

  Plot(int width, int height, Scale across, Scale up) {
    this.across = across;
    this.up = up;
    left = 30 + LETTER_WIDTH * up.labels().stream().mapToInt(String::length).reduce(4, Math::max);
    right = width - RIGHT_MARGIN;
    bottom = height - BOTTOM_MARGIN;
  }

  Html axes(String horizontalLabel, String verticalLabel) {
    List<Html> parts = new ArrayList<>();
    List<String> labels = across.labels();
    int widest = LETTER_WIDTH * (1 + labels.stream().mapToInt(String::length).max().orElse(0));
    int stride = 1 + widest * (labels.size() - 1) / (right - left + 1);
    for (int i = 0; i < labels.size(); i++) {
      double x = x(across.ticks().get(i));
      parts.add(Html.of("<path d=\"M{} {}V{}\" class=\"grid\"/>", x, TOP, bottom));
      if (i % stride == 0) parts.add(text(x, bottom + 16, "middle", labels.get(i)));
    }
    labels = up.labels();
    for (int i = 0; i < labels.size(); i++) {
      double y = y(up.ticks().get(i));
      parts.add(Html.of("<path d=\"M{} {}H{}\" class=\"grid\"/>", left, y, right));
      parts.add(text(left - 6, y + 4, "end", labels.get(i)));
    }
    parts.add(
        Html.of(
            "<path d=\"M{} {}V{}H{}\" fill=\"none\" stroke=\"#7b8794\"/>",
            left,
            TOP,
            bottom,
            right));
    parts.add(text((left + right) / 2.0, bottom + 35, "middle", horizontalLabel));
    parts.add(
        Html.of(
            "<g transform=\"rotate(-90)\">{}</g>",
            text(-(TOP + bottom) / 2.0, 14, "middle", verticalLabel)));
    return Html.join(parts);
  }

  Html line(List<Point> points, String colour, boolean dashed) {
    return Html.of(
        "<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{}\" stroke-dasharray=\"{}\" stroke-linejoin=\"round\"/>",
        points.stream()
            .map(p -> NumberFormats.format(x(p.x())) + "," + NumberFormats.format(y(p.y())))
            .collect(Collectors.joining(" ")),
        colour,
        dashed ? 1.2 : 1.8,
        dashed ? "5 4" : "none");
  }

  Html dot(Point point, String series, String colour) {
    double x = x(point.x());
    taken.add(new Rectangle2D.Double(x - 4, y(point.y()) - 4, 8, 8));
    Html bar =
        point.high() > point.low()
            ? Html.of(
                "<path d=\"M{} {}h8m-4 0V{}m-4 0h8\" fill=\"none\" stroke=\"{}\"/>",
                x - 4,
                y(point.low()),
                y(point.high()),
                colour)
            : Html.EMPTY;
    return Html.of(
        "{}<circle cx=\"{}\" cy=\"{}\" r=\"3.5\" fill=\"{}\"><title>{} ({}, {})</title></circle>",
        bar,
        x,
        y(point.y()),
        colour,
        point.name().isEmpty() ? series : point.name(),
        point.x(),
        point.y());
  }

  Html ring(Point point) {
    return Html.of(
        "<circle cx=\"{}\" cy=\"{}\" r=\"8\" fill=\"none\" stroke=\"currentColor\" stroke-width=\"1.5\"/>",
        x(point.x()),
        y(point.y()));
  }

  Html limit(double value, String colour) {
    return Html.of(
        "<path d=\"M{} {}V{}\" stroke=\"{}\" stroke-dasharray=\"5 4\"/>",
        x(value),
        TOP,
        bottom,
        colour);
  }

  /**
   * Each label takes the nearest place that covers no dot or label. Earlier points choose first.
   */
  Html labels(List<Point> points) {
    return Html.join(
        points.stream().filter(point -> !point.label().isEmpty()).map(this::label).toList());
  }

  private Html label(Point point) {
    double width = (LETTER_WIDTH - 0.5) * point.label().length();
    for (int reach : REACHES) {
      for (int turn = 0; turn < 8; turn++) {
        double sideways = Math.cos(turn * Math.PI / 4);
        double down = Math.sin(turn * Math.PI / 4);
        double x = x(point.x()) + reach * sideways;
        double y = y(point.y()) + reach * down;
        Rectangle2D box =
            new Rectangle2D.Double(
                x + width * (Math.round(sideways) - 1) / 2,
                y + LINE_HEIGHT * (Math.round(down) - 1) / 2.0,
                width,
                LINE_HEIGHT);
        if (!isInside(box) || taken.stream().anyMatch(box::intersects)) continue;
        taken.add(box);
        Html leader =
            Html.of(
                "<path d=\"M{} {}L{} {}\" stroke=\"#7b8794\" stroke-width=\"0.7\"/>",
                x(point.x()),
                y(point.y()),
                x,
                y);
        return Html.join(
            leader, text(box.getCenterX(), box.getMaxY() - 2, "middle", point.label()));
      }
    }
    return Html.EMPTY;
  }

  private boolean isInside(Rectangle2D box) {
    return box.getMinX() > left
        && box.getMaxX() < right + RIGHT_MARGIN
        && box.getMinY() > 0
        && box.getMaxY() < bottom;
  }

  private double x(double value) {
    return left + (right - left) * across.fraction(value);
  }

  private double y(double value) {
    return bottom - (bottom - TOP) * up.fraction(value);
  }

  private static Html text(double x, double y, String anchor, String text) {
    return Html.of("<text x=\"{}\" y=\"{}\" text-anchor=\"{}\">{}</text>", x, y, anchor, text);
  }
}
