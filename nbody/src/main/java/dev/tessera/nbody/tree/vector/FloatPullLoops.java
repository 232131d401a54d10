package dev.tessera.nbody.tree.vector;

import dev.tessera.nbody.tree.PullLoops;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** The tree's FP32 loops, on the processor's widest vectors. */
public final class FloatPullLoops implements PullLoops {
  private static final VectorSpecies<Float> SPECIES =
      FloatVector.SPECIES_PREFERRED.length() <= LANES
          ? FloatVector.SPECIES_PREFERRED
          : FloatVector.SPECIES_512;

  private final float[] window = new float[CELL_FIELDS * STRIDE];
  private final float[] lanes = new float[SUMS * LANES];

  @Override
  public void set(int at, double value) {
    window[at] = (float) value;
  }

  @Override
  public void pullOfBodies(int count, double[] target, double[] sums, int at) {
    float[] w = window;
    FloatVector x = FloatVector.broadcast(SPECIES, (float) target[0]);
    FloatVector y = FloatVector.broadcast(SPECIES, (float) target[1]);
    FloatVector z = FloatVector.broadcast(SPECIES, (float) target[2]);
    FloatVector floor = FloatVector.broadcast(SPECIES, (float) target[3]);
    FloatVector one = FloatVector.broadcast(SPECIES, 1.0f);
    FloatVector sumX = FloatVector.zero(SPECIES);
    FloatVector sumY = sumX;
    FloatVector sumZ = sumX;
    FloatVector depth = sumX;
    FloatVector tides = sumX;
    for (int j = 0; j < count; j += SPECIES.length()) {
      FloatVector dx = FloatVector.fromArray(SPECIES, w, j).sub(x);
      FloatVector dy = FloatVector.fromArray(SPECIES, w, STRIDE + j).sub(y);
      FloatVector dz = FloatVector.fromArray(SPECIES, w, 2 * STRIDE + j).sub(z);
      FloatVector inverse = one.div(dx.fma(dx, dy.fma(dy, dz.fma(dz, floor))).sqrt());
      FloatVector potential = inverse.mul(FloatVector.fromArray(SPECIES, w, 3 * STRIDE + j));
      FloatVector pull = potential.mul(inverse.mul(inverse));
      sumX = dx.fma(pull, sumX);
      sumY = dy.fma(pull, sumY);
      sumZ = dz.fma(pull, sumZ);
      depth = depth.add(potential);
      tides = tides.add(pull);
    }
    sumX.intoArray(lanes, 0);
    sumY.intoArray(lanes, LANES);
    sumZ.intoArray(lanes, 2 * LANES);
    depth.intoArray(lanes, 3 * LANES);
    tides.intoArray(lanes, 5 * LANES);
    FloatVector.zero(SPECIES).intoArray(lanes, 4 * LANES);
    addLanes(sums, at);
  }

  @Override
  public void pullOfCells(int count, double[] target, double[] sums, int at) {
    float[] w = window;
    FloatVector x = FloatVector.broadcast(SPECIES, (float) target[0]);
    FloatVector y = FloatVector.broadcast(SPECIES, (float) target[1]);
    FloatVector z = FloatVector.broadcast(SPECIES, (float) target[2]);
    FloatVector floor = FloatVector.broadcast(SPECIES, (float) target[3]);
    FloatVector one = FloatVector.broadcast(SPECIES, 1.0f);
    FloatVector sumX = FloatVector.zero(SPECIES);
    FloatVector sumY = sumX;
    FloatVector sumZ = sumX;
    FloatVector depth = sumX;
    FloatVector tides = sumX;
    FloatVector errors = sumX;
    FloatVector five = FloatVector.broadcast(SPECIES, 5.0f);
    FloatVector half = FloatVector.broadcast(SPECIES, 0.5f);
    FloatVector three = FloatVector.broadcast(SPECIES, 3.0f);
    for (int j = 0; j < count; j += SPECIES.length()) {
      FloatVector dx = FloatVector.fromArray(SPECIES, w, j).sub(x);
      FloatVector dy = FloatVector.fromArray(SPECIES, w, STRIDE + j).sub(y);
      FloatVector dz = FloatVector.fromArray(SPECIES, w, 2 * STRIDE + j).sub(z);
      FloatVector xx = FloatVector.fromArray(SPECIES, w, 4 * STRIDE + j);
      FloatVector xy = FloatVector.fromArray(SPECIES, w, 5 * STRIDE + j);
      FloatVector xz = FloatVector.fromArray(SPECIES, w, 6 * STRIDE + j);
      FloatVector yy = FloatVector.fromArray(SPECIES, w, 7 * STRIDE + j);
      FloatVector yz = FloatVector.fromArray(SPECIES, w, 8 * STRIDE + j);
      FloatVector zz = FloatVector.fromArray(SPECIES, w, 9 * STRIDE + j);
      FloatVector u2 = one.div(dx.fma(dx, dy.fma(dy, dz.fma(dz, floor))));
      FloatVector sx = xx.fma(dx, xy.fma(dy, xz.mul(dz)));
      FloatVector sy = xy.fma(dx, yy.fma(dy, yz.mul(dz)));
      FloatVector sz = xz.fma(dx, yz.fma(dy, zz.mul(dz)));
      FloatVector along = dx.fma(sx, dy.fma(sy, dz.mul(sz))).mul(u2);
      FloatVector trace = xx.add(yy).add(zz);
      FloatVector potential = u2.sqrt().mul(FloatVector.fromArray(SPECIES, w, 3 * STRIDE + j));
      FloatVector pull = potential.mul(u2);
      FloatVector steep = pull.mul(u2);
      FloatVector third = steep.mul(FloatVector.fromArray(SPECIES, w, 10 * STRIDE + j));
      FloatVector fourth = steep.mul(FloatVector.fromArray(SPECIES, w, 11 * STRIDE + j));
      errors = third.fma(third, fourth.mul(u2).fma(fourth, errors));
      FloatVector aside = steep.mul(three);
      FloatVector radial = along.mul(five).sub(trace).mul(half).fma(aside, pull);
      sumX = dx.fma(radial, sumX).sub(sx.mul(aside));
      sumY = dy.fma(radial, sumY).sub(sy.mul(aside));
      sumZ = dz.fma(radial, sumZ).sub(sz.mul(aside));
      depth = depth.add(along.mul(three).sub(trace).mul(half).fma(pull, potential));
      tides = tides.add(pull);
    }
    sumX.intoArray(lanes, 0);
    sumY.intoArray(lanes, LANES);
    sumZ.intoArray(lanes, 2 * LANES);
    depth.intoArray(lanes, 3 * LANES);
    tides.intoArray(lanes, 5 * LANES);
    errors.intoArray(lanes, 4 * LANES);
    addLanes(sums, at);
  }

  /** Not reduceLanes, whose order, and so whose last bit, changes when the JIT takes over. */
  private void addLanes(double[] sums, int at) {
    for (int sum = 0; sum < SUMS; sum++) {
      float total = 0;
      for (int lane = 0; lane < SPECIES.length(); lane++) total += lanes[sum * LANES + lane];
      sums[at + sum] += total;
    }
  }
}
