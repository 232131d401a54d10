package dev.tessera.nbody.model;

import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;

/**
 * Blocks of equal size. Bodies that act on others come first, in blocks of their own, so that
 * passive ones change no sum of theirs.
 */
public record Blocks(int active, int tile, int passive, int passiveTile) implements BlockCut {
  public int activeBlocks() {
    return ceilDiv(active, tile);
  }

  @Override
  public int count() {
    return activeBlocks() + ceilDiv(passive, passiveTile);
  }

  @Override
  public int bodies() {
    return active + passive;
  }

  @Override
  public int first(int block) {
    return block < activeBlocks() ? block * tile : active + (block - activeBlocks()) * passiveTile;
  }

  @Override
  public int size(int block) {
    return block < activeBlocks()
        ? Math.min(tile, active - first(block))
        : Math.min(passiveTile, bodies() - first(block));
  }

  /** Each rank has a run of the active blocks, and a run of the passive ones. */
  @Override
  public int owner(int block, int ranks) {
    int split = activeBlocks();
    return block < split
        ? dealt(block, split, ranks)
        : dealt(block - split, count() - split, ranks);
  }

  /** A frame as it is now. It shares memory until either is written. */
  public static Handle[] copy(TaskGraph graph, Handle[] states) {
    Handle[] copies = new Handle[states.length];
    for (int i = 0; i < states.length; i++) {
      copies[i] = graph.create(states[i].type(), states[i].length(), states[i].owner());
      graph.copy(states[i], copies[i]);
    }
    return copies;
  }

  /** The block that has a slot. */
  public int blockOf(int slot) {
    return slot < active ? slot / tile : activeBlocks() + (slot - active) / passiveTile;
  }

  /** The rank that gets an item, when each gets an equal run of them. */
  public static int dealt(long item, long items, int ranks) {
    return (int) (item * ranks / items);
  }

  public static int ceilDiv(int dividend, int divisor) {
    return (dividend + divisor - 1) / divisor;
  }
}
