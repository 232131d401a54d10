package dev.tessera.nbody.tree;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DealTest {
  @Test
  void ranksGetRunsOfRegionsByTheirWork() {
    assertThat(TreeSystem.deal(new double[] {1, 1, 1, 1}, 2)).containsExactly(0, 0, 1, 1);
    assertThat(TreeSystem.deal(new double[] {6, 1, 2, 2, 1}, 2)).containsExactly(0, 1, 1, 1, 1);
    assertThat(TreeSystem.deal(new double[] {1, 1, 1, 3, 3, 0}, 3))
        .containsExactly(0, 0, 0, 1, 2, 2);
  }
}
