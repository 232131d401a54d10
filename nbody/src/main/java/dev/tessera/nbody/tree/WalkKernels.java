package dev.tessera.nbody.tree;

import static dev.tessera.graph.ElementType.DOUBLE;
import static dev.tessera.nbody.tree.RegionKernels.filling;

import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.CpuKernel;
import dev.tessera.graph.GpuKernel;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Task;
import dev.tessera.nbody.model.RealArrays;
import java.io.Serializable;
import java.nio.DoubleBuffer;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The tasks that find a region's forces. Where one takes the cuts and all regions' trees, those
 * come last.
 */
record WalkKernels(ErrorBudget budget, double flopsPerRegion) implements Serializable {

  /** From its own tree and the others' crowns. */
  Task guess(int region, Handle groups, Handle demands, List<Handle> trees) {
    return filling(
            "guess",
            call -> {
              CellTree own = CellTree.of(call.doubles(3 + region));
              double[] coarse = BodyBoxes.of(own, BodyBoxes.coarseSize(own));
              double[] fine = BodyBoxes.of(own, BodyBoxes.GROUP);
              budget.guess(
                  around(call, 2, region, coarse), BodyBoxes.of(own, 4 * BodyBoxes.GROUP), fine);
              RealArrays.replace(call, 0, fine);
              RealArrays.replace(call, 1, BodyBoxes.joined(fine, coarse));
            })
        .on(RealArrays.reading(trees, groups.write(), demands.write()));
  }

  /** Leaves only the groups that must be walked again, and what they demand. */
  Task review(Handle groups, Handle demands, Handle work, Handle pulls) {
    return filling(
            "review",
            call -> {
              double[] walked = RealArrays.get(call, 0, DOUBLE);
              double[] again = budget.tooCoarse(walked, RealArrays.get(call, 3, DOUBLE));
              RealArrays.replace(call, 1, BodyBoxes.joined(again, RealArrays.get(call, 1, DOUBLE)));
              RealArrays.replace(call, 0, again);
              call.doubles(2).put(BodyBoxes.work(walked) + BodyBoxes.work(again));
            })
        .on(groups.readWrite(), demands.readWrite(), work.write(), pulls.read());
  }

  Task export(Handle tree, Handle demands, Handle part) {
    return filling(
            "prune",
            call ->
                new Pruning(RealArrays.get(call, 2, DOUBLE), budget.softening2())
                    .of(call.doubles(1))
                    .store(call, 0))
        .on(part.write(), tree.read(), demands.read());
  }

  /** On a core, where the joined tree need not outlast the task. */
  Task joinAndWalk(int region, Handle pulls, Handle groups, Handle demands, List<Handle> trees) {
    CpuKernel kernel =
        call -> {
          if (call.length(1) == 0) return;
          CellTree tree = around(call, 3, region, RealArrays.get(call, 2, DOUBLE));
          makeRoom(call, 0, call.doubles(4 + region));
          walk(call, tree);
        };
    return Codelet.named("join and walk")
        .flops(flopsPerRegion)
        .cpu(kernel)
        .on(RealArrays.reading(trees, pulls.readWrite(), groups.readWrite(), demands.read()));
  }

  /** It waits for the walk that writes {@code after}, so that few joined trees exist at once. */
  Task join(
      int region, Handle joined, Handle pulls, Handle demands, Handle after, List<Handle> trees) {
    return filling(
            "join trees",
            call -> {
              (call.length(2) == 0
                      ? new CellTree()
                      : around(call, 4, region, RealArrays.get(call, 2, DOUBLE)))
                  .store(call, 0);
              makeRoom(call, 1, call.doubles(5 + region));
            })
        .on(
            RealArrays.reading(
                trees, joined.write(), pulls.readWrite(), demands.read(), after.read()));
  }

  Task walk(Handle pulls, Handle groups, Handle joined) {
    GpuKernel launch =
        call -> {
          if (call.length(1) == 0) return;
          double inFp32 = budget.tolerance() < Walk.LEAST_IN_FP32 ? 0 : budget.tolerance();
          call.launch(
              BarnesHut.CUDA,
              call.length(1) / BodyBoxes.WIDTH,
              BodyBoxes.GROUP,
              call.address(0),
              call.address(1),
              call.address(2),
              budget.softening2(),
              inFp32);
        };
    return Codelet.named("walk")
        .flops(flopsPerRegion)
        .cpu(call -> walk(call, CellTree.of(call.doubles(2))))
        .gpu(launch)
        .on(pulls.readWrite(), groups.readWrite(), joined.read());
  }

  private void walk(CpuCall call, CellTree tree) {
    double[] groups = RealArrays.get(call, 1, DOUBLE);
    new Walk(tree, budget).run(groups, call.doubles(0));
    call.doubles(1).put(groups);
  }

  private static void makeRoom(CpuCall call, int pulls, DoubleBuffer ownTree) {
    call.setLength(pulls, Walk.PULL_WIDTH * CellTree.bodiesOf(ownTree));
  }

  private CellTree around(CpuCall call, int cuts, int region, double[] demands) {
    List<DoubleBuffer> trees =
        IntStream.range(cuts + 1, call.operandCount()).mapToObj(call::doubles).toList();
    return new Pruning(demands, budget.softening2())
        .around(region, trees, RealArrays.get(call, cuts, DOUBLE));
  }
}
