package dev.tessera.dense.kernel;

import java.io.Serializable;

/** A matrix as a pure function of position, counted from 0. */
@FunctionalInterface
public interface Entries extends Serializable {
  double at(long row, long col);
}
