package dev.tessera.nbody.tree.vector;

import dev.tessera.nbody.tree.PullLoops;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** The tree's FP64 loops, on the processor's widest vectors. */
public final class DoublePullLoops implements PullLoops {
  private static final VectorSpecies<Double> SPECIES =
      DoubleVector.SPECIES_PREFERRED.length() <= LANES
          ? DoubleVector.SPECIES_PREFERRED
          : DoubleVector.SPECIES_512;

  private final double[] window = new double[CELL_FIELDS * STRIDE];
  private final double[] lanes = new double[SUMS * LANES];

  @Override
  public void set(int at, double value) {
    window[at] = value;
  }

  @Override
  public void pullOfBodies(int count, double[] target, double[] sums, int at) {
    double[] w = window;
    DoubleVector x = DoubleVector.broadcast(SPECIES, target[0]);
    DoubleVector y = DoubleVector.broadcast(SPECIES, target[1]);
    DoubleVector z = DoubleVector.broadcast(SPECIES, target[2]);
    DoubleVector floor = DoubleVector.broadcast(SPECIES, target[3]);
    DoubleVector one = DoubleVector.broadcast(SPECIES, 1.0);
    DoubleVector sumX = DoubleVector.zero(SPECIES);
    DoubleVector sumY = sumX;
    DoubleVector sumZ = sumX;
    DoubleVector depth = sumX;
    for (int j = 0; j < count; j += SPECIES.length()) {
      DoubleVector dx = DoubleVector.fromArray(SPECIES, w, j).sub(x);
      DoubleVector dy = DoubleVector.fromArray(SPECIES, w, STRIDE + j).sub(y);
      DoubleVector dz = DoubleVector.fromArray(SPECIES, w, 2 * STRIDE + j).sub(z);
      DoubleVector inverse = one.div(dx.fma(dx, dy.fma(dy, dz.fma(dz, floor))).sqrt());
      DoubleVector potential = inverse.mul(DoubleVector.fromArray(SPECIES, w, 3 * STRIDE + j));
      DoubleVector pull = potential.mul(inverse.mul(inverse));
      sumX = dx.fma(pull, sumX);
      sumY = dy.fma(pull, sumY);
      sumZ = dz.fma(pull, sumZ);
      depth = depth.add(potential);
    }
    sumX.intoArray(lanes, 0);
    sumY.intoArray(lanes, LANES);
    sumZ.intoArray(lanes, 2 * LANES);
    depth.intoArray(lanes, 3 * LANES);
    DoubleVector.zero(SPECIES).intoArray(lanes, 4 * LANES);
    addLanes(sums, at);
  }

  @Override
  public void pullOfCells(int count, double[] target, double[] sums, int at) {
    double[] w = window;
    DoubleVector x = DoubleVector.broadcast(SPECIES, target[0]);
    DoubleVector y = DoubleVector.broadcast(SPECIES, target[1]);
    DoubleVector z = DoubleVector.broadcast(SPECIES, target[2]);
    DoubleVector floor = DoubleVector.broadcast(SPECIES, target[3]);
    DoubleVector one = DoubleVector.broadcast(SPECIES, 1.0);
    DoubleVector sumX = DoubleVector.zero(SPECIES);
    DoubleVector sumY = sumX;
    DoubleVector sumZ = sumX;
    DoubleVector depth = sumX;
    DoubleVector errors = sumX;
    DoubleVector five = DoubleVector.broadcast(SPECIES, 5.0);
    DoubleVector half = DoubleVector.broadcast(SPECIES, 0.5);
    DoubleVector three = DoubleVector.broadcast(SPECIES, 3.0);
    for (int j = 0; j < count; j += SPECIES.length()) {
      DoubleVector dx = DoubleVector.fromArray(SPECIES, w, j).sub(x);
      DoubleVector dy = DoubleVector.fromArray(SPECIES, w, STRIDE + j).sub(y);
      DoubleVector dz = DoubleVector.fromArray(SPECIES, w, 2 * STRIDE + j).sub(z);
      DoubleVector xx = DoubleVector.fromArray(SPECIES, w, 4 * STRIDE + j);
      DoubleVector xy = DoubleVector.fromArray(SPECIES, w, 5 * STRIDE + j);
      DoubleVector xz = DoubleVector.fromArray(SPECIES, w, 6 * STRIDE + j);
      DoubleVector yy = DoubleVector.fromArray(SPECIES, w, 7 * STRIDE + j);
      DoubleVector yz = DoubleVector.fromArray(SPECIES, w, 8 * STRIDE + j);
      DoubleVector zz = DoubleVector.fromArray(SPECIES, w, 9 * STRIDE + j);
      DoubleVector u2 = one.div(dx.fma(dx, dy.fma(dy, dz.fma(dz, floor))));
      DoubleVector sx = xx.fma(dx, xy.fma(dy, xz.mul(dz)));
      DoubleVector sy = xy.fma(dx, yy.fma(dy, yz.mul(dz)));
      DoubleVector sz = xz.fma(dx, yz.fma(dy, zz.mul(dz)));
      DoubleVector along = dx.fma(sx, dy.fma(sy, dz.mul(sz))).mul(u2);
      DoubleVector trace = xx.add(yy).add(zz);
      DoubleVector potential = u2.sqrt().mul(DoubleVector.fromArray(SPECIES, w, 3 * STRIDE + j));
      DoubleVector pull = potential.mul(u2);
      DoubleVector steep = pull.mul(u2);
      DoubleVector third = steep.mul(DoubleVector.fromArray(SPECIES, w, 10 * STRIDE + j));
      DoubleVector fourth = steep.mul(DoubleVector.fromArray(SPECIES, w, 11 * STRIDE + j));
      errors = third.fma(third, fourth.mul(u2).fma(fourth, errors));
      DoubleVector aside = steep.mul(three);
      DoubleVector radial = along.mul(five).sub(trace).mul(half).fma(aside, pull);
      sumX = dx.fma(radial, sumX).sub(sx.mul(aside));
      sumY = dy.fma(radial, sumY).sub(sy.mul(aside));
      sumZ = dz.fma(radial, sumZ).sub(sz.mul(aside));
      depth = depth.add(along.mul(three).sub(trace).mul(half).fma(pull, potential));
    }
    sumX.intoArray(lanes, 0);
    sumY.intoArray(lanes, LANES);
    sumZ.intoArray(lanes, 2 * LANES);
    depth.intoArray(lanes, 3 * LANES);
    errors.intoArray(lanes, 4 * LANES);
    addLanes(sums, at);
  }

  /** Not reduceLanes, whose order, and so whose last bit, changes when the JIT takes over. */
  private void addLanes(double[] sums, int at) {
    for (int sum = 0; sum < SUMS - 1; sum++) {
      double total = 0;
      for (int lane = 0; lane < SPECIES.length(); lane++) total += lanes[sum * LANES + lane];
      sums[at + sum] += total;
    }
  }
}
