package dev.tessera.nbody.integration.vector;

import dev.tessera.nbody.integration.LaneLoops;
import dev.tessera.nbody.integration.Lanes;
import java.util.Arrays;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** The loops for lanes that come in whole groups, on the processor's widest vectors. */
public final class VectorLaneLoops implements LaneLoops {
  private static final VectorSpecies<Double> SPECIES =
      DoubleVector.SPECIES_PREFERRED.length() <= GROUP
          ? DoubleVector.SPECIES_PREFERRED
          : DoubleVector.SPECIES_512;

  @Override
  public void predict(Lanes lanes, double share, double[] weights) {
    double[] c = lanes.cells;
    int n = lanes.length;
    for (int i = 0; i < n; i += SPECIES.length()) {
      DoubleVector sum = DoubleVector.zero(SPECIES);
      for (int k = weights.length - 1; k >= 0; k--) {
        sum = sum.add(DoubleVector.fromArray(SPECIES, c, (Lanes.TERM + k) * n + i).mul(weights[k]));
      }
      DoubleVector dt = DoubleVector.fromArray(SPECIES, c, Lanes.SUBSTEP * n + i);
      DoubleVector moved =
          DoubleVector.fromArray(SPECIES, c, Lanes.VELOCITY * n + i)
              .mul(share)
              .add(dt.mul(sum))
              .mul(dt);
      DoubleVector.fromArray(SPECIES, c, Lanes.LOST_POSITION * n + i)
          .add(moved)
          .add(DoubleVector.fromArray(SPECIES, c, Lanes.POSITION * n + i))
          .intoArray(c, Lanes.TRIAL * n + i);
    }
  }

  @Override
  public void correct(Lanes lanes, int node, double[] values) {
    double[] c = lanes.cells;
    int n = lanes.length;
    double scale = 1 / values[node];
    for (int i = 0; i < n; i += SPECIES.length()) {
      DoubleVector rest = DoubleVector.fromArray(SPECIES, c, Lanes.PULL * n + i);
      for (int k = 0; k < node; k++) {
        rest =
            rest.sub(DoubleVector.fromArray(SPECIES, c, (Lanes.TERM + k) * n + i).mul(values[k]));
      }
      rest.mul(scale).intoArray(c, (Lanes.TERM + node) * n + i);
    }
  }

  @Override
  public void pull(Lanes lanes, int sources, double softening2) {
    int stride = 3 * lanes.count;
    Arrays.fill(lanes.cells, Lanes.PULL * lanes.length, (Lanes.PULL + 1) * lanes.length, 0);
    for (int i = 0; i < stride * sources; i += stride) {
      for (int j = i + stride; j < lanes.length; j += stride) pullPair(lanes, i, j, softening2);
    }
  }

  @Override
  public void advance(Lanes lanes, int row, double factor, int rate) {
    double[] c = lanes.cells;
    int n = lanes.length;
    for (int i = 0; i < n; i += SPECIES.length()) {
      DoubleVector.fromArray(SPECIES, c, rate * n + i)
          .mul(factor)
          .add(DoubleVector.fromArray(SPECIES, c, row * n + i))
          .intoArray(c, row * n + i);
    }
  }

  private static void pullPair(Lanes lanes, int first, int second, double softening2) {
    double[] c = lanes.cells;
    int y = lanes.count;
    int z = 2 * y;
    int pull = Lanes.PULL * lanes.length;
    int mass = Lanes.MASS * lanes.length;
    for (int lane = 0; lane < y; lane += SPECIES.length()) {
      int i = first + lane;
      int j = second + lane;
      DoubleVector dx =
          DoubleVector.fromArray(SPECIES, c, j).sub(DoubleVector.fromArray(SPECIES, c, i));
      DoubleVector dy =
          DoubleVector.fromArray(SPECIES, c, j + y).sub(DoubleVector.fromArray(SPECIES, c, i + y));
      DoubleVector dz =
          DoubleVector.fromArray(SPECIES, c, j + z).sub(DoubleVector.fromArray(SPECIES, c, i + z));
      DoubleVector apart2 =
          dx.mul(dx)
              .add(dy.mul(dy))
              .add(dz.mul(dz))
              .add(
                  DoubleVector.fromArray(SPECIES, c, mass + i + y)
                      .mul(DoubleVector.fromArray(SPECIES, c, mass + j + y)));
      apart2.min(DoubleVector.fromArray(SPECIES, c, mass + z + lane)).intoArray(c, mass + z + lane);
      DoubleVector r2 = apart2.add(softening2);
      DoubleVector inverseCube = DoubleVector.broadcast(SPECIES, 1.0).div(r2.mul(r2.sqrt()));
      DoubleVector onI = inverseCube.mul(DoubleVector.fromArray(SPECIES, c, mass + j));
      DoubleVector onJ = inverseCube.mul(DoubleVector.fromArray(SPECIES, c, mass + i));
      DoubleVector.fromArray(SPECIES, c, pull + i).add(dx.mul(onI)).intoArray(c, pull + i);
      DoubleVector.fromArray(SPECIES, c, pull + i + y).add(dy.mul(onI)).intoArray(c, pull + i + y);
      DoubleVector.fromArray(SPECIES, c, pull + i + z).add(dz.mul(onI)).intoArray(c, pull + i + z);
      DoubleVector.fromArray(SPECIES, c, pull + j).sub(dx.mul(onJ)).intoArray(c, pull + j);
      DoubleVector.fromArray(SPECIES, c, pull + j + y).sub(dy.mul(onJ)).intoArray(c, pull + j + y);
      DoubleVector.fromArray(SPECIES, c, pull + j + z).sub(dz.mul(onJ)).intoArray(c, pull + j + z);
    }
  }
}
