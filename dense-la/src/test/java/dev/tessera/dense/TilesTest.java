package dev.tessera.dense;

import dev.tessera.settings.Setting.BlasChoice;
import org.junit.jupiter.api.Nested;

class TilesTest {
  @Nested
  class OnOpenBlas extends CompressionSuite {
    OnOpenBlas() {
      super(BlasChoice.OPENBLAS, 0);
    }
  }

  @Nested
  class OnNetlib extends CompressionSuite {
    OnNetlib() {
      super(BlasChoice.NETLIB, 0);
    }
  }

  @Nested
  class OnTwoGpus extends CompressionSuite {

    OnTwoGpus() {
      super(BlasChoice.OPENBLAS, 2);
    }
  }
}
