package dev.tessera.collectives.algorithm;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The collectives that combine elements, always in rank order. A long vector is cut into segments
 * that meet on different ranks, so that each rank sends about twice its length however many there
 * are.
 */
record Reductions(PieceTasks tasks, List<Integer> team, Combiner combiner, boolean alongArray) {

  List<Piece> reduce(List<Piece> sent, int root) {
    // Two members gain nothing from segments, and pay for cutting and joining them.
    List<List<Piece>> segments = segmentsOf(operandsOf(sent), team.size() == 2 ? 1 : team.size());
    List<Piece> totals = new ArrayList<>();
    for (int segment = 0; segment < segments.size(); segment++) {
      Tree tree = new Tree(team, segment, segments.size() == 1 ? root : -1);
      totals.add(total(tree, 0, team.size(), segments.get(segment)));
    }
    return totals;
  }

  /** The two halves swap their totals and both combine them, which saves a round. */
  List<List<Piece>> allReduce(List<Piece> sent) {
    int size = team.size();
    List<Piece> operands = operandsOf(sent);
    if (size == 1) return List.of(operands);
    int middle = Tree.middle(0, size);
    Movements movements = new Movements(tasks, team);
    List<List<Piece>> received = movements.listPerMember();
    List<List<Piece>> segments = segmentsOf(operands, middle);
    for (int segment = 0; segment < segments.size(); segment++) {
      Tree tree = new Tree(team, segment, -1);
      Piece left = total(tree, 0, middle, segments.get(segment));
      Piece right = total(tree, middle, size, segments.get(segment));
      movements.spread(tree, 0, middle, combined(left, right, tree.home(0, middle)), received);
      movements.spread(
          tree, middle, size, combined(left, right, tree.home(middle, size)), received);
    }
    return received;
  }

  List<List<Piece>> prefix(List<Piece> sent) {
    List<List<Piece>> received = new Movements(tasks, team).listPerMember();
    List<List<Piece>> segments = segmentsOf(operandsOf(sent), Tree.middle(0, team.size()));
    for (int segment = 0; segment < segments.size(); segment++) {
      List<Piece> operands = segments.get(segment);
      List<Piece> carries = new ArrayList<>();
      sweep(
          new Tree(team, segment, -1),
          0,
          team.size(),
          operands.get(0).slice(0, 0),
          operands,
          carries);
      for (int member = 0; member < team.size(); member++) {
        Piece own = operands.get(member);
        Piece carry = carries.get(member).slice(0, own.count());
        if (!alongArray) {
          received.get(member).add(combined(carry, own, team.get(member)));
        } else if (segment == 0) {
          received.get(member).add(scanned(carry, sent.get(member), false));
        }
      }
    }
    return received;
  }

  /**
   * Gives each member of a subtree the total of all members before it.
   *
   * @return the subtree's own total, unless it ends the team
   */
  private Piece sweep(
      Tree tree, int from, int to, Piece carry, List<Piece> operands, List<Piece> carries) {
    int home = tree.home(from, to);
    Piece here = tasks.moved(carry, home);
    if (to - from == 1) {
      carries.add(here);
      return operands.get(from);
    }
    int middle = Tree.middle(from, to);
    Piece left = tasks.moved(sweep(tree, from, middle, here, operands, carries), home);
    Piece right = sweep(tree, middle, to, combined(here, left, home), operands, carries);
    return to == tree.size() ? right : combined(left, right, home);
  }

  private Piece total(Tree tree, int from, int to, List<Piece> operands) {
    if (to - from == 1) return operands.get(from);
    int middle = Tree.middle(from, to);
    return combined(
        total(tree, from, middle, operands),
        total(tree, middle, to, operands),
        tree.home(from, to));
  }

  private List<Piece> operandsOf(List<Piece> sent) {
    return alongArray
        ? sent.stream().map(piece -> scanned(piece.slice(0, 0), piece, true)).toList()
        : sent;
  }

  /** For each segment, every member's part of it. Tuples stay whole. */
  private List<List<Piece>> segmentsOf(List<Piece> operands, int members) {
    Piece longest = Collections.max(operands, Comparator.comparingInt(Piece::count));
    int count = alongArray ? 1 : Tree.segmentCount(longest.bytes(), members);
    int length = (longest.count() / combiner.width() + count - 1) / count * combiner.width();
    return IntStream.range(0, count)
        .mapToObj(
            segment ->
                operands.stream().map(operand -> operand.slice(segment * length, length)).toList())
        .toList();
  }

  private Piece combined(Piece left, Piece right, int rank) {
    Piece first = tasks.moved(left, rank);
    Piece second = tasks.moved(right, rank);
    if (first.isEmpty() || second.isEmpty()) return first.isEmpty() ? second : first;
    int count = Math.max(first.count(), second.count());
    // A copy that has just arrived is in the cache, and nothing else will read it.
    if (!second.equals(right) && second.count() == count) {
      tasks.updated(OperatorCodelets.pairwise(combiner, first, 1, second, 0), second, first);
      return second;
    }
    if (!first.equals(left) && first.count() == count) {
      tasks.updated(OperatorCodelets.pairwise(combiner, first, 0, second, 1), first, second);
      return first;
    }
    return tasks.computed(
        OperatorCodelets.pairwise(combiner, first, 1, second, 2),
        count,
        rank,
        List.of(first, second));
  }

  /** A piece's running totals, or only the last, after a carry that may be empty. */
  private Piece scanned(Piece carry, Piece piece, boolean lastOnly) {
    if (piece.isEmpty()) return piece;
    return tasks.computed(
        OperatorCodelets.running(combiner, carry, piece, lastOnly),
        lastOnly ? combiner.width() : piece.count(),
        piece.handle().owner(),
        carry.isEmpty() ? List.of(piece) : List.of(piece, carry));
  }
}
