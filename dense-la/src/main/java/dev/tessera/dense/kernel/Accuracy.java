package dev.tessera.dense.kernel;

import java.io.Serializable;

/**
 * What a compressed tile may lose.
 *
 * @param error in Frobenius's norm, of the tile of the matrix that is factored
 * @param fp32Norm the largest norm of a factor's tile that keeps within that in FP32
 */
public record Accuracy(double error, double fp32Norm) implements Serializable {
  private static final double FP32_ROUNDING = 0x1p-24;

  /** Beyond this, or its inverse, FP32's range might not do. */
  private static final double FP32_SCALE = 1e20;

  /** Both rounding a tile and summing a row of products in FP32 must keep within their shares. */
  public static Accuracy of(double error, double largestVariance, int tilesAlong) {
    if (error < 1 / FP32_SCALE || largestVariance > FP32_SCALE) return inFp64(error);
    double roundings = error / 8 / FP32_ROUNDING;
    return new Accuracy(
        error, Math.min(roundings / Math.sqrt(largestVariance), Math.sqrt(roundings / tilesAlong)));
  }

  public static Accuracy inFp64(double error) {
    return new Accuracy(error, 0);
  }

  /** What may be left out of each of so many products. */
  double ofEach(int products) {
    return error / 4 / products;
  }
}
