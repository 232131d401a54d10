package dev.tessera.nbody.integration;

import java.util.Arrays;

/** The loops for a lone system, and for a JVM without the Vector API. */
final class PlainLaneLoops implements LaneLoops {
  @Override
  public void predict(Lanes lanes, double share, double[] weights) {
    double[] c = lanes.cells;
    int n = lanes.length;
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int k = Radau.TERMS - 1; k >= 0; k--) sum += weights[k] * c[(Lanes.TERM + k) * n + i];
      double dt = c[Lanes.SUBSTEP * n + i];
      double moved = dt * (share * c[Lanes.VELOCITY * n + i] + dt * sum);
      c[Lanes.TRIAL * n + i] = c[Lanes.POSITION * n + i] + (c[Lanes.LOST_POSITION * n + i] + moved);
    }
  }

  @Override
  public void correct(Lanes lanes, int node, double[] values) {
    double[] c = lanes.cells;
    int n = lanes.length;
    double scale = 1 / values[node];
    for (int i = 0; i < n; i++) {
      double rest = c[Lanes.PULL * n + i];
      for (int k = 0; k < node; k++) rest -= values[k] * c[(Lanes.TERM + k) * n + i];
      c[(Lanes.TERM + node) * n + i] = rest * scale;
    }
  }

  @Override
  public void pull(Lanes lanes, int sources, double softening2) {
    double[] c = lanes.cells;
    int y = lanes.count;
    int z = 2 * y;
    int pull = Lanes.PULL * lanes.length;
    int mass = Lanes.MASS * lanes.length;
    Arrays.fill(c, pull, pull + lanes.length, 0);
    for (int lane = 0; lane < lanes.count; lane++) {
      double nearest = c[mass + z + lane];
      for (int i = lane; i < 3 * y * sources; i += 3 * y) {
        for (int j = i + 3 * y; j < lanes.length; j += 3 * y) {
          double dx = c[j] - c[i];
          double dy = c[j + y] - c[i + y];
          double dz = c[j + z] - c[i + z];
          double apart2 = dx * dx + dy * dy + dz * dz + c[mass + i + y] * c[mass + j + y];
          nearest = Math.min(nearest, apart2);
          double r2 = apart2 + softening2;
          double inverseCube = 1 / (r2 * Math.sqrt(r2));
          double onI = inverseCube * c[mass + j];
          double onJ = inverseCube * c[mass + i];
          c[pull + i] += dx * onI;
          c[pull + i + y] += dy * onI;
          c[pull + i + z] += dz * onI;
          c[pull + j] -= dx * onJ;
          c[pull + j + y] -= dy * onJ;
          c[pull + j + z] -= dz * onJ;
        }
      }
      c[mass + z + lane] = nearest;
    }
  }

  @Override
  public void advance(Lanes lanes, int row, double factor, int rate) {
    int n = lanes.length;
    for (int i = 0; i < n; i++) lanes.cells[row * n + i] += factor * lanes.cells[rate * n + i];
  }
}
