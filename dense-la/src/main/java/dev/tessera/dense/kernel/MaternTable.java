package dev.tessera.dense.kernel;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The Matern correlation f(x) = 2^(1 - nu) x^nu K_nu(x) / Gamma(nu), for any nu, without a Bessel
 * function for each entry. It holds a Chebyshev series of ln f on each quarter of each binade of x.
 * The nearest singularity is at 0, at least nine half-widths away, so 13 terms reach rounding
 * error.
 */
final class MaternTable {
  private static final int TERMS = 13;

  /** A piece is named by a double's bits above these: its exponent and two bits of its fraction. */
  private static final int PIECE_BITS = 50;

  private static final double SMALLEST = 0x1p-60;

  /** From here on f underflows, for every smoothness that is allowed. */
  private static final double LARGEST = 0x1p13;

  private static final long FIRST_PIECE = pieceOf(SMALLEST);

  static final int LENGTH = (int) (pieceOf(LARGEST) - FIRST_PIECE) * TERMS;

  static final String CONSTANTS =
      "#define TABLE_TERMS "
          + TERMS
          + "\n#define TABLE_PIECE_BITS "
          + PIECE_BITS
          + "\n#define TABLE_FIRST_PIECE "
          + FIRST_PIECE
          + "\n#define TABLE_SMALLEST "
          + SMALLEST
          + "\n#define TABLE_LARGEST "
          + LARGEST
          + "\n";

  /** A table takes milliseconds, and a factorization asks for it in every far tile. */
  private static final Map<Double, double[]> RECENT = new ConcurrentHashMap<>();

  private static final int MOST_RECENT = 64;

  private MaternTable() {}

  /** Shared, and so not to be written. */
  static double[] of(double smoothness) {
    if (RECENT.size() > MOST_RECENT) RECENT.clear();
    return RECENT.computeIfAbsent(smoothness, MaternTable::compute);
  }

  private static double[] compute(double smoothness) {
    double[] table = new double[LENGTH];
    // Gamma(nu + 1) / nu, since the tail for a small nu is long.
    double logGamma = logIntegral(smoothness + 1, 0) - Math.log(smoothness);
    double[][] cosines = new double[TERMS][TERMS];
    for (int k = 0; k < TERMS; k++) {
      for (int node = 0; node < TERMS; node++) {
        cosines[k][node] = Math.cos(Math.PI * k * (node + 0.5) / TERMS);
      }
    }
    for (int piece = 0; piece < LENGTH / TERMS; piece++) {
      double from = Double.longBitsToDouble((FIRST_PIECE + piece) << PIECE_BITS);
      double to = Double.longBitsToDouble((FIRST_PIECE + piece + 1) << PIECE_BITS);
      for (int node = 0; node < TERMS; node++) {
        double value =
            logIntegral(smoothness, (from + to + (to - from) * cosines[1][node]) / 2) - logGamma;
        for (int k = 0; k < TERMS; k++) {
          table[piece * TERMS + k] += 2 * value * cosines[k][node] / TERMS;
        }
      }
    }
    return table;
  }

  /** ln f(x), by Clenshaw's recurrence on a table that starts at an offset. */
  static double logarithmAt(double[] table, int offset, double x) {
    if (x == 0 || Double.isNaN(x)) return x;
    if (x >= LARGEST) return Double.NEGATIVE_INFINITY;
    long bits = Double.doubleToRawLongBits(Math.max(x, SMALLEST));
    int first = offset + (int) ((bits >> PIECE_BITS) - FIRST_PIECE) * TERMS;
    double t = (double) (bits & ((1L << PIECE_BITS) - 1)) / (1L << (PIECE_BITS - 1)) - 1;
    double next = 0;
    double afterNext = 0;
    for (int k = TERMS - 1; k > 0; k--) {
      double current = 2 * t * next + (table[first + k] - afterNext);
      afterNext = next;
      next = current;
    }
    return Math.min(0, t * next - afterNext + table[first] / 2);
  }

  /**
   * Gamma(nu) f(x) is the integral of exp(nu u - e^u - x^2 e^-u / 4) over all u. That falls off
   * doubly exponentially, so the trapezoidal rule reaches rounding error with few points.
   */
  private static double logIntegral(double nu, double x) {
    double curvature = Math.hypot(nu, x);
    double rising = (curvature + nu) / 2;
    double falling = x * x / 4 / rising;
    double step = Math.min(0.2, 0.5 / Math.sqrt(curvature));
    double sum = 1;
    for (double direction : new double[] {step, -step}) {
      double term = 1;
      for (int k = 1; term > 1e-19; k++) {
        double u = k * direction;
        term = Math.exp(nu * u - rising * Math.expm1(u) - falling * Math.expm1(-u));
        sum += term;
      }
    }
    return nu * Math.log(rising) - curvature + Math.log(sum * step);
  }

  private static long pieceOf(double x) {
    return Double.doubleToRawLongBits(x) >> PIECE_BITS;
  }
}
