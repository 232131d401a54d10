package dev.tessera.kit;

import dev.tessera.bench.Programs;
import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.kernel.Elementwise;
import dev.tessera.dense.kernel.Entries;
import dev.tessera.dense.kernel.Tile;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuKernel;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.Program;
import dev.tessera.nbody.brownian.BeadKernels;
import dev.tessera.nbody.brownian.BrownianModel;
import dev.tessera.nbody.brownian.Ewald;
import dev.tessera.nbody.brownian.Forces;
import dev.tessera.nbody.brownian.Mobility;
import dev.tessera.nbody.brownian.MobilityTiles;
import dev.tessera.nbody.brownian.NoiseSource;
import dev.tessera.nbody.brownian.OpenSpace;
import dev.tessera.nbody.gravity.Attraction;
import dev.tessera.nbody.gravity.ForceLaw;
import dev.tessera.nbody.gravity.GravityLoop;
import dev.tessera.nbody.gravity.GravityModel;
import dev.tessera.nbody.gravity.Splitting;
import dev.tessera.nbody.integration.BodyRecords;
import dev.tessera.nbody.integration.EnsembleModel;
import dev.tessera.nbody.integration.SystemBlocks;
import dev.tessera.nbody.integration.SystemPhysics;
import dev.tessera.nbody.model.Blocks;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.Orbits;
import dev.tessera.nbody.model.RealArrays;
import dev.tessera.nbody.tree.BarnesHut;
import dev.tessera.random.CounterRandom;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** A check for each kernel of the simulations. A new kernel needs one more line. */
record SimulationCases(ElementType type, int bodies, int bodyTile, int beads, int beadTile) {
  private static final int MASSLESS = 50;
  private static final int GRAVITY_TILE = 1 << 15;

  /** In cubic radii, which keeps the beads dilute. */
  private static final double VOLUME_PER_BEAD = 8000.0 / 30;

  private static final Splitting LEAPFROG = new Splitting(1, List.of(1.0));

  static SimulationCases realistic(ElementType type, int largestOrder) {
    int bodyTile = Math.min(GRAVITY_TILE, Integer.highestOneBit(largestOrder));
    int beadTile = Math.min(BrownianModel.defaultTile(Integer.MAX_VALUE), largestOrder / 16);
    return new SimulationCases(type, bodyTile + bodyTile / 12, bodyTile, beadTile + 7, beadTile);
  }

  List<Check> all() {
    Blocks blocks = new Blocks(bodies, bodyTile, MASSLESS, MASSLESS);
    double box = Math.cbrt(VOLUME_PER_BEAD * beads);
    return List.of(
        new Check("gravity", atRest(blocks), aStep(blocks, type)),
        new Check("potential energy", atRest(blocks), potential(blocks)),
        new Check("tree", atRest(blocks), aTreeStep(blocks)),
        ensemble("adaptive", List.of(), 3),
        ensemble("leapfrog", List.of(1.0), 30),
        brownian("open space", new OpenSpace(), box),
        brownian("periodic", Ewald.of(box, Ewald.defaultSplitting(box, 1e-4), 1e-4), box));
  }

  String shape() {
    return "%d bodies in tiles of %d, %d beads in tiles of %d"
        .formatted(bodies, bodyTile, beads, beadTile);
  }

  static Program aStep(Blocks blocks, ElementType type) {
    return loop(blocks, type, Attraction.ALL_PAIRS).advance(0, List.of(1L)).asProgram(blocks);
  }

  private static GravityLoop loop(Blocks blocks, ElementType type, Attraction attraction) {
    return new GravityLoop(blocks, field(type), attraction, LEAPFROG, false);
  }

  /** Unit masses in the unit cube. */
  static Program atRest(Blocks blocks) {
    return graph -> {
      for (int block = 0; block < blocks.count(); block++) {
        int first = blocks.first(block);
        double mass = block < blocks.activeBlocks() ? 1 : 0;
        Handle state = graph.create(ElementType.DOUBLE, Frame.WIDTH * blocks.size(block), 0);
        Entries entries =
            (field, body) ->
                field == Frame.MASS
                    ? mass
                    : field < 3 ? CounterRandom.of(1).uniform(first + body, field) : 0;
        graph.submit(
            Elementwise.generate(entries, Tile.of(state, 0, 0, Frame.WIDTH, blocks.size(block))));
        graph.keep(blocks.key(0, block), state);
      }
    };
  }

  private Program potential(Blocks blocks) {
    return new GravityModel(
            blocks, field(type), Attraction.ALL_PAIRS, loop(blocks, type, Attraction.ALL_PAIRS))
        .measuring(List.of(0L))
        .asProgram(blocks);
  }

  /** The tolerance chooses the arithmetic. */
  private Program aTreeStep(Blocks blocks) {
    BarnesHut tree = new BarnesHut(type == ElementType.FLOAT ? 1e-3 : 1e-6, true);
    return loop(blocks, ElementType.DOUBLE, tree).advance(0, List.of(1L)).asProgram(blocks);
  }

  /** Stars with two planets, of which some escape. What the integrator carries is not compared. */
  private Check ensemble(String name, List<Double> shares, long steps) {
    int systems = bodies / 10;
    SystemPhysics physics =
        new SystemPhysics(1, 0, new Splitting(1.5 / (double) steps, shares), 1e-2, 3);
    EnsembleModel model = new EnsembleModel(new SystemBlocks(List.of(0, 3 * systems)), physics, 3);
    double[] start =
        IntStream.range(0, systems)
            .mapToObj(
                i ->
                    new double[] {
                      0, 0, 0, 0, 0, 0, 1, 1, 0.1, 0.2, i, 0, i, 1e-3, 2.5, 0.3, 0, 0, 0, 2 * i,
                      1e-3
                    })
            .flatMapToDouble(orbits -> DoubleStream.of(physics.begin(Orbits.placed(orbits, 1, 1))))
            .toArray();
    int narrow = BodyRecords.FIXED_WIDTH;
    return new Check(
        "ensemble, " + name,
        graph -> {
          Handle records = graph.create(ElementType.DOUBLE, 3 * systems * model.width(), 0);
          graph.submit(
              Codelet.named("begin")
                  .cpu(
                      call ->
                          call.doubles(0).put(RealArrays.reshaped(start, narrow, model.width())))
                  .on(records.write()));
          Handle end =
              model
                  .advance(0, List.of(steps))
                  .submit(graph, List.<Handle[]>of(new Handle[] {records}))
                  .get(0)[0];
          CpuKernel cut =
              call ->
                  RealArrays.replace(
                      call,
                      0,
                      RealArrays.reshaped(
                          RealArrays.get(call, 0, ElementType.DOUBLE), model.width(), narrow));
          graph.submit(Codelet.named("end").cpu(cut).on(end.readWrite()));
          graph.keep(0, end);
        });
  }

  private Check brownian(String name, Mobility mobility, double box) {
    BrownianModel model =
        new BrownianModel(
            Programs.layout(3L * beads, 3L * beads, 3 * beadTile, type, Structure.SYMMETRIC, 1),
            Programs.KERNELS,
            new MobilityTiles(mobility, 1 / box, type),
            new NoiseSource(CounterRandom.of(1), false, 0),
            new BeadKernels(1e-2, 1, 1, new Forces(List.of(1.0, 0.0, 0.0), 0, 0, 0, 0, 0), type));
    return new Check(
        "brownian, " + name,
        atRest(model.blocks()),
        model.advance(0, List.of(1L)).asProgram(model.blocks()));
  }

  private static ForceLaw field(ElementType type) {
    return new ForceLaw(type, 1, 0.1, 1, 1);
  }
}
