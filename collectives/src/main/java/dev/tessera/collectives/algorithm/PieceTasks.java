package dev.tessera.collectives.algorithm;

import dev.tessera.graph.Access;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuKernel;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Submits the tasks that cut, move and join pieces, and frees the handles that they needed. */
final class PieceTasks {
  private record Placed(Piece piece, int at) {}

  private final TaskGraph graph;
  private final ElementType type;
  private final List<Handle> temporaries = new ArrayList<>();

  PieceTasks(TaskGraph graph, ElementType type) {
    this.graph = graph;
    this.type = type;
  }

  /** The piece on a rank. Only its own elements travel, and a copy shares its memory with none. */
  Piece moved(Piece piece, int rank) {
    if (piece.isEmpty() || piece.handle().owner() == rank) return piece;
    Handle copy = temporary(piece.count(), rank);
    Handle source = compact(piece).handle();
    graph.copy(source, copy);
    graph.dropCopies(source);
    return Piece.all(copy);
  }

  /** The piece as a handle of its own, which can be sent many times with no further copy. */
  Piece compact(Piece piece) {
    return piece.isEmpty() || piece.isWhole() ? piece : detached(piece);
  }

  /** The pieces end to end, on a rank. */
  Piece joined(List<Piece> pieces, int rank) {
    List<Placed> parts = new ArrayList<>();
    int count = 0;
    for (Piece piece : pieces) {
      append(parts, moved(piece, rank), count);
      count += piece.count();
    }
    if (parts.size() <= 1) return parts.isEmpty() ? pieces.get(0) : parts.get(0).piece;
    Handle whole = temporary(count, rank);
    write(parts, whole);
    return Piece.all(whole);
  }

  /** What a codelet writes to its operand 0, given the handles of pieces on the same rank. */
  Piece computed(Codelet codelet, int count, int rank, List<Piece> inputs) {
    Handle result = temporary(count, rank);
    Stream<Access> reads = inputs.stream().map(input -> input.handle().read());
    graph.submit(
        codelet.on(Stream.concat(Stream.of(result.write()), reads).toArray(Access[]::new)));
    return Piece.all(result);
  }

  /** Has a codelet update a whole piece, its operand 0, from another on the same rank. */
  void updated(Codelet codelet, Piece target, Piece other) {
    graph.submit(codelet.on(target.handle().readWrite(), other.handle().read()));
  }

  /** Fills each span with its pieces. All are read before any block is written. */
  void deliver(List<List<Piece>> arriving, List<Span> spans, List<Handle> blocks) {
    List<List<Placed>> parts = new ArrayList<>();
    blocks.forEach(block -> parts.add(new ArrayList<>()));
    for (int i = 0; i < spans.size(); i++) {
      Span span = spans.get(i);
      int filled = 0;
      for (Piece piece : arriving.get(i)) {
        Piece here = moved(piece.slice(0, span.count() - filled), span.rank());
        int at = span.offset() + filled;
        filled += here.count();
        if (!here.handle().equals(blocks.get(span.rank()))) {
          append(parts.get(span.rank()), here, at);
        } else if (here.offset() != at && !here.isEmpty()) {
          append(parts.get(span.rank()), detached(here), at);
        }
      }
    }
    for (int rank = 0; rank < blocks.size(); rank++) write(parts.get(rank), blocks.get(rank));
  }

  /** Each is freed after its own last reader, and not only when the collective ends. */
  void clear() {
    temporaries.forEach(graph::discard);
    temporaries.clear();
  }

  private Piece detached(Piece piece) {
    Handle copy = temporary(piece.count(), piece.handle().owner());
    write(List.of(new Placed(piece, 0)), copy);
    return Piece.all(copy);
  }

  private Handle temporary(int count, int rank) {
    Handle handle = graph.create(type, count, rank);
    temporaries.add(handle);
    return handle;
  }

  /** Adds a piece, or extends the last where one copy can serve both. */
  private static void append(List<Placed> parts, Piece piece, int at) {
    if (piece.isEmpty()) return;
    if (!parts.isEmpty()) {
      Placed last = parts.get(parts.size() - 1);
      Piece before = last.piece;
      if (before.handle().equals(piece.handle())
          && before.offset() + before.count() == piece.offset()
          && last.at + before.count() == at) {
        parts.set(
            parts.size() - 1,
            new Placed(
                new Piece(piece.handle(), before.offset(), before.count() + piece.count()),
                last.at));
        return;
      }
    }
    parts.add(new Placed(piece, at));
  }

  private void write(List<Placed> parts, Handle target) {
    if (parts.isEmpty()) return;
    boolean covered = parts.stream().mapToInt(part -> part.piece.count()).sum() == target.length();
    if (covered && parts.size() == 1 && parts.get(0).piece.isWhole()) {
      graph.copy(parts.get(0).piece.handle(), target);
      return;
    }
    Access[] accesses = new Access[parts.size() + 1];
    accesses[0] = covered ? target.write() : target.readWrite();
    for (int i = 0; i < parts.size(); i++) accesses[i + 1] = parts.get(i).piece.handle().read();
    int size = type.bytes();
    int[] from = parts.stream().mapToInt(part -> part.piece.offset() * size).toArray();
    int[] to = parts.stream().mapToInt(part -> part.at * size).toArray();
    int[] bytes = parts.stream().mapToInt(part -> part.piece.count() * size).toArray();
    CpuKernel copy =
        call -> {
          ByteBuffer out = call.bytes(0);
          for (int i = 0; i < from.length; i++) {
            out.put(to[i], call.bytes(i + 1), from[i], bytes[i]);
          }
        };
    graph.submit(Codelet.named("place").fillsOutputs().cpu(copy).on(accesses));
  }
}
