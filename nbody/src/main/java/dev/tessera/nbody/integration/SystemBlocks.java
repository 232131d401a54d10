package dev.tessera.nbody.integration;

import dev.tessera.nbody.model.BlockCut;
import java.util.List;

/**
 * Blocks that cut no system.
 *
 * @param firsts each block's first slot, and then the number of bodies
 */
public record SystemBlocks(List<Integer> firsts) implements BlockCut {
  @Override
  public int count() {
    return firsts.size() - 1;
  }

  @Override
  public int bodies() {
    return firsts.get(count());
  }

  @Override
  public int first(int block) {
    return firsts.get(block);
  }

  @Override
  public int size(int block) {
    return firsts.get(block + 1) - firsts.get(block);
  }

  /** In turn, since neighbouring systems are often alike in their cost. */
  @Override
  public int owner(int block, int ranks) {
    return block % ranks;
  }
}
