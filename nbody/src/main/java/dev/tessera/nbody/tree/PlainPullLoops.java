package dev.tessera.nbody.tree;

/** The loops for a JVM without the Vector API, in FP64. */
final class PlainPullLoops implements PullLoops {
  private final double[] window = new double[CELL_FIELDS * STRIDE];

  @Override
  public void set(int at, double value) {
    window[at] = value;
  }

  @Override
  public void pullOfBodies(int count, double[] target, double[] sums, int at) {
    for (int j = 0; j < count; j++) {
      double dx = window[j] - target[0];
      double dy = window[STRIDE + j] - target[1];
      double dz = window[2 * STRIDE + j] - target[2];
      double inverse = 1 / Math.sqrt(dx * dx + dy * dy + dz * dz + target[3]);
      double potential = window[3 * STRIDE + j] * inverse;
      double pull = potential * inverse * inverse;
      sums[at] += dx * pull;
      sums[at + 1] += dy * pull;
      sums[at + 2] += dz * pull;
      sums[at + 3] += potential;
    }
  }

  @Override
  public void pullOfCells(int count, double[] target, double[] sums, int at) {
    double[] w = window;
    for (int j = 0; j < count; j++) {
      double dx = w[j] - target[0];
      double dy = w[STRIDE + j] - target[1];
      double dz = w[2 * STRIDE + j] - target[2];
      double u2 = 1 / (dx * dx + dy * dy + dz * dz + target[3]);
      double sx = w[4 * STRIDE + j] * dx + w[5 * STRIDE + j] * dy + w[6 * STRIDE + j] * dz;
      double sy = w[5 * STRIDE + j] * dx + w[7 * STRIDE + j] * dy + w[8 * STRIDE + j] * dz;
      double sz = w[6 * STRIDE + j] * dx + w[8 * STRIDE + j] * dy + w[9 * STRIDE + j] * dz;
      double along = (dx * sx + dy * sy + dz * sz) * u2;
      double trace = w[4 * STRIDE + j] + w[7 * STRIDE + j] + w[9 * STRIDE + j];
      double potential = w[3 * STRIDE + j] * Math.sqrt(u2);
      double radial = potential * u2 * (1 + u2 * (7.5 * along - 1.5 * trace));
      double aside = -3 * potential * u2 * u2;
      sums[at] += dx * radial + sx * aside;
      sums[at + 1] += dy * radial + sy * aside;
      sums[at + 2] += dz * radial + sz * aside;
      sums[at + 3] += potential * (1 + u2 * (1.5 * along - 0.5 * trace));
      double third = w[10 * STRIDE + j] * potential * u2 * u2;
      double fourth = w[11 * STRIDE + j] * potential * u2 * u2;
      sums[at + 4] += third * third + fourth * fourth * u2;
    }
  }
}
