package dev.tessera.nbody.gravity;

import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.nbody.model.Blocks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The bodies of one frame as handles, and the loops over their blocks. Each pair of blocks is one
 * task, and each block adds up its parts in one fixed order, so no bit depends on the ranks.
 */
final class BlockSystem implements MovingBodies {
  @FunctionalInterface
  private interface PairAction {
    void on(int i, int j, int rank);
  }

  private final TaskGraph graph;
  private final Blocks blocks;
  private final GravityKernels kernels;
  private final Handle[] states;
  private final Handle[] sources;

  BlockSystem(TaskGraph graph, Blocks blocks, ForceLaw field, Handle[] states) {
    this.graph = graph;
    this.blocks = blocks;
    kernels = new GravityKernels(field);
    this.states = states;
    sources = new Handle[states.length];
    Arrays.setAll(sources, i -> graph.create(field.type(), 4 * blocks.size(i), states[i].owner()));
  }

  @Override
  public void drift(double time, long step) {
    for (int i = 0; i < states.length; i++) {
      graph.submit(kernels.drift(states[i], sources[i], time, step, blocks.first(i)));
    }
  }

  @Override
  public void kick(double time) {
    PartialAccelerations parts =
        new PartialAccelerations(graph, kernels.field().type(), states.length);
    forEachMassivePair(
        (i, j, rank) -> {
          Handle ofI = newPart(parts, i, rank);
          graph.submit(
              i == j
                  ? kernels.attractWithin(sources[i], ofI)
                  : kernels.attract(sources[i], sources[j], ofI, newPart(parts, j, rank)));
        });
    for (int i = blocks.activeBlocks(); i < states.length; i++) {
      for (int j = 0; j < blocks.activeBlocks(); j++) {
        Handle part = newPart(parts, i, states[i].owner());
        graph.submit(kernels.attractMassless(sources[i], sources[j], part));
      }
    }
    parts.bundle();
    for (int i = 0; i < states.length; i++) {
      if (!parts.of(i).isEmpty()) graph.submit(kernels.kick(states[i], parts.of(i), time));
    }
    parts.discard();
  }

  @Override
  public Handle[] binding() {
    List<List<Handle>> shares =
        Stream.<List<Handle>>generate(ArrayList::new).limit(states.length).toList();
    forEachMassivePair(
        (i, j, rank) -> {
          Handle share = graph.create(ElementType.DOUBLE, blocks.size(i), rank);
          graph.submit(kernels.bind(sources[i], sources[j], share));
          shares.get(i).add(share);
        });
    Handle[] totals = new Handle[blocks.activeBlocks()];
    for (int i = 0; i < totals.length; i++) {
      totals[i] = graph.create(ElementType.DOUBLE, 1, states[i].owner());
      graph.submit(GravityKernels.total(shares.get(i), totals[i]));
      shares.get(i).forEach(graph::discard);
    }
    return totals;
  }

  @Override
  public Handle[] frame() {
    return Blocks.copy(graph, states);
  }

  @Override
  public void discard() {
    Stream.of(states, sources).flatMap(Arrays::stream).forEach(graph::discard);
  }

  /**
   * Each block meets itself and the half of the ring that follows it. Ranks get equal runs of these
   * pairs, which keeps most tasks beside their first block.
   */
  private void forEachMassivePair(PairAction action) {
    int count = blocks.activeBlocks();
    long pairs = count * (count + 1L) / 2;
    long pair = 0;
    for (int i = 0; i < count; i++) {
      int reach = (2 * i < count ? count : count - 1) / 2;
      for (int ahead = 0; ahead <= reach; ahead++) {
        action.on(i, (i + ahead) % count, Blocks.dealt(pair++, pairs, graph.ranks()));
      }
    }
  }

  private Handle newPart(PartialAccelerations parts, int block, int rank) {
    return parts.add(block, 3 * blocks.size(block), rank, states[block].owner());
  }
}
