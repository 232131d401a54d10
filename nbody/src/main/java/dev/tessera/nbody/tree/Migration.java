package dev.tessera.nbody.tree;

import dev.tessera.graph.Access;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.RealArrays;
import java.io.Serializable;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Bodies on their way from each block to others. A block fills a parcel for each rank, which starts
 * with where each target's bodies begin in it.
 */
final class Migration {
  /** A body in a region has a frame's values, and then its slot, which is negative once it left. */
  static final int SLOT = Frame.WIDTH;

  static final int WIDTH = Frame.WIDTH + 1;

  /** Tells each body's target. A task's operand 1 is its guide. */
  @FunctionalInterface
  interface Routing extends Serializable {
    int targetOf(double[] guide, double[] bodies, int at);
  }

  private final TaskGraph graph;
  private final int[] owners;
  private final Handle[][] parcels;

  /**
   * Submits the sending.
   *
   * @param moves whether the bodies leave, but for those of a block that is its own target; else
   *     copies of all are sent
   */
  Migration(
      TaskGraph graph,
      Handle[] blocks,
      Handle guide,
      Routing routing,
      int[] owners,
      boolean moves) {
    this.graph = graph;
    this.owners = owners;
    parcels = new Handle[blocks.length][graph.ranks()];
    for (int block = 0; block < blocks.length; block++) {
      Handle from = blocks[block];
      Arrays.setAll(
          parcels[block],
          rank -> graph.create(ElementType.DOUBLE, owners.length + 1, from.owner()));
      List<Access> accesses =
          new ArrayList<>(List.of(moves ? from.readWrite() : from.read(), guide.read()));
      Stream.of(parcels[block]).map(Handle::write).forEach(accesses::add);
      int home = moves ? block : -1;
      graph.submit(
          Codelet.named("emigrate")
              .fillsOutputs()
              .cpu(call -> send(call, routing, owners, home))
              .on(accesses.toArray(Access[]::new)));
    }
  }

  /** What a target's task must read, as its last operands. */
  List<Handle> parcelsFor(int target) {
    return Stream.of(parcels).map(ofBlock -> ofBlock[owners[target]]).toList();
  }

  void discard() {
    Stream.of(parcels).flatMap(Stream::of).forEach(graph::discard);
  }

  /** Those of some bodies that have stayed, and then those that the parcels bring. */
  static double[] receive(CpuCall call, int firstParcel, int target, DoubleBuffer own) {
    List<DoubleBuffer> arrivals = new ArrayList<>();
    int length = 0;
    for (int at = 0; at < own.limit(); at += WIDTH) length += own.get(at + SLOT) < 0 ? 0 : WIDTH;
    for (int operand = firstParcel; operand < call.operandCount(); operand++) {
      DoubleBuffer parcel = call.doubles(operand);
      arrivals.add(parcel.limit((int) parcel.get(target + 1)).position((int) parcel.get(target)));
      length += parcel.remaining();
    }
    DoubleBuffer all = DoubleBuffer.allocate(length);
    for (int from = 0, to = 0; from < own.limit(); from = to + WIDTH) {
      to = from;
      while (to < own.limit() && own.get(to + SLOT) >= 0) to += WIDTH;
      all.put(own.slice(from, to - from));
    }
    arrivals.forEach(all::put);
    return all.array();
  }

  private static void send(CpuCall call, Routing routing, int[] owners, int home) {
    double[] bodies = RealArrays.get(call, 0, ElementType.DOUBLE);
    double[] guide = RealArrays.get(call, 1, ElementType.DOUBLE);
    int[] targets = new int[bodies.length / WIDTH];
    int[] lengths = new int[owners.length];
    for (int body = 0; body < targets.length; body++) {
      targets[body] = routing.targetOf(guide, bodies, WIDTH * body);
      if (targets[body] != home) lengths[targets[body]] += WIDTH;
    }
    int[] next = new int[owners.length];
    DoubleBuffer[] parcels = new DoubleBuffer[call.operandCount() - 2];
    for (int rank = 0; rank < parcels.length; rank++) {
      double[] starts = new double[owners.length + 1];
      starts[0] = starts.length;
      for (int target = 0; target < owners.length; target++) {
        if (owners[target] == rank) next[target] = (int) starts[target];
        starts[target + 1] = starts[target] + (owners[target] == rank ? lengths[target] : 0);
      }
      call.setLength(2 + rank, (int) starts[owners.length]);
      parcels[rank] = call.doubles(2 + rank).put(starts);
    }
    DoubleBuffer stayers = call.doubles(0);
    for (int body = 0; body < targets.length; body++) {
      if (targets[body] == home) continue;
      parcels[owners[targets[body]]].put(next[targets[body]], bodies, WIDTH * body, WIDTH);
      next[targets[body]] += WIDTH;
      if (home >= 0) stayers.put(WIDTH * body + SLOT, -1);
    }
  }
}
