package dev.tessera.dense.kernel;

import dev.tessera.dense.cpu.CpuBlas;
import dev.tessera.dense.error.NotFiniteException;
import dev.tessera.dense.error.SingularException;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.TaskGraph;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Chooses a panel's pivots, on cores. Each piece nominates rows by partial pivoting, and nominees
 * meet in rounds, so that only they travel. The rounds depend on the number of pieces alone.
 */
public final class Tournament {
  private static final int PER_MATCH = 16;

  /**
   * The result.
   *
   * @param factors the L and U of the winning rows
   * @param moves a row for each of the panel's top rows: the row that takes its place, and the
   *     place further down to which it goes, or -1
   */
  public record Pivots(Tile factors, Tile moves) {}

  /** Nominees have their rows' numbers in one more column. */
  private record Match(Tile nominees, Tile factors) {}

  private final TaskGraph graph;
  private final BlasKernels kernels;
  private final ElementType type;
  private final int width;

  private Tournament(TaskGraph graph, BlasKernels kernels, Tile first) {
    this.graph = graph;
    this.kernels = kernels;
    type = first.type();
    width = first.cols();
  }

  /** For a panel that starts on the diagonal. A pivot that is zero or not finite ends the run. */
  public static Pivots play(TaskGraph graph, BlasKernels kernels, List<Tile> pieces) {
    return new Tournament(graph, kernels, pieces.get(0)).play(pieces);
  }

  /** The moves of consecutive panels, as those of one. */
  public static Tile joined(TaskGraph graph, List<Tile> moves) {
    long top = moves.get(0).firstRow();
    int count = moves.stream().mapToInt(Tile::rows).sum();
    Tile all = Tile.create(graph, ElementType.DOUBLE, count, 2, moves.get(0).owner()).at(top, 0);
    graph.submit(
        Codelet.named("join pivots")
            .cpu(call -> join(moves, all, call))
            .on(Stacks.accesses(moves, all)));
    return all;
  }

  private Pivots play(List<Tile> pieces) {
    List<Match> round = new ArrayList<>();
    // A copy, so that no more than the panel leaves a GPU.
    for (Tile piece : pieces) round.add(match(List.of(Elementwise.copyOf(graph, piece))));
    while (round.size() > 1) {
      round.forEach(match -> graph.discard(match.factors.handle()));
      List<Tile> nominees = round.stream().map(Match::nominees).toList();
      round.clear();
      for (int k = 0; k < nominees.size(); k += PER_MATCH) {
        round.add(
            match(List.copyOf(nominees.subList(k, Math.min(k + PER_MATCH, nominees.size())))));
      }
    }
    Match last = round.get(0);
    long top = pieces.get(0).firstRow();
    Tile moves = Tile.create(graph, ElementType.DOUBLE, width, 2, last.factors.owner()).at(top, 0);
    graph.submit(
        Codelet.named("pivots")
            .cpu(call -> conclude(last, moves, call))
            .on(Stacks.accesses(List.of(last.nominees, last.factors), moves)));
    graph.discard(last.nominees.handle());
    return new Pivots(last.factors, moves);
  }

  /** Uses its entrants up. */
  private Match match(List<Tile> entrants) {
    int rows = entrants.stream().mapToInt(Tile::rows).sum();
    int owner = entrants.get(0).owner();
    int kept = Math.min(rows, width);
    Tile work = Tile.create(graph, type, rows, width, owner);
    Match match =
        new Match(
            Tile.create(graph, ElementType.DOUBLE, kept, width + 1, owner),
            Tile.create(graph, type, kept, width, owner));
    graph.submit(
        kernels
            .onCore(
                entrants.size() == 1 ? "getrf" : "getrf of nominees",
                (double) rows * width * width,
                (blas, call) -> nominate(blas, call, entrants, work, match))
            .fillsOutputs()
            .on(Stacks.accesses(entrants, work, match.nominees, match.factors)));
    graph.discard(work.handle());
    entrants.forEach(entrant -> graph.discard(entrant.handle()));
    return match;
  }

  private static void nominate(
      CpuBlas blas, CpuCall call, List<Tile> entrants, Tile work, Match match) {
    int width = work.cols();
    Stacks.stack(call, entrants, work);
    int[] swaps = blas.getrf(work.block(call, entrants.size()));
    int[] order = IntStream.range(0, work.rows()).toArray();
    for (int k = 0; k < swaps.length; k++) {
      int winner = order[swaps[k] - 1];
      order[swaps[k] - 1] = order[k];
      order[k] = winner;
    }
    HostEntries nominees = match.nominees.cells(call, entrants.size() + 1);
    for (int at = 0, first = 0; at < entrants.size(); first += entrants.get(at++).rows()) {
      Tile entrant = entrants.get(at);
      int offset = first;
      int[] places =
          IntStream.range(0, swaps.length)
              .filter(k -> order[k] >= offset && order[k] < offset + entrant.rows())
              .toArray();
      int[] rows = Arrays.stream(places).map(k -> order[k] - offset).toArray();
      nominees.setRows(places, entrant.cells(call, at), rows, 0, entrant.cols());
      for (int k = 0; entrant.cols() == width && k < rows.length; k++) {
        nominees.set(places[k], width, (double) (entrant.firstRow() + rows[k]));
      }
    }
    Elementwise.run(
        Rule.SET,
        work.cells(call, entrants.size()),
        match.factors.cells(call, entrants.size() + 2),
        match.factors.rows(),
        match.factors.cols());
  }

  private static void conclude(Match last, Tile moves, CpuCall call) {
    int width = moves.rows();
    long top = moves.firstRow();
    HostEntries nominees = last.nominees.cells(call, 0);
    HostEntries factors = last.factors.cells(call, 1);
    HostEntries cells = moves.cells(call, 2);
    BitSet stays = new BitSet();
    Deque<Double> vacated = new ArrayDeque<>();
    for (int k = 0; k < width; k++) {
      double pivot = factors.get(k, k);
      if (pivot == 0) throw new SingularException(top + k + 1);
      if (!Double.isFinite(pivot)) {
        throw new NotFiniteException(top + k + 1, top + k + 1, "of the factor");
      }
      double winner = nominees.get(k, width);
      cells.set(k, 0, winner);
      if (winner < top + width) {
        stays.set((int) (winner - top));
      } else {
        vacated.add(winner);
      }
    }
    for (int k = 0; k < width; k++) cells.set(k, 1, stays.get(k) ? -1 : vacated.remove());
  }

  private static void join(List<Tile> moves, Tile all, CpuCall call) {
    Map<Long, Long> origins = new HashMap<>();
    for (int at = 0; at < moves.size(); at++) {
      HostEntries cells = moves.get(at).cells(call, at);
      Map<Long, Long> moved = new HashMap<>();
      for (int k = 0; k < moves.get(at).rows(); k++) {
        long place = moves.get(at).firstRow() + k;
        long taker = (long) cells.get(k, 0);
        moved.put(place, origins.getOrDefault(taker, taker));
        if (cells.get(k, 1) >= 0) {
          moved.put((long) cells.get(k, 1), origins.getOrDefault(place, place));
        }
      }
      origins.putAll(moved);
    }
    HostEntries cells = all.cells(call, moves.size());
    long top = all.firstRow();
    for (int k = 0; k < all.rows(); k++) cells.set(k, 1, -1);
    // What ends further down always started among the top rows.
    origins.forEach(
        (place, origin) -> {
          if (place < top + all.rows()) {
            cells.set((int) (place - top), 0, (double) origin);
          } else {
            cells.set((int) (origin - top), 1, (double) place);
          }
        });
  }
}
