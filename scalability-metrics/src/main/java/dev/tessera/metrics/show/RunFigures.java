package dev.tessera.metrics.show;

import dev.tessera.html.Chart;
import dev.tessera.html.ChartAxis;
import dev.tessera.html.DisplayTable;
import dev.tessera.html.Html;
import dev.tessera.html.Point;
import dev.tessera.metrics.RunMetrics;
import java.util.ArrayList;
import java.util.List;

/** One run, for the report and the tab. */
final class RunFigures {
  private static final int STAGES = 10;

  private RunFigures() {}

  static Html of(RunMetrics run, boolean inSparksUi) {
    DisplayTable details = new DisplayTable("", "");
    RunTables.details(run).forEach(details::row);
    return Html.join(
        Html.paragraph(RunTables.origin(run)),
        Html.notes(RunTables.warnings(run)),
        Html.tiles(RunTables.headlines(run)),
        Html.row(List.of(timeline(run), details.toHtml())),
        Html.row(
            List.of(
                titled("Regions", RunTables.regions(run)),
                titled("Tessera's programs", RunTables.programs(run)),
                titled("Devices, during those programs", RunTables.devices(run)),
                titled("The longest stages", RunTables.stages(run, STAGES, inSparksUi)))));
  }

  private static Html timeline(RunMetrics run) {
    return new Chart(
            "Cores over time",
            ChartAxis.fromZero("seconds since the start"),
            ChartAxis.fromZero("cores"))
        .size(700, 280)
        .line("held", steps(run, run.timeline().heldCores()))
        .line("busy", steps(run, run.timeline().busyCores()))
        .toHtml();
  }

  private static List<Point> steps(RunMetrics run, List<Double> cores) {
    double step = run.timeline().stepMs() / 1e3;
    List<Point> points = new ArrayList<>();
    for (int i = 0; i < cores.size(); i++) {
      points.add(new Point(i * step, cores.get(i)));
      points.add(new Point(Math.min((i + 1) * step, run.time().observedMs() / 1e3), cores.get(i)));
    }
    return points;
  }

  private static Html titled(String title, DisplayTable grid) {
    return grid.isEmpty()
        ? Html.EMPTY
        : Html.of("<figure><figcaption>{}</figcaption>{}</figure>", title, grid.toHtml());
  }
}
