package dev.tessera.nbody.integration;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The constants of Everhart's 15th-order method, as in Rein and Spiegel (2015). Over a substep, an
 * acceleration is a sum of eight terms: each a coefficient times Newton's polynomial on the nodes.
 */
final class Radau {
  static final int TERMS = 8;

  /** As shares of a substep, and then its end. */
  static final double[] NODES = {
    0,
    0.05626256053692215,
    0.18024069173689236,
    0.3526247171131696,
    0.5471536263305554,
    0.7342101772154105,
    0.8853209468390958,
    0.9775206135612875,
    1
  };

  /** By node and term: the polynomial's value, and its first and second integrals. */
  static final double[][] VALUES = integrals(0);

  static final double[][] VELOCITIES = integrals(1);
  static final double[][] POSITIONS = integrals(2);

  /** By power and term: the polynomial's coefficients about the start, and about the end. */
  static final double[][] ABOUT_START = coefficients(BigDecimal.ZERO);

  static final double[][] ABOUT_END = coefficients(BigDecimal.ONE);

  private Radau() {}

  /** The same tables, ahead of a kernel's source. */
  static String asCuda() {
    return "#define SHARE "
        + Substeps.SHARE
        + "\n#define SETTLED "
        + Substeps.SETTLED
        + "\n__constant__ double NODES[] = "
        + braced(NODES)
        + ";\n"
        + table("VALUES", VALUES)
        + table("VELOCITIES", VELOCITIES)
        + table("POSITIONS", POSITIONS)
        + table("ABOUT_START", ABOUT_START)
        + table("ABOUT_END", ABOUT_END);
  }

  private static String table(String name, double[][] rows) {
    return Stream.of(rows)
        .map(Radau::braced)
        .collect(
            Collectors.joining(
                ",\n", "__constant__ double " + name + "[][" + TERMS + "] = {", "};\n"));
  }

  private static String braced(double[] row) {
    return DoubleStream.of(row)
        .mapToObj(Double::toString)
        .collect(Collectors.joining(", ", "{", "}"));
  }

  /** Exact, for the nodes as doubles have them: a constant's error would make energy drift. */
  private static BigDecimal[] polynomial(int term, BigDecimal about) {
    BigDecimal[] powers = new BigDecimal[TERMS];
    Arrays.fill(powers, BigDecimal.ZERO);
    powers[0] = BigDecimal.ONE;
    for (int node = 0; node < term; node++) {
      BigDecimal offset = about.subtract(new BigDecimal(NODES[node]));
      for (int m = term; m >= 0; m--) {
        powers[m] = powers[m].multiply(offset).add(m > 0 ? powers[m - 1] : BigDecimal.ZERO);
      }
    }
    return powers;
  }

  private static double[][] coefficients(BigDecimal about) {
    double[][] table = new double[TERMS][TERMS];
    for (int term = 0; term < TERMS; term++) {
      BigDecimal[] powers = polynomial(term, about);
      for (int m = 0; m < TERMS; m++) table[m][term] = powers[m].doubleValue();
    }
    return table;
  }

  private static double[][] integrals(int times) {
    double[][] table = new double[NODES.length][TERMS];
    for (int term = 0; term < TERMS; term++) {
      BigDecimal[] powers = polynomial(term, BigDecimal.ZERO);
      for (int node = 0; node < NODES.length; node++) {
        BigDecimal sum = BigDecimal.ZERO;
        for (int m = 0; m <= term; m++) {
          int divisor = IntStream.rangeClosed(m + 1, m + times).reduce(1, (a, b) -> a * b);
          sum =
              sum.add(
                  powers[m]
                      .multiply(new BigDecimal(NODES[node]).pow(m + times))
                      .divide(BigDecimal.valueOf(divisor), MathContext.DECIMAL128));
        }
        table[node][term] = sum.doubleValue();
      }
    }
    return table;
  }
}
