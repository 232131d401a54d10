package dev.tessera.dense.algorithm;

import dev.tessera.dense.kernel.PackedTile;
import dev.tessera.graph.TaskGraph;

/**
 * A row of compressed tiles, all on one rank.
 *
 * @param block its number among the blocks of points
 * @param from the first column that is not known to be zero
 * @param tiles by column, as far as they have been made
 */
@SuppressWarnings("ArrayRecordComponent")
record FactorRow(int block, long firstRow, int size, int owner, int from, PackedTile[] tiles) {
  void dropCopies(TaskGraph graph, int end) {
    for (int k = from; k < end; k++) graph.dropCopies(tiles[k].handle());
  }

  void discard(TaskGraph graph, int end) {
    for (int k = from; k < end; k++) graph.discard(tiles[k].handle());
  }
}
