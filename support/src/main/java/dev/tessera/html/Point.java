package dev.tessera.html;

/**
 * A point of a chart.
 *
 * @param low with {@code high}, the ends of an error bar; both are {@code y} for none
 * @param name shown on hovering
 * @param label written beside the point, where there is room
 */
public record Point(double x, double y, double low, double high, String name, String label) {
  public Point(double x, double y) {
    this(x, y, y, y, "", "");
  }

  public Point between(double lowest, double highest) {
    return new Point(x, y, lowest, highest, name, label);
  }

  public Point named(String text) {
    return new Point(x, y, low, high, text, label);
  }

  /** The label is also the name of a point that has none. */
  public Point labelled(String text) {
    return new Point(x, y, low, high, name.isEmpty() ? text : name, text);
  }
}
