package dev.tessera.metrics.cost;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run cost. Jackson writes it as it stands.
 *
 * @param operation the workers during the operation, by the second: what one more such operation
 *     costs on a cluster that is up anyway
 * @param cluster what is invoiced: every node, the primary too, for the cluster's life and for at
 *     least a minute
 * @param idle the part of the workers' invoice for which they did no work
 * @param perTflop the operation's cost for each 10^12 useful flops; null if they are unknown
 * @param notes where the prices are from, and which are estimates
 */
public record Bill(
    String instanceType,
    int nodes,
    Charge operation,
    Charge cluster,
    Charge idle,
    @Nullable Charge perTflop,
    List<String> notes) {
  /** What the two amounts mean, for wherever both are shown. */
  public static final String TERMS =
      "Operation is what the workers cost during the work, by the second: the price of one more on a cluster that is up anyway."
          + " Whole cluster is the invoice: the workers and the primary node that EMR adds, for as long as the cluster lives and for at least 60 s.";
}
