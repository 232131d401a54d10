package dev.tessera.nbody.tree;

import static dev.tessera.graph.ElementType.DOUBLE;

import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import dev.tessera.nbody.gravity.ForceLaw;
import dev.tessera.nbody.gravity.GravityKernels;
import dev.tessera.nbody.gravity.MovingBodies;
import dev.tessera.nbody.model.Blocks;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.RealArrays;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The bodies of one frame in regions of space, of which each rank has a run. A rank gets of another
 * region only its crown, and what its own groups demand of the tree.
 */
final class TreeSystem implements MovingBodies {
  /** The regions are dealt anew after the first kick, and then after so many. */
  private static final int KICKS_PER_DEAL = 16;

  /** The joined trees that a rank may hold for its GPUs. */
  private static final int JOINED_AHEAD = 16;

  /** A tolerance so many times the forces' still finds the potential within it. */
  private static final double POTENTIAL_SLACK = 4;

  private final TaskGraph graph;
  private final Blocks blocks;
  private final ForceLaw field;
  private final BarnesHut solver;
  private final RegionKernels kernels;
  private final int count;
  private final Handle[] regions;
  private int[] owners;
  private Handle[] work = {};
  private long kicks;

  TreeSystem(TaskGraph graph, Blocks blocks, ForceLaw field, Handle[] states, BarnesHut solver) {
    this.graph = graph;
    this.blocks = blocks;
    this.field = field;
    this.solver = solver;
    kernels = new RegionKernels(blocks, field);
    count = blocks.count();
    owners = deal(DoubleStream.generate(() -> 1).limit(count).toArray(), graph.ranks());
    regions = new Handle[count];
    for (int i = 0; i < count; i++) {
      regions[i] = graph.create(DOUBLE, Migration.WIDTH * blocks.size(i), owners[i]);
      graph.submit(kernels.number(i, states[i], regions[i]));
      graph.discard(states[i]);
    }
  }

  /** Runs of regions whose work is as near to equal as their middles allow. */
  static int[] deal(double[] work, int ranks) {
    double total = DoubleStream.of(work).sum();
    int[] owners = new int[work.length];
    double before = 0;
    for (int i = 0; i < work.length; before += work[i++]) {
      owners[i] = Math.min(ranks - 1, (int) ((before + work[i] / 2) / total * ranks));
    }
    return owners;
  }

  @Override
  public void drift(double time, long step) {
    for (Handle region : regions) graph.submit(kernels.drift(region, time, step));
  }

  @Override
  public void kick(double time) {
    if (kicks++ % KICKS_PER_DEAL == 1 && graph.ranks() > 1) dealByWork();
    Handle[] pulls = pulls(solver.tolerance(), true);
    for (int i = 0; i < count; i++) graph.submit(kernels.kick(regions[i], pulls[i], time));
    discard(pulls);
  }

  @Override
  public Handle[] binding() {
    Handle[] pulls = pulls(POTENTIAL_SLACK * solver.tolerance(), false);
    Handle[] totals = create(1);
    for (int i = 0; i < count; i++) graph.submit(kernels.bind(regions[i], pulls[i], totals[i]));
    discard(pulls);
    return totals;
  }

  @Override
  public Handle[] frame() {
    Blocks cut = blocks;
    int[] homes = IntStream.range(0, count).map(block -> cut.owner(block, graph.ranks())).toArray();
    Handle noGuide = graph.create(DOUBLE, 1, 0);
    Migration.Routing bySlot = (none, bodies, at) -> cut.blockOf((int) bodies[at + Migration.SLOT]);
    Migration back = new Migration(graph, regions, noGuide, bySlot, homes, false);
    Handle[] states = new Handle[count];
    for (int block = 0; block < count; block++) {
      states[block] = graph.create(DOUBLE, Frame.WIDTH * cut.size(block), homes[block]);
      graph.submit(kernels.putBack(block, states[block], back.parcelsFor(block)));
    }
    back.discard();
    discard(noGuide);
    return states;
  }

  @Override
  public void discard() {
    discard(regions);
    discard(work);
  }

  private void dealByWork() {
    owners = deal(RealArrays.read(graph, List.of(work)), graph.ranks());
    for (int i = 0; i < count; i++) {
      if (regions[i].owner() == owners[i]) continue;
      Handle moved = graph.create(DOUBLE, regions[i].length(), owners[i]);
      graph.copy(regions[i], moved);
      discard(regions[i]);
      regions[i] = moved;
    }
  }

  /** In the order that the regions' bodies then have. */
  private Handle[] pulls(double tolerance, boolean reviewed) {
    Handle[] trees = create(CellTree.HEADER);
    Handle[] crowns = create(CellTree.HEADER);
    Handle cuts = build(trees, crowns);
    ErrorBudget budget = new ErrorBudget(tolerance, field.softening2());
    double flops =
        GravityKernels.FLOPS_PER_INTERACTION
            * solver.interactionsPerBody(blocks.active())
            * blocks.bodies()
            / count;
    WalkKernels first = new WalkKernels(budget, flops);
    Handle[] groups = create(BodyBoxes.WIDTH);
    Handle[] demands = create(BodyBoxes.WIDTH);
    for (int i = 0; i < count; i++) {
      List<Handle> seen = new ArrayList<>(List.of(crowns));
      seen.set(i, trees[i]);
      seen.add(0, cuts);
      graph.submit(first.guess(i, groups[i], demands[i], seen));
    }
    Handle[] pulls = create(Walk.PULL_WIDTH);
    walk(first, cuts, trees, groups, demands, pulls);
    if (reviewed) {
      discard(work);
      work = create(1);
      for (int i = 0; i < count; i++) {
        graph.submit(first.review(groups[i], demands[i], work[i], pulls[i]));
      }
      walk(new WalkKernels(budget, 0), cuts, trees, groups, demands, pulls);
    }
    Stream.of(trees, crowns, groups, demands).forEach(this::discard);
    discard(cuts);
    return pulls;
  }

  /** Returns the cuts. */
  private Handle build(Handle[] trees, Handle[] crowns) {
    Handle[] samples = create(Regions.SAMPLE_WIDTH);
    for (int i = 0; i < count; i++) graph.submit(kernels.sample(regions[i], samples[i]));
    Handle sample = RealArrays.joined(graph, List.of(samples), 0);
    Handle cuts = graph.create(DOUBLE, Regions.CUT_WIDTH * count, 0);
    graph.submit(kernels.cut(sample, cuts));
    Migration.Routing byPlace =
        (guide, bodies, at) -> Regions.regionOf(guide, bodies, at, bodies[at + Migration.SLOT]);
    Migration migration = new Migration(graph, regions, cuts, byPlace, owners, true);
    for (int i = 0; i < count; i++) {
      graph.submit(kernels.build(i, regions[i], trees[i], crowns[i], migration.parcelsFor(i)));
    }
    migration.discard();
    discard(samples);
    discard(sample);
    return cuts;
  }

  private void walk(
      WalkKernels walks,
      Handle cuts,
      Handle[] trees,
      Handle[] groups,
      Handle[] demands,
      Handle[] pulls) {
    Map<Integer, List<Integer>> byRank =
        IntStream.range(0, count)
            .boxed()
            .collect(Collectors.groupingBy(i -> owners[i], TreeMap::new, Collectors.toList()));
    // Every export comes before any walk, so that no rank waits for one behind its own work.
    Map<Integer, List<Handle>> seen = new TreeMap<>();
    byRank.forEach(
        (rank, own) ->
            seen.put(
                rank, exportsTo(rank, own.stream().map(i -> demands[i]).toList(), walks, trees)));
    for (int i = 0; i < count; i++) {
      List<Handle> others = new ArrayList<>(Objects.requireNonNull(seen.get(owners[i])));
      others.add(0, cuts);
      if (!solver.gpus()) {
        graph.submit(walks.joinAndWalk(i, pulls[i], groups[i], demands[i], others));
        continue;
      }
      boolean waits = i >= JOINED_AHEAD && owners[i - JOINED_AHEAD] == owners[i];
      Handle joined = graph.create(DOUBLE, CellTree.HEADER, owners[i]);
      graph.submit(
          walks.join(
              i, joined, pulls[i], demands[i], groups[waits ? i - JOINED_AHEAD : i], others));
      graph.submit(walks.walk(pulls[i], groups[i], joined));
      discard(joined);
    }
    seen.forEach(
        (rank, parts) ->
            parts.stream().filter(part -> part.owner() != rank).forEach(graph::discard));
  }

  /** The trees as a rank reads them: its own whole, and the others pruned. */
  private List<Handle> exportsTo(
      int rank, List<Handle> demands, WalkKernels walks, Handle[] trees) {
    List<Handle> seen = new ArrayList<>(List.of(trees));
    if (demands.size() == count) return seen;
    Handle all = RealArrays.joined(graph, demands, rank);
    for (int i = 0; i < count; i++) {
      if (owners[i] == rank) continue;
      seen.set(i, graph.create(DOUBLE, CellTree.HEADER, owners[i]));
      graph.submit(walks.export(trees[i], all, seen.get(i)));
    }
    discard(all);
    return seen;
  }

  /** A handle for each region, on its rank. Tasks set the lengths that only the bodies tell. */
  private Handle[] create(int length) {
    return IntStream.of(owners)
        .mapToObj(rank -> graph.create(DOUBLE, length, rank))
        .toArray(Handle[]::new);
  }

  private void discard(Handle... handles) {
    Stream.of(handles).forEach(graph::discard);
  }
}
