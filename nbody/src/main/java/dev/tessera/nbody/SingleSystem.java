package dev.tessera.nbody;

import dev.tessera.error.BadInputException;
import dev.tessera.graph.ElementType;
import dev.tessera.nbody.gravity.Attraction;
import dev.tessera.nbody.gravity.ForceCheck;
import dev.tessera.nbody.gravity.ForceLaw;
import dev.tessera.nbody.gravity.GravityLoop;
import dev.tessera.nbody.gravity.GravityModel;
import dev.tessera.nbody.integration.AdaptiveLoop;
import dev.tessera.nbody.io.BodyRuns;
import dev.tessera.nbody.io.BodyTable;
import dev.tessera.nbody.io.SpreadBodies;
import dev.tessera.nbody.model.Blocks;
import dev.tessera.nbody.model.Frame;
import dev.tessera.nbody.model.Moments;
import dev.tessera.nbody.model.Motion;
import dev.tessera.nbody.tree.BarnesHut;
import dev.tessera.settings.Setting;
import dev.tessera.spark.CachedResult;
import dev.tessera.spark.Engine;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** Lays out and runs gravity in which every body feels every other. */
final class SingleSystem {
  /** Every pair of massive blocks, or of regions, is work that each rank plans. */
  private static final int MAX_BLOCKS = 1024;

  /**
   * From so many massive bodies on, a coarse tree is ten times as fast: on cores, and by estimate
   * on GPUs.
   */
  private static final int TREE_PAYS = 60_000;

  private static final int TREE_PAYS_ON_GPUS = 2_000_000;

  /** A body's state thrice, its tree and its pull. */
  private static final double TREE_BYTES_PER_BODY = 300;

  private final Engine engine;
  private final GravitySetup setup;
  private final BodyRuns given;
  private final BodyRuns bodies;
  private final ForceLaw field;
  private final int massive;
  private final boolean tree;
  private final boolean gpus;

  SingleSystem(Engine engine, GravitySetup setup, BodyRuns given) {
    this.engine = engine;
    this.setup = setup;
    this.given = given;
    tree = setup.solver() == Solver.TREE;
    ElementType precision =
        tree ? ElementType.DOUBLE : engine.settings().get(Setting.PRECISION).type();
    if (setup.isAdaptive() && (tree || precision != ElementType.DOUBLE)) {
      throw new BadInputException(
          "The adaptive integrator would take the errors of a tree, or of FP32, for encounters. Use the direct solver in FP64.");
    }
    bodies = setup.placed(given);
    massive = bodies.massive();
    field =
        ForceLaw.of(
            precision,
            setup.g(),
            setup.softening(),
            bodies.each(run -> ForceLaw.Extent.of(run.frame(), setup.softening())));
    if (setup.softening() == 0) requireApart();
    gpus = usesGpus();
  }

  Trajectory run(Schedule schedule, double flopsPerStep) {
    Map<String, Object> physics =
        setup.physics(tree ? "gravity by a tree" : "gravity", given, schedule);
    if (tree) {
      physics.put("tolerance", setup.tolerance());
    } else {
      physics.put("precision", Setting.spell(engine.settings().get(Setting.PRECISION)));
    }
    ProgressRecorder recorder = new ProgressRecorder(engine, schedule, physics, defaultTile());
    Blocks blocks = blocks(recorder.tile());
    advise(schedule, flopsPerStep);
    boolean fused =
        !gpus
            && !tree
            && (setup.isAdaptive() ? AdaptiveLoop.fuses(blocks) : GravityLoop.fuses(blocks));
    Motion motion =
        setup.isAdaptive()
            ? new AdaptiveLoop(blocks, field, schedule.dt(), fused)
            : new GravityLoop(blocks, field, attraction(), setup.splitting(schedule), fused);
    boolean alone = fused && (blocks.passive() == 0 || setup.isAdaptive());
    int ranks =
        alone
            ? engine.settings().fixedRanks().orElse(1)
            : ranks(fused ? (double) schedule.steps() / 16 : 1);
    Stepper stepper =
        new Stepper(
            engine,
            new GravityModel(blocks, field, attraction(), motion),
            ranks,
            schedule,
            recorder,
            flopsPerStep);
    Trajectory run = stepper.run(keeper(stepper.type()), setup.shape(schedule, null));
    noteDrift(run);
    return run;
  }

  double forceError() {
    Blocks blocks = blocks(engine.settings().get(Setting.TILE).orElseGet(this::defaultTile));
    ForceCheck check = new ForceCheck(blocks, field, attraction());
    double[] error = new double[1];
    keeper(new FramesType(blocks, Frame.WIDTH, 1, ranks(1)))
        .withLoaded(
            null,
            start ->
                error[0] =
                    check.error(
                        FramesType.apply("check forces", check, start, 2)
                            .withData(CachedResult::collect)));
    return error[0];
  }

  private Attraction attraction() {
    return tree ? new BarnesHut(setup.tolerance(), gpus) : Attraction.ALL_PAIRS;
  }

  private FrameKeeper keeper(FramesType type) {
    if (bodies instanceof BodyTable table) {
      return new DriverFrames(engine, type, table, table.rowsBySlot());
    }
    SpreadBodies spread = (SpreadBodies) bodies;
    return new SpreadFrames(
        engine, type, spread, spread.slots().slices(Frame.WIDTH, run -> run.frame().values()));
  }

  private int defaultTile() {
    return tree ? BarnesHut.defaultTile(bodies.size()) : GravityLoop.defaultTile(massive, gpus);
  }

  private Blocks blocks(int tile) {
    int massless = bodies.size() - massive;
    Blocks blocks =
        tree
            ? new Blocks(massive, tile, massless, tile)
            : GravityLoop.blocks(massive, tile, massless, gpus);
    int count = tree ? blocks.count() : blocks.activeBlocks();
    if (count > MAX_BLOCKS) {
      throw new BadInputException(
          "A tile of %d cuts the bodies into %d blocks, and the most is %d. Raise it, or leave it unset."
              .formatted(tile, count, MAX_BLOCKS));
    }
    double perBody = tree ? TREE_BYTES_PER_BODY : 3.0 * field.type().bytes() * count;
    engine
        .cluster()
        .requireRoom(
            "Gravity for " + blocks.bodies() + " bodies",
            perBody * blocks.bodies(),
            engine.settings());
    return blocks;
  }

  /** Ranks pay if there is enough to do between two exchanges. */
  private int ranks(double evaluationsPerExchange) {
    double sources =
        tree ? new BarnesHut(setup.tolerance(), gpus).interactionsPerBody(massive) / 8 : massive;
    return engine
        .cluster()
        .ranksFor(sources * bodies.size() * evaluationsPerExchange, engine.settings());
  }

  private void requireApart() {
    List<Object> ids = bodies.coincident(field);
    if (ids.isEmpty()) return;
    throw new StepFailedException(
        0,
        ids,
        "they are at one point%s, where their force is infinite. Move one, or use softening."
            .formatted(field.type() == ElementType.FLOAT ? " in FP32" : ""));
  }

  /** Left to itself, a few massive bodies stay on the cores, where a step needs no launch. */
  private boolean usesGpus() {
    return switch (engine.settings().get(Setting.DEVICE)) {
      case CPU -> false;
      case GPU -> true;
      case AUTO ->
          massive > GravityLoop.SMALLEST_TILE
              && !engine.cluster().gpus().ofAnExecutor(engine.settings()).isEmpty();
    };
  }

  private void advise(Schedule schedule, double flopsPerStep) {
    if (gpus && !tree && !setup.isAdaptive()) {
      engine.adviseOnPrecision(field.type(), flopsPerStep * schedule.steps());
    }
    if (!gpus && bodies.size() > GravityLoop.SMALLEST_TILE) Gravity.noteSlowLoops(engine);
    if (!tree && !setup.isAdaptive() && massive >= (gpus ? TREE_PAYS_ON_GPUS : TREE_PAYS)) {
      engine
          .history()
          .note(
              "For %d massive bodies, --solver tree takes a step at least ten times as fast, if forces may be off by 1%%."
                  .formatted(massive));
    }
  }

  private void noteDrift(Trajectory run) {
    double start = run.first("energy");
    double worst =
        run.measurements().stream()
            .mapToDouble(
                at ->
                    Math.abs(
                        Moments.energyError(
                            Objects.requireNonNull(at.get("energy")).doubleValue() - start,
                            start,
                            run.first("potential"))))
            .max()
            .orElseThrow();
    if (!(worst <= Moments.DRIFT)) {
      engine
          .history()
          .note(
              String.format(
                  Locale.ROOT,
                  "The energy has drifted by %.3g%% of its %.6g, so the paths cannot be trusted. %s",
                  100 * worst,
                  start,
                  setup.cureForDrift()));
    }
  }
}
