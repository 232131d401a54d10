package dev.tessera.nbody;

import dev.tessera.Tessera;
import dev.tessera.dense.algorithm.Layout;
import dev.tessera.dense.error.NotPositiveDefiniteException;
import dev.tessera.dense.kernel.BlasKernels;
import dev.tessera.error.BadInputException;
import dev.tessera.error.NumericalException;
import dev.tessera.graph.ElementType;
import dev.tessera.nbody.brownian.BeadKernels;
import dev.tessera.nbody.brownian.BrownianModel;
import dev.tessera.nbody.brownian.Ewald;
import dev.tessera.nbody.brownian.Forces;
import dev.tessera.nbody.brownian.Mobility;
import dev.tessera.nbody.brownian.MobilityTiles;
import dev.tessera.nbody.brownian.NoiseSource;
import dev.tessera.nbody.brownian.OpenSpace;
import dev.tessera.nbody.io.BodyHeader;
import dev.tessera.nbody.io.BodyTable;
import dev.tessera.nbody.io.SnapshotRows;
import dev.tessera.nbody.model.Coincidence;
import dev.tessera.nbody.model.Frame;
import dev.tessera.random.CounterRandom;
import dev.tessera.runtime.GpuInfo;
import dev.tessera.settings.Setting;
import dev.tessera.settings.Settings;
import dev.tessera.spark.Engine;
import dev.tessera.spark.RunHistory;
import dev.tessera.text.TextTable;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sets up and runs Brownian dynamics of equal beads with hydrodynamic interactions. A bad value is
 * a {@link BadInputException}. By default a free bead's diffusion coefficient is 1 / radius.
 *
 * <pre>{@code
 * Trajectory walk = Brownian.of(Bodies.beads(500, 30, 1, 7)).box(30).run(tessera, Schedule.of(0.01, 100));
 * }</pre>
 */
public final class Brownian {
  private static final int MAX_TILE = Setting.MAX_TILE / 3;
  private static final double EWALD_TOLERANCE = 1e-6;
  private static final double NOISE_TOLERANCE = 1e-3;

  private final BodyTable beads;
  private @Nullable Double givenRadius;
  private double viscosity = 1 / (6 * Math.PI);
  private double kT = 1;
  private @Nullable Double givenBox;
  private double ewaldTolerance = EWALD_TOLERANCE;
  private double ewaldSplitting;
  private Noise noise = Noise.CHOLESKY;
  private double noiseTolerance = NOISE_TOLERANCE;
  private long seed = 1;
  private List<Double> force = List.of(0.0, 0.0, 0.0);
  private double trap;
  private double epsilon;
  private double sigma;
  private double cutoff;

  private Brownian(BodyTable beads) {
    this.beads = beads;
  }

  /** The bodies' masses and velocities do not count. */
  public static Brownian of(Bodies beads) {
    BodyHeader header = beads.source().header();
    if (header.orbital() || header.system() != null) {
      throw new BadInputException(
          "Beads need x, y and z, and are one system. Orbital elements and ensembles are gravity's.");
    }
    return new Brownian(beads.table());
  }

  /** The beads' hydrodynamic radius; by default their own, or 1. */
  public Brownian radius(double value) {
    givenRadius = Arguments.positive("The radius", value);
    return this;
  }

  /** The fluid's dynamic viscosity; 1 / (6 pi) by default. */
  public Brownian viscosity(double value) {
    viscosity = Arguments.positive("The viscosity", value);
    return this;
  }

  /** The thermal energy; 1 by default. At 0 the beads only follow their forces. */
  public Brownian kT(double value) {
    kT = Arguments.notNegative("kT", value);
    return this;
  }

  /**
   * A periodic cube of at least four radii a side, or 0 for open space; by default the beads' own,
   * or 0.
   */
  public Brownian box(double side) {
    givenBox = Arguments.notNegative("The box's side", side);
    return this;
  }

  /** The most that a mobility entry errs in a box, where a free bead's is 1; 1e-6 by default. */
  public Brownian ewaldTolerance(double value) {
    ewaldTolerance = Arguments.between("The Ewald tolerance", value, 1e-13, 1e-2);
    return this;
  }

  /** An inverse length, which changes the cost and not the answer; near the cheapest by default. */
  public Brownian ewaldSplitting(double value) {
    ewaldSplitting = Arguments.positive("The Ewald splitting", value);
    return this;
  }

  /** Cholesky by default. */
  public Brownian noise(Noise choice) {
    noise = choice;
    return this;
  }

  /** The relative error of Fixman's root; 1e-3 by default. */
  public Brownian noiseTolerance(double value) {
    noiseTolerance = Arguments.between("The noise tolerance", value, 1e-12, 0.1);
    return this;
  }

  /** Of the noise; 1 by default. */
  public Brownian seed(long value) {
    seed = value;
    return this;
  }

  /** The same force on every bead, such as its weight. */
  public Brownian force(double x, double y, double z) {
    force = List.of(x, y, z);
    force.forEach(part -> Arguments.finite("The force", part));
    return this;
  }

  /** A spring of this stiffness from the origin to each bead. */
  public Brownian trap(double stiffness) {
    trap = Arguments.notNegative("The trap's stiffness", stiffness);
    return this;
  }

  /**
   * Adds the pair potential 4 epsilon ((sigma / r)^12 - (sigma / r)^6).
   *
   * @param range where it is cut off: 2.5 sigma is usual, and 1.1225 sigma leaves only repulsion
   */
  public Brownian lennardJones(double depth, double diameter, double range) {
    epsilon = Arguments.positive("The Lennard-Jones epsilon", depth);
    sigma = Arguments.positive("The Lennard-Jones sigma", diameter);
    cutoff = Arguments.positive("The Lennard-Jones cutoff", range);
    return this;
  }

  /** The diffusion coefficient of one bead in open space: kT / (6 pi viscosity radius). */
  public double freeDiffusion() {
    return kT * freeMobility();
  }

  /** The work of a step, roughly. */
  public double flopsPerStep() {
    double order = 3.0 * beads.frame().bodies();
    return order * order / 18 * mobility().flops() + noiseSource().flops(order);
  }

  /**
   * Runs now. Of Tessera's settings, {@code precision} is that of the mobility, and {@code tile}
   * the beads in a block. Positions are never folded back into the box.
   *
   * @throws StepFailedException if two beads start at one point, or one stops being finite
   */
  public Trajectory run(Tessera tessera, Schedule schedule) {
    Engine engine = tessera.engine();
    Settings settings = engine.settings();
    requireConsistent(schedule, settings);
    Frame start = BrownianModel.start(beads.frame());
    requireApart(start);
    noteSurprises(engine.history());
    ProgressRecorder recorder =
        new ProgressRecorder(
            engine, schedule, physics(schedule, settings), defaultTile(engine, start.bodies()));
    Layout layout = layout(engine, 3L * start.bodies(), 3 * recorder.tile());
    engine.adviseOnPrecision(layout.type(), flopsPerStep() * schedule.steps());
    Forces forces = new Forces(force, trap, epsilon, sigma, cutoff, box());
    BrownianModel model =
        new BrownianModel(
            layout,
            new BlasKernels(settings.get(Setting.BLAS)),
            new MobilityTiles(mobility(), radius(), layout.type()),
            noiseSource(),
            new BeadKernels(schedule.dt(), freeMobility(), kT, forces, layout.type()));
    Map<String, Double> constants = new TreeMap<>(Map.of("radius", radius(), "box", box()));
    try {
      Stepper stepper =
          new Stepper(engine, model, layout.grid().ranks(), schedule, recorder, flopsPerStep());
      return stepper.run(
          new DriverFrames(
              engine,
              stepper.type(),
              beads.with(unused -> start.values()),
              IntStream.range(0, start.bodies()).toArray()),
          new SnapshotRows(schedule.dt(), List.of("x", "y", "z"), constants, null));
    } catch (NotPositiveDefiniteException e) {
      throw new NumericalException(
          "The mobility is singular at bead %s, which has come to the place of another. Use FP64, a repulsive force or a smaller Ewald tolerance."
              .formatted(TextTable.quote(beads.ids().get((int) (e.pivot() - 1) / 3).toString())));
    }
  }

  private double radius() {
    return beads.header().constant("radius", givenRadius, 1);
  }

  private double box() {
    return beads.header().constant("box", givenBox, 0);
  }

  private void noteSurprises(RunHistory history) {
    if (kT > 0
        && beads.header().constants().containsKey("box")
        && beads.header().constants().getOrDefault("step", 0.0) > 0) {
      history.note(
          "These beads come from an earlier run, whose random steps they take again if it had seed %d too. Give each run its own seed, or resume from a checkpoint."
              .formatted(seed));
    }
    if (box() == 0 && (ewaldSplitting > 0 || ewaldTolerance != EWALD_TOLERANCE)) {
      history.note("The Ewald settings are not used, since there is no box.");
    }
    if (noise != Noise.FIXMAN && noiseTolerance != NOISE_TOLERANCE) {
      history.note("The noise tolerance is not used, since the noise is not fixman.");
    }
  }

  private double freeMobility() {
    return 1 / (6 * Math.PI * viscosity * radius());
  }

  private NoiseSource noiseSource() {
    return new NoiseSource(CounterRandom.of(seed), noise == Noise.FIXMAN, noiseTolerance);
  }

  private Mobility mobility() {
    if (box() == 0) return new OpenSpace();
    double side = box() / radius();
    double splitting =
        ewaldSplitting > 0
            ? ewaldSplitting * radius()
            : Ewald.defaultSplitting(side, ewaldTolerance);
    return Ewald.of(side, splitting, ewaldTolerance);
  }

  private static Layout layout(Engine engine, long order, int tile) {
    Settings settings = engine.settings();
    ElementType type = settings.get(Setting.PRECISION).type();
    double elements = (double) order * (double) order;
    engine
        .cluster()
        .requireRoom(
            "The mobility of " + order / 3 + " beads", elements / 2 * type.bytes(), settings);
    int ranks = engine.cluster().ranksFor(elements, settings);
    Setting.Grid grid =
        settings.get(Setting.GRID).orElseGet(() -> Layout.gridFor(ranks, order, order, tile));
    return new Layout(order, order, tile, type, Layout.Structure.SYMMETRIC, grid);
  }

  private void requireConsistent(Schedule schedule, Settings settings) {
    if (schedule.dt() < 0) {
      throw new BadInputException("Diffusion does not run backwards. Give a time step above 0.");
    }
    if (box() > 0 && box() < Math.max(4 * radius(), 2 * cutoff)) {
      throw new BadInputException(
          "The box's side of %s must be at least %s: four radii, and twice any Lennard-Jones cutoff."
              .formatted(box(), Math.max(4 * radius(), 2 * cutoff)));
    }
    if (settings.get(Setting.TILE).orElse(0) > MAX_TILE) {
      throw new BadInputException("A tile holds at most " + MAX_TILE + " beads.");
    }
  }

  private void requireApart(Frame start) {
    double box = box();
    List<Integer> rows =
        Coincidence.find(start, x -> box == 0 ? x : x - box * Math.floor(x / box), row -> true);
    if (rows.isEmpty()) return;
    throw new StepFailedException(
        0,
        rows.stream().map(beads.ids()::get).toList(),
        "they are at one point, which makes the mobility singular. Move one.");
  }

  private Map<String, Object> physics(Schedule schedule, Settings settings) {
    Map<String, Object> physics = new LinkedHashMap<>();
    physics.put("simulation", "brownian");
    physics.put("bodies", beads.fingerprint());
    physics.put("dt", schedule.dt());
    physics.put("radius", radius());
    physics.put("viscosity", viscosity);
    physics.put("kT", kT);
    physics.put("box", box());
    if (mobility() instanceof Ewald ewald) {
      physics.put("ewaldTolerance", ewaldTolerance);
      physics.put("ewaldSplitting", ewald.splitting() / radius());
    }
    physics.put("noise", Setting.spell(noise));
    if (noise == Noise.FIXMAN) physics.put("noiseTolerance", noiseTolerance);
    physics.put("seed", seed);
    physics.put("force", force);
    physics.put("trap", trap);
    physics.put("lennardJones", List.of(epsilon, sigma, cutoff));
    physics.put("precision", Setting.spell(settings.get(Setting.PRECISION)));
    return physics;
  }

  private static int defaultTile(Engine engine, int beads) {
    List<GpuInfo> cards = engine.cluster().gpus().ofAnExecutor(engine.settings());
    if (cards.isEmpty()) return BrownianModel.defaultTile(beads);
    return BrownianModel.gpuTile(
        beads,
        engine.settings().get(Setting.PRECISION).type(),
        Collections.min(cards, Comparator.comparingLong(GpuInfo::totalBytes)));
  }
}
