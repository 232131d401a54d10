package dev.tessera.dense;

import dev.tessera.Tessera;

class NetlibTest extends NumericalSuite {
  @Override
  Tessera configure(Tessera defaults) {
    return defaults.with("blas", "netlib");
  }
}
