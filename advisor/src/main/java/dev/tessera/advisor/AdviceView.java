package dev.tessera.advisor;

import dev.tessera.html.Chart;
import dev.tessera.html.ChartAxis;
import dev.tessera.html.DisplayTable;
import dev.tessera.html.Html;
import dev.tessera.html.NumberFormats;
import dev.tessera.html.Page;
import dev.tessera.html.Point;
import dev.tessera.metrics.cost.Bill;
import dev.tessera.metrics.cost.Instance;
import dev.tessera.metrics.sweep.Shell;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Advice for a terminal and for a page. */
public final class AdviceView {
  private static final int DIGITS = 3;
  private static final String NEXT_STEP =
      "To run it on the first of these, with TESSERA_S3 set to a folder on S3:";

  private final Advice advice;
  private final List<Prediction> front;

  private final Function<Prediction, List<String>> flags;

  public AdviceView(Advice advice) {
    this(advice, cluster -> List.of());
  }

  /** With the further flags that renting a cluster at these prices needs. */
  public AdviceView(Advice advice, Function<Prediction, List<String>> flags) {
    this.flags = flags;
    this.advice = advice;
    front = advice.front();
  }

  /**
   * For a terminal.
   *
   * @param all whether to list every cluster, and not only those on the front
   */
  public String toText(boolean all) {
    List<String> parts = new ArrayList<>(List.of(advice.workload() + "\n" + headline()));
    if (!advice.clusters().isEmpty()) {
      String heading = all ? "Every cluster, * on the time-cost front" : "The time-cost front";
      parts.add(heading + "\n" + clusters(all ? advice.clusters() : front).toText());
    }
    DisplayTable pairings = all ? pairings() : gridOf(smallestPairings());
    if (!pairings.isEmpty()) parts.add("Fat against thin\n" + pairings.toText());
    if (!comparisons().isEmpty()) parts.add("Measured\n" + comparisons().toText());
    if (!advice.dropped().isEmpty() && (all || advice.clusters().isEmpty())) {
      parts.add("Dropped\n" + dropped().toText());
    }
    command().ifPresent(line -> parts.add(NEXT_STEP + "\n  " + DisplayTable.printable(line)));
    List<String> notes = new ArrayList<>(notes());
    if (!all) {
      notes.add(
          "%d clusters were simulated and %d dropped; --all lists them."
              .formatted(advice.clusters().size(), advice.dropped().size()));
    }
    parts.add(String.join("\n", notes.stream().map(DisplayTable::printable).toList()));
    return String.join("\n\n", parts);
  }

  public String toPage() {
    return Page.of(
        "Clusters for " + advice.workload(),
        Html.join(headline().lines().map(Html::paragraph).toList()),
        command()
            .map(line -> Html.join(Html.paragraph(NEXT_STEP), Html.command(line)))
            .orElse(Html.EMPTY),
        advice.clusters().isEmpty() ? Html.EMPTY : Html.row(List.of(chart())),
        Html.notes(notes()),
        section("Fat against thin, with as many of the same GPU", pairings()),
        section("Measured beside predicted", comparisons()),
        section("Every cluster, * on the time-cost front", clusters(advice.clusters())),
        section("Dropped", dropped()));
  }

  /** What the reader must know before trusting the figures. */
  public List<String> notes() {
    List<String> notes = new ArrayList<>();
    notes.add("Times are simulated, from cached inputs to the cached result, without start-up.");
    if (advice.clusters().stream().anyMatch(cluster -> cluster.rates().contains("catalogue"))) {
      notes.add(
          "Catalogue rates are published or assumed shares of each device's peak. None was measured on these nodes.");
    }
    if (advice.clusters().stream().anyMatch(Prediction::extrapolated)) {
      notes.add("Times marked ~ are extrapolated from two smaller graphs; --whole simulates all.");
    }
    notes.add("Costs include EMR's fee. " + Bill.TERMS);
    notes.addAll(advice.priceNotes());
    return notes;
  }

  public String verdict() {
    if (front.isEmpty()) return "No cluster suits it. Try other counts with --nodes.";
    Prediction fastest = front.get(front.size() - 1);
    String deadline = NumberFormats.format(advice.deadlineSeconds()) + " s";
    Optional<Prediction> choice = advice.choice();
    if (choice.isEmpty()) {
      return "No cluster finishes within %s. The fastest is %s."
          .formatted(deadline, brief(fastest));
    }
    String within = Double.isFinite(advice.deadlineSeconds()) ? " within " + deadline : "";
    Prediction least =
        advice.clusters().stream()
            .filter(one -> one.seconds() <= advice.deadlineSeconds())
            .min(Comparator.comparingDouble(one -> CostBasis.CLUSTER.dollars(one.cost())))
            .orElseThrow();
    boolean billsLess =
        CostBasis.CLUSTER.dollars(least.cost()) < CostBasis.CLUSTER.dollars(choice.get().cost());
    return "By the cost of the %s, the cheapest%s is %s.%s\nThe fastest is %s."
        .formatted(
            basis(),
            within,
            brief(choice.get()),
            billsLess
                ? "\nThe smallest invoice%s is that of %s.".formatted(within, brief(least))
                : "",
            brief(fastest));
  }

  /** What rents the chosen cluster and runs the workload there. */
  public Optional<String> command() {
    return advice
        .choice()
        .map(
            choice -> {
              List<String> words =
                  new ArrayList<>(
                      List.of(
                          "submit-scripts/emr",
                          "run",
                          "--instance-type",
                          choice.instanceType(),
                          "--nodes",
                          "" + choice.nodes()));
              words.addAll(flags.apply(choice));
              words.add("--");
              words.addAll(advice.workload().arguments());
              return Shell.line(words);
            });
  }

  public Html chart() {
    Chart chart =
        new Chart(
                "Time and cost",
                ChartAxis.log("seconds"),
                ChartAxis.log("dollars for the " + basis()))
            .size(900, 480);
    // First, since earlier labels win where there is not room for all.
    advice
        .choice()
        .ifPresent(choice -> chart.ring("the choice", pointOf(choice).labelled(choice.cluster())));
    chart.guide(
        "the front: none is both faster and cheaper",
        front.stream()
            .map(
                one ->
                    advice.choice().equals(Optional.of(one))
                        ? pointOf(one)
                        : pointOf(one).labelled(one.cluster()))
            .toList());
    for (Instance.Kind kind : Instance.Kind.values()) {
      List<Point> points =
          advice.clusters().stream().filter(one -> one.kind() == kind).map(this::pointOf).toList();
      if (!points.isEmpty()) chart.scatter(legendOf(kind), points);
    }
    if (Double.isFinite(advice.deadlineSeconds())) {
      chart.limit("the deadline", advice.deadlineSeconds());
    }
    return chart.toHtml();
  }

  public DisplayTable pairings() {
    return gridOf(advice.fatVersusThin());
  }

  /** For each model of card, the one with the fewest. */
  private List<FatVersusThin> smallestPairings() {
    Map<String, FatVersusThin> first = new LinkedHashMap<>();
    advice.fatVersusThin().forEach(pairing -> first.putIfAbsent(pairing.gpu(), pairing));
    return List.copyOf(first.values());
  }

  private static DisplayTable gridOf(List<FatVersusThin> pairings) {
    DisplayTable grid =
        new DisplayTable("GPUs", "fat", "seconds", "cost", "thin", "seconds", "cost", "cheaper");
    for (FatVersusThin pairing : pairings) {
      double dearer = Math.max(pairing.fatDollars(), pairing.thinDollars());
      double saving = Math.abs(pairing.fatDollars() - pairing.thinDollars()) / dearer;
      grid.row(
          pairing.gpus() + " x " + pairing.gpu(),
          pairing.fat(),
          number(pairing.fatSeconds()),
          money(pairing.fatDollars()),
          pairing.thin(),
          number(pairing.thinSeconds()),
          money(pairing.thinDollars()),
          (pairing.thinIsCheaper() ? "thin" : "fat") + ", by " + NumberFormats.percent(saving));
    }
    return grid;
  }

  public DisplayTable comparisons() {
    DisplayTable grid =
        new DisplayTable("cluster", "measured s", "runs", "cost", "predicted s", "error", "rates");
    for (Prediction cluster : advice.clusters()) {
      Prediction.Measurement measured = cluster.measured();
      if (measured == null) continue;
      grid.row(
          cluster.cluster(),
          number(measured.seconds()),
          measured.runs(),
          money(advice.basis().dollars(measured.cost())),
          number(cluster.seconds()),
          String.format(Locale.ROOT, "%+.1f%%", 100 * measured.error()),
          cluster.rates());
    }
    return grid;
  }

  public static String money(double dollars) {
    return "$" + (dollars < 1 ? number(dollars) : String.format(Locale.ROOT, "%.2f", dollars));
  }

  private DisplayTable clusters(List<Prediction> shown) {
    DisplayTable grid =
        new DisplayTable(
            "", "cluster", "kind", "GPUs", "seconds", "", "operation", "whole cluster", "rates");
    for (Prediction cluster : shown) {
      grid.row(
          front.contains(cluster) ? "*" : "",
          cluster.cluster(),
          nameOf(cluster.kind()),
          cluster.gpu() == null ? "" : cluster.gpus() + " x " + cluster.gpu(),
          number(cluster.seconds()),
          cluster.extrapolated() ? "~" : "",
          money(cluster.cost().operation().withEmr()),
          money(cluster.cost().cluster().withEmr()),
          cluster.rates());
    }
    return grid;
  }

  private DisplayTable dropped() {
    DisplayTable grid = new DisplayTable("cluster", "why");
    advice
        .dropped()
        .forEach(one -> grid.row(one.nodes() + " x " + one.instanceType(), one.reason()));
    return grid;
  }

  private static Html section(String heading, DisplayTable grid) {
    return grid.isEmpty() ? Html.EMPTY : Html.section(heading, grid.toHtml());
  }

  private String headline() {
    return (front.isEmpty() ? "" : "These times are simulated. ") + verdict();
  }

  private String basis() {
    return advice.basis() == CostBasis.CLUSTER ? "whole cluster" : "operation";
  }

  private static String brief(Prediction cluster) {
    return "%s: %s s, %s for the operation and %s for the whole cluster"
        .formatted(
            DisplayTable.printable(cluster.cluster()),
            number(cluster.seconds()),
            money(cluster.cost().operation().withEmr()),
            money(cluster.cost().cluster().withEmr()));
  }

  private Point pointOf(Prediction cluster) {
    return new Point(cluster.seconds(), advice.basis().dollars(cluster.cost()))
        .named(cluster.cluster());
  }

  private static String legendOf(Instance.Kind kind) {
    return switch (kind) {
      case CPU -> "no GPU";
      case THIN -> "thin: one GPU in a node";
      case FAT -> "fat: several GPUs in a node";
    };
  }

  private static String nameOf(Instance.Kind kind) {
    return kind == Instance.Kind.CPU ? "CPU" : kind.name().toLowerCase(Locale.ROOT);
  }

  private static String number(double value) {
    return NumberFormats.format(value, DIGITS);
  }
}
