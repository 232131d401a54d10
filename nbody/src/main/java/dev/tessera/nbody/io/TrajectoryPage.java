package dev.tessera.nbody.io;

import dev.tessera.html.Chart;
import dev.tessera.html.ChartAxis;
import dev.tessera.html.DisplayTable;
import dev.tessera.html.Html;
import dev.tessera.html.Page;
import dev.tessera.html.Point;
import dev.tessera.nbody.model.Frame;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * A simulation as one page: its quantities over time, the bodies' paths, and its settings.
 *
 * @param ids those of the frame's first {@link #MOST_NAMED} bodies
 */
public record TrajectoryPage(
    Progress progress, int bodies, List<Object> ids, List<String> quantities, SnapshotRows shape) {
  /** A chart's most points in a series, which keeps the page small. */
  public static final int MOST_POINTS = 2000;

  public static final int MOST_NAMED = 20;
  private static final int MAP_SIDE = 580;

  public String render() {
    boolean gravity = quantities.contains("energy");
    Frame last = progress.frame();
    Map<String, Object> figures = new LinkedHashMap<>();
    figures.put("Bodies", bodies);
    figures.put("Steps", last.step());
    figures.put("Time", shape.timeOf(last.step()));
    Sample end = progress.samples().get(progress.samples().size() - 1);
    if (gravity) {
      figures.put("Final energy", value(end, "energy"));
      figures.put("Relative energy error", energyError(end));
      if (shape.ensemble() != null) {
        for (String fate : List.of("collided", "escaped", "drifted")) {
          figures.put("Systems " + fate, (long) value(end, fate));
        }
      }
    } else {
      figures.put("Mean squared displacement", value(end, "meanSquaredDisplacement"));
      figures.put("Diffusion, from single steps", value(end, "diffusion"));
      figures.put("Diffusion, from the whole path", value(end, "longTimeDiffusion"));
    }
    DisplayTable settings = new DisplayTable("setting", "value");
    progress.settings().forEach((name, value) -> settings.row(name, value.toString()));
    return Page.of(
        gravity ? "Gravity simulation" : "Brownian dynamics",
        Html.tiles(figures),
        gravity ? conservation() : diffusion(),
        Html.section("Paths", Html.row(List.of(paths(), positions()))),
        Html.section("Settings", settings.toHtml()));
  }

  private Html conservation() {
    Chart energy = overTime("Energy", "energy");
    for (String name : List.of("energy", "kinetic", "potential")) {
      energy.line(name.equals("energy") ? "total" : name, series(sample -> value(sample, name)));
    }
    return Html.section(
        "Conserved quantities",
        Html.row(
            List.of(
                energy.toHtml(),
                overTime("Energy error", "(E - E0) / |E0|")
                    .line("", series(this::energyError))
                    .toHtml(),
                change("Momentum", "p"),
                change("Angular momentum", "l"))));
  }

  private Html diffusion() {
    Chart rates =
        overTime("Diffusion coefficient", "D")
            .line("from single steps", rate("diffusion"))
            .line("from the whole path", rate("longTimeDiffusion"));
    Chart spread =
        overTime("Mean squared displacement", "MSD")
            .line("", series(sample -> value(sample, "meanSquaredDisplacement")));
    return Html.section("Diffusion", Html.row(List.of(spread.toHtml(), rates.toHtml())));
  }

  /** There is none at the start. */
  private List<Point> rate(String quantity) {
    return series(sample -> value(sample, quantity)).stream().skip(1).toList();
  }

  private Html change(String title, String prefix) {
    Chart chart = overTime(title, "change since the start");
    for (String axis : BodyColumns.POSITION) {
      double start = value(progress.samples().get(0), prefix + axis);
      chart.line(axis, series(sample -> value(sample, prefix + axis) - start));
    }
    return chart.toHtml();
  }

  private Html paths() {
    int tracked = progress.samples().get(0).trackedBodies();
    Chart chart = map(tracked < bodies ? "The first " + tracked + " bodies" : "All bodies");
    List<Point> all = new ArrayList<>();
    for (int i = 0; i < tracked; i++) {
      int body = i;
      List<Point> path =
          thinned().stream()
              .map(sample -> new Point(sample.position(body, 0), sample.position(body, 1)))
              .toList();
      chart.line(ids.get(body).toString(), path);
      all.addAll(path);
    }
    return squared(chart, all);
  }

  private Html positions() {
    Frame frame = progress.frame();
    boolean named = frame.bodies() <= MOST_NAMED;
    List<Point> points =
        spread(frame.bodies())
            .mapToObj(
                i ->
                    new Point(frame.get(i, 0), frame.get(i, 1))
                        .labelled(named ? ids.get(i).toString() : ""))
            .toList();
    String some = points.size() < bodies ? " of " + points.size() + " bodies" : "";
    return squared(map("Final positions" + some).scatter("", points), points);
  }

  /** A cross through the origin gives both axes one range, so that a circle stays round. */
  private static Html squared(Chart map, List<Point> points) {
    double reach =
        points.stream()
            .mapToDouble(at -> Math.max(Math.abs(at.x()), Math.abs(at.y())))
            .max()
            .orElse(0);
    return map.guide("", List.of(new Point(-reach, 0), new Point(reach, 0)))
        .guide("", List.of(new Point(0, -reach), new Point(0, reach)))
        .toHtml();
  }

  private List<Point> series(ToDoubleFunction<Sample> height) {
    return thinned().stream()
        .map(sample -> new Point(shape.timeOf(sample.step()), height.applyAsDouble(sample)))
        .toList();
  }

  private List<Sample> thinned() {
    return spread(progress.samples().size()).mapToObj(progress.samples()::get).toList();
  }

  private double energyError(Sample sample) {
    double start = value(progress.samples().get(0), "energy");
    return (value(sample, "energy") - start) / Math.abs(start);
  }

  private double value(Sample sample, String quantity) {
    return sample.quantity(quantities.indexOf(quantity));
  }

  /** Indices evenly from the first to the last. */
  private static IntStream spread(int count) {
    int shown = Math.min(count, MOST_POINTS);
    return IntStream.range(0, shown).map(i -> (int) (i * (count - 1L) / Math.max(1, shown - 1)));
  }

  private static Chart overTime(String title, String label) {
    return new Chart(title, ChartAxis.linear("time"), ChartAxis.linear(label));
  }

  private static Chart map(String title) {
    return new Chart(title, ChartAxis.linear("x"), ChartAxis.linear("y")).size(MAP_SIDE, MAP_SIDE);
  }
}
