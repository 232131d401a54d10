package dev.tessera.nbody;

import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.lazy.Call;
import dev.tessera.lazy.Computation;
import dev.tessera.lazy.Lazy;
import dev.tessera.lazy.ValueType;
import dev.tessera.memory.Datum;
import dev.tessera.memory.HostMemory;
import dev.tessera.memory.Replica;
import dev.tessera.memory.Traffic;
import dev.tessera.memory.Values;
import dev.tessera.nbody.io.Slice;
import dev.tessera.nbody.model.BlockCut;
import dev.tessera.nbody.model.Blocks;
import dev.tessera.nbody.model.FrameLoop;
import dev.tessera.nbody.model.RealArrays;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** A simulation's state at some steps, or a measure of its blocks, as a value of the lazy plan. */
record FramesType(BlockCut blocks, int width, int frames, int ranks)
    implements ValueType<FramesType.Handles> {
  /** Frames inside a program. */
  record Handles(List<Handle[]> frames) {}

  /** So many frames that a loop makes of others. */
  static Lazy<FramesType> apply(String name, FrameLoop loop, Lazy<FramesType> from, int frames) {
    Computation computation =
        (graph, on) -> {
          Handles made = new Handles(new ArrayList<>(loop.submit(graph, take(graph, on.get(0)))));
          return List.of(made);
        };
    return new Call(from.engine(), name, List.of(from), computation)
        .result(new FramesType(from.type().blocks, from.type().width, frames, from.type().ranks));
  }

  /** The last frame alone. */
  static Lazy<FramesType> last(Lazy<FramesType> of) {
    FrameLoop loop =
        (graph, all) -> {
          all.subList(0, all.size() - 1).stream().flatMap(Stream::of).forEach(graph::discard);
          return all.subList(all.size() - 1, all.size());
        };
    return of.type().frames == 1 ? of : apply("last frame", loop, of, 1);
  }

  /** Fills a rank's blocks of one frame from slices that cover them, and may be narrower. */
  void load(int rank, Iterator<Slice> slices, HostMemory memory, Values kept) {
    int[] bounds = blocks.bounds();
    while (slices.hasNext()) {
      slices
          .next()
          .split(
              bounds,
              (block, part) -> {
                if (blocks.owner(block, ranks) != rank) return;
                Datum known = kept.get(blocks.key(0, block));
                try (Replica replica =
                    known == null
                        ? memory.create(
                            ElementType.DOUBLE, width * blocks.size(block), Traffic.IGNORED)
                        : known.pinOnHost(Datum.Intent.UPDATE, Traffic.IGNORED)) {
                  replica
                      .bytes()
                      .asDoubleBuffer()
                      .put(
                          width * (part.first() - bounds[block]),
                          RealArrays.reshaped(part.values(), part.width(), width));
                  if (known == null) kept.add(blocks.key(0, block), replica.datum());
                }
              });
    }
  }

  @Override
  public Handles input(TaskGraph graph, int input) {
    return new Handles(blocks.input(graph, input, frames, width));
  }

  @Override
  public void keep(TaskGraph graph, Handles value) {
    blocks.keep(graph, value.frames);
  }

  @Override
  public void discard(TaskGraph graph, Handles value) {
    value.frames.stream().flatMap(Stream::of).forEach(graph::discard);
  }

  /** The operand's own handles at its last use, and else copies. */
  private static List<Handle[]> take(TaskGraph graph, Computation.Operand operand) {
    List<Handle[]> own = operand.as(Handles.class).frames;
    List<Handle[]> taken =
        own.stream().map(frame -> operand.lastUse() ? frame : Blocks.copy(graph, frame)).toList();
    if (operand.lastUse()) own.clear();
    return taken;
  }
}
