package dev.tessera.metrics.show;

import dev.tessera.html.NumberFormats;
import dev.tessera.metrics.RunMetrics;
import dev.tessera.metrics.compare.Comparison;
import dev.tessera.metrics.scaling.Resource;
import dev.tessera.metrics.scaling.Series;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** What a reader of several runs wants to know first, in a sentence each. */
final class Highlights {
  private Highlights() {}

  static List<String> of(Findings findings) {
    List<String> sentences = new ArrayList<>();
    List<RunMetrics> runs = findings.runs().stream().map(Findings.Priced::run).toList();
    if (runs.size() > 1) {
      RunMetrics longest =
          Collections.max(runs, Comparator.comparingLong(run -> run.time().observedMs()));
      sentences.add(
          "Of %d applications, the longest is %s: %s."
              .formatted(
                  runs.size(),
                  Comparison.nameOf(longest),
                  RunTables.time(longest.time().observedMs())));
      RunMetrics idlest =
          Collections.max(
              runs,
              Comparator.comparingDouble(
                  run -> run.capacity().coreSeconds() * (1 - run.capacity().coreUtilization())));
      sentences.add(
          "The most idle core time is that of %s, whose cores were %s busy."
              .formatted(
                  Comparison.nameOf(idlest),
                  NumberFormats.percent(idlest.capacity().coreUtilization())));
      findings.runs().stream()
          .filter(priced -> priced.cost() != null)
          .max(Comparator.comparingDouble(Highlights::invoice))
          .ifPresent(
              dearest ->
                  sentences.add(
                      "The largest invoice is that of %s: $%s."
                          .formatted(
                              Comparison.nameOf(dearest.run()),
                              NumberFormats.format(invoice(dearest), 3))));
    }
    findings
        .scaling()
        .series()
        .forEach(series -> sentences.addAll(speedups(findings.scaling().per(), series)));
    return sentences;
  }

  /** That of the largest size which has one, on the most units. */
  private static List<String> speedups(Resource per, Series series) {
    int fewest = Collections.min(series.diagrams().units());
    return series.cells().stream()
        .filter(cell -> cell.speedup() != null && cell.units() > fewest)
        .reduce((earlier, later) -> later)
        .map(
            cell ->
                "%s%s runs %s times as fast on %s as on %s."
                    .formatted(
                        series.labels().isEmpty()
                            ? "The work"
                            : String.join(", ", series.labels().values()),
                        cell.size().isEmpty() ? "" : " of size " + cell.size(),
                        NumberFormats.format(Objects.requireNonNull(cell.speedup()).value(), 3),
                        per.count(cell.units()),
                        series.baseline()))
        .stream()
        .toList();
  }

  private static double invoice(Findings.Priced priced) {
    return Objects.requireNonNull(priced.cost()).cluster().withEmr();
  }
}
