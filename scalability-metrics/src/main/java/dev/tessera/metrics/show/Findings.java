package dev.tessera.metrics.show;

import dev.tessera.html.DisplayTable;
import dev.tessera.html.Html;
import dev.tessera.html.Page;
import dev.tessera.metrics.RunMetrics;
import dev.tessera.metrics.compare.Comparison;
import dev.tessera.metrics.compare.Pricing;
import dev.tessera.metrics.cost.Bill;
import dev.tessera.metrics.cost.Catalogue;
import dev.tessera.metrics.cost.Instance;
import dev.tessera.metrics.scaling.Resource;
import dev.tessera.metrics.scaling.Scaling;
import dev.tessera.metrics.scaling.Series;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a report says, in each of its forms.
 *
 * @param scaling has no series if there is nothing to compare
 * @param swept the command of a sweep; empty for a report
 */
public record Findings(List<Priced> runs, Scaling scaling, List<String> notes, String swept) {
  private static final int MOST_NAMED = 3;
  private static final int MAX_DETAILED_RUNS = 100;

  /** A run, and its cost if its instance type is known. */
  public record Priced(RunMetrics run, @Nullable Bill cost) {}

  /** With the comparison and the prices that the runs' own settings ask for. */
  public static Findings of(List<RunMetrics> runs) {
    return of(runs, null, null, Pricing.DEFAULT, List.of());
  }

  /** See {@link Comparison} for {@code per} and {@code region}. */
  public static Findings of(
      List<RunMetrics> runs,
      @Nullable Resource per,
      @Nullable String region,
      Pricing pricing,
      List<String> earlierNotes) {
    List<String> notes = new ArrayList<>(earlierNotes);
    List<Priced> priced =
        runs.stream().map(run -> new Priced(run, pricing.bill(run, notes::add))).toList();
    Scaling all =
        new Comparison(per, region, notes::add)
            .of(runs.size() > 1 || region != null ? runs : List.of());
    List<Series> compared =
        all.series().stream().filter(series -> series.measurements().size() > 1).toList();
    List<String> alone =
        all.series().stream()
            .filter(series -> series.measurements().size() == 1)
            .map(Series::name)
            .toList();
    if (!alone.isEmpty() && runs.size() > 1) {
      notes.add(
          some(alone)
              + ": no scaling, since no other run has that name or those spark.tessera.metrics.labels.");
    }
    List<String> unsized =
        compared.stream()
            .filter(series -> series.diagrams().sizes().contains(""))
            .map(Series::name)
            .toList();
    if (!unsized.isEmpty()) {
      notes.add(
          some(unsized)
              + ": runs that state no size are taken to have done the same work. If they did not, set spark.tessera.metrics.size.");
    }
    return new Findings(priced, new Scaling(all.per(), compared), List.copyOf(notes), "");
  }

  /** The first few names, and how many more there are. */
  static String some(List<String> names) {
    String first = String.join("; ", names.subList(0, Math.min(MOST_NAMED, names.size())));
    return names.size() > MOST_NAMED
        ? first + " and " + (names.size() - MOST_NAMED) + " more"
        : first;
  }

  public String toText() {
    List<String> blocks = new ArrayList<>();
    if (!swept.isEmpty()) blocks.add("Sweep of " + DisplayTable.printable(swept));
    if (runs.size() == 1) blocks.addAll(RunTables.describe(runs.get(0).run));
    if (runs.size() > 1) blocks.add(RunTables.overview(runs).toText());
    DisplayTable costs = CostView.table(runs);
    if (!costs.isEmpty()) blocks.add(costs.toText() + System.lineSeparator() + Bill.TERMS);
    blocks.add(ScalingTables.toText(scaling));
    Stream<String> warnings =
        runs.stream()
            .map(Priced::run)
            .flatMap(
                run ->
                    RunTables.warnings(run).stream()
                        .map(text -> Comparison.nameOf(run) + ": " + text));
    blocks.add(
        Stream.of(warnings, CostView.notes(runs).stream(), notes.stream())
            .flatMap(some -> some.map(note -> "note: " + DisplayTable.printable(note)))
            .collect(Collectors.joining(System.lineSeparator())));
    return blocks.stream()
        .filter(block -> !block.isEmpty())
        .collect(Collectors.joining(System.lineSeparator().repeat(2)));
  }

  /** For Jackson. */
  public Map<String, Object> toFields() {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("runs", runs.stream().map(Findings::fieldsOf).toList());
    fields.put("scaling", scaling);
    fields.put("notes", notes);
    return fields;
  }

  /** A row for each run, with every figure that is a single value. */
  public String toCsv() {
    List<Map<String, @Nullable Object>> rows = new ArrayList<>();
    for (Priced priced : runs) {
      Map<String, @Nullable Object> row = new LinkedHashMap<>();
      fieldsOf(priced).forEach((name, value) -> spread(name, value, row));
      row.keySet().removeAll(Set.of("timing", "cost", "cost.perTflop", "timeline.stepMs"));
      row.put("warnings", String.join(" ", priced.run.warnings()));
      rows.add(row);
    }
    return Csv.of(rows);
  }

  public String toHtml() {
    List<Html> body = new ArrayList<>(List.of(swept.isEmpty() ? Html.EMPTY : Html.command(swept)));
    Highlights.of(this).forEach(sentence -> body.add(Html.paragraph(sentence)));
    if (runs.size() == 1) {
      body.add(
          Html.section(
              runs.get(0).run.identity().appName(), RunFigures.of(runs.get(0).run, false)));
    }
    body.add(ScalingFigures.toHtml(scaling));
    if (runs.size() > 1) {
      body.add(
          Html.section(
              "Runs",
              RunTables.overview(runs).toHtml(),
              Html.join(runs.stream().limit(MAX_DETAILED_RUNS).map(Findings::folded).toList())));
    }
    if (runs.size() > MAX_DETAILED_RUNS) {
      body.add(
          Html.paragraph("Only the first " + MAX_DETAILED_RUNS + " runs are shown in detail."));
    }
    if (!runs.isEmpty()) {
      body.add(
          CostView.section(
              runs,
              Html.EMPTY,
              "Give the report command --instance-type, or run with spark.tessera.metrics.instanceType."));
    }
    if (!notes.isEmpty()) body.add(Html.section("Notes", Html.notes(notes)));
    return Page.of(swept.isEmpty() ? "Tessera report" : "Tessera sweep", Html.join(body));
  }

  /** The body of the tab in Spark's UI, on which the reader can choose the instance type. */
  public static Html toTab(RunMetrics run, @Nullable String instanceType) {
    List<String> types = Catalogue.builtIn().instances().stream().map(Instance::name).toList();
    Pricing pricing =
        instanceType != null && types.contains(instanceType)
            ? new Pricing(Pricing.DEFAULT.tariff(), instanceType, null, null)
            : Pricing.DEFAULT;
    Findings found = of(List.of(run), null, null, pricing, List.of());
    Bill bill = found.runs.get(0).cost;
    List<Html> options =
        types.stream()
            .map(
                type ->
                    Html.of(
                        "<option{}>{}</option>",
                        bill != null && bill.instanceType().equals(type) ? " selected" : "",
                        type))
            .toList();
    Html picker =
        Html.of(
            "<form><label>The workers' type <select name=\"instanceType\">{}</select></label> <button>Price it</button></form>",
            Html.join(options));
    return Html.join(
        RunFigures.of(run, true),
        CostView.section(found.runs, picker, "Choose one."),
        Html.notes(found.notes));
  }

  private static Html folded(Priced priced) {
    RunMetrics.Identity identity = priced.run.identity();
    return Html.of(
        "<details><summary>{} ({})</summary>{}</details>",
        identity.appName(),
        identity.appId(),
        RunFigures.of(priced.run, false));
  }

  private static Map<String, @Nullable Object> fieldsOf(Priced priced) {
    Map<String, @Nullable Object> fields = Records.fields(priced.run);
    fields.put("cost", priced.cost);
    return fields;
  }

  private static void spread(
      String name, @Nullable Object value, Map<String, @Nullable Object> row) {
    if (value instanceof Record record) {
      Records.fields(record).forEach((part, inner) -> spread(name + "." + part, inner, row));
    } else if (value instanceof Map<?, ?> map) {
      map.forEach((key, inner) -> row.put(name + "." + key, inner));
    } else if (!(value instanceof List)) {
      row.put(name, value);
    }
  }
}
