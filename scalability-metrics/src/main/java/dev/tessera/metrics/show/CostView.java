package dev.tessera.metrics.show;

import dev.tessera.html.Chart;
import dev.tessera.html.ChartAxis;
import dev.tessera.html.DisplayTable;
import dev.tessera.html.Html;
import dev.tessera.html.NumberFormats;
import dev.tessera.html.Point;
import dev.tessera.metrics.RunMetrics;
import dev.tessera.metrics.compare.Comparison;
import dev.tessera.metrics.compare.Pricing;
import dev.tessera.metrics.cost.Bill;
import dev.tessera.metrics.cost.Charge;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The bills of runs, and the front of time against cost. */
final class CostView {
  /** Each has a colour. */
  private static final int MOST_PROBLEMS = 10;

  private CostView() {}

  /** The cheapest operation first. */
  static DisplayTable table(List<Findings.Priced> runs) {
    DisplayTable grid =
        new DisplayTable(
            "application",
            "name",
            "workers",
            "dollars",
            "operation",
            "per TFLOP",
            "whole cluster",
            "of which idle");
    billed(runs)
        .forEach(
            (run, bill) -> {
              grid.row(
                  row(
                      List.of(
                          run.identity().appId(),
                          RunTables.shortName(run),
                          cluster(bill),
                          "with EMR"),
                      bill,
                      Charge::withEmr));
              grid.row(row(List.of("", "", "", "without"), bill, Charge::withoutEmr));
            });
    return grid;
  }

  /** One that holds for only some of the runs names them. */
  static List<String> notes(List<Findings.Priced> runs) {
    Map<RunMetrics, Bill> bills = billed(runs);
    Map<String, List<String>> byNote = new LinkedHashMap<>();
    bills.forEach(
        (run, bill) ->
            bill.notes()
                .forEach(
                    note ->
                        byNote
                            .computeIfAbsent(note, none -> new ArrayList<>())
                            .add(Comparison.nameOf(run))));
    return byNote.entrySet().stream()
        .map(
            note ->
                bills.size() == note.getValue().size()
                    ? note.getKey()
                    : Findings.some(note.getValue()) + ": " + note.getKey())
        .toList();
  }

  /** Unpriced says what to do if no run has a bill. */
  static Html section(List<Findings.Priced> runs, Html picker, String unpriced) {
    DisplayTable table = table(runs);
    if (table.isEmpty()) {
      return Html.section(
          "Cost", Html.paragraph("There is no cost without an instance type. " + unpriced), picker);
    }
    return Html.section(
        "Cost",
        picker,
        table.toHtml(),
        Html.paragraph(Bill.TERMS),
        chart(billed(runs)),
        Html.notes(notes(runs)));
  }

  private static Map<RunMetrics, Bill> billed(List<Findings.Priced> runs) {
    Map<RunMetrics, Bill> bills = new LinkedHashMap<>();
    runs.stream()
        .filter(priced -> priced.cost() != null)
        .sorted(
            Comparator.comparingDouble(
                priced -> Objects.requireNonNull(priced.cost()).operation().withEmr()))
        .forEach(priced -> bills.put(priced.run(), priced.cost()));
    return bills;
  }

  /**
   * All runs or none. Only those of one problem compete, so each problem has a front of its own.
   */
  private static Html chart(Map<RunMetrics, Bill> bills) {
    Map<String, List<Point>> byProblem = new LinkedHashMap<>();
    Set<List<String>> labelled = new HashSet<>();
    bills.forEach(
        (run, bill) -> {
          String problem = Comparison.problem(run);
          Point point =
              new Point(Pricing.operationSeconds(run), bill.operation().withEmr())
                  .named(Comparison.nameOf(run) + " on " + cluster(bill));
          // The legend names the problem, and repetitions lie together.
          byProblem
              .computeIfAbsent(problem, none -> new ArrayList<>())
              .add(
                  labelled.add(List.of(problem, cluster(bill)))
                      ? point.labelled(cluster(bill))
                      : point);
        });
    boolean showsAll =
        byProblem.size() <= MOST_PROBLEMS
            && bills.values().stream().allMatch(bill -> bill.operation().withEmr() > 0);
    if (!showsAll || labelled.size() == byProblem.size()) return Html.EMPTY;
    Chart chart =
        new Chart(
                "Time against cost, and each problem's front (dashed)",
                ChartAxis.log("the operation's seconds"),
                ChartAxis.log("its dollars, with EMR"))
            .size(900, 360);
    byProblem.forEach(
        (problem, points) ->
            chart
                .scatter(problem, points)
                .fit("", unbeaten(points).stream().map(point -> point.labelled("")).toList()));
    return chart.toHtml();
  }

  /** Those that no other is both faster and cheaper than. */
  private static List<Point> unbeaten(List<Point> points) {
    List<Point> front = new ArrayList<>();
    for (Point point :
        points.stream()
            .sorted(Comparator.comparingDouble(Point::x).thenComparingDouble(Point::y))
            .toList()) {
      if (front.isEmpty() || point.y() < front.get(front.size() - 1).y()) front.add(point);
    }
    return front;
  }

  private static String cluster(Bill bill) {
    return bill.nodes() + " x " + bill.instanceType();
  }

  private static Object[] row(List<String> names, Bill bill, ToDoubleFunction<Charge> amount) {
    Function<@Nullable Charge, String> dollars =
        charge ->
            charge == null
                ? NumberFormats.ABSENT
                : "$" + NumberFormats.format(amount.applyAsDouble(charge), 3);
    return Stream.concat(
            names.stream(),
            Stream.of(
                dollars.apply(bill.operation()),
                dollars.apply(bill.perTflop()),
                dollars.apply(bill.cluster()),
                dollars.apply(bill.idle())))
        .toArray();
  }
}
