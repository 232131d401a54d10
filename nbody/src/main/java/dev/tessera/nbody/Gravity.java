package dev.tessera.nbody;

import dev.tessera.Tessera;
import dev.tessera.error.BadInputException;
import dev.tessera.nbody.gravity.ForceLoopsProvider;
import dev.tessera.nbody.gravity.GravityKernels;
import dev.tessera.nbody.io.BodyHeader;
import dev.tessera.nbody.io.BodyRuns;
import dev.tessera.nbody.io.BodySource;
import dev.tessera.nbody.io.BodyTable;
import dev.tessera.nbody.io.ProgressFolder;
import dev.tessera.nbody.tree.BarnesHut;
import dev.tessera.spark.Engine;
import org.jspecify.annotations.Nullable;

/**
 * Sets up and runs gravity. A bad value is a {@link BadInputException} at once.
 *
 * <pre>{@code
 * Trajectory orbit =
 *     Gravity.of(Bodies.plummer(10_000, 1)).softening(0.01).run(tessera, Schedule.of(1e-3, 100));
 * }</pre>
 */
public final class Gravity {
  private static final double TOLERANCE = 1e-3;

  private final BodySource bodies;
  private final boolean ensemble;
  private @Nullable Double givenG;
  private @Nullable Double givenSoftening;
  private @Nullable Double givenTolerance;
  private Integrator integrator = Integrator.LEAPFROG;
  private Solver solver = Solver.DIRECT;
  private boolean centred;
  private double collision;
  private double escape = Double.POSITIVE_INFINITY;

  private Gravity(BodySource bodies) {
    this.bodies = bodies;
    ensemble = bodies.header().system() != null;
  }

  /**
   * A body of mass 0 is a test particle: it feels the others and, with direct forces and fixed
   * steps, changes no bit of their paths.
   */
  public static Gravity of(Bodies bodies) {
    BodyHeader header = bodies.source().header();
    if (!header.absent().isEmpty()) {
      throw new BadInputException(
          "%s has no column for %s. Gravity needs mass, x, y, z, vx, vy and vz."
              .formatted(header.name(), String.join(", ", header.absent())));
    }
    return new Gravity(bodies.source());
  }

  /** The gravitational constant in the bodies' units; by default their own, or 1. */
  public Gravity g(double value) {
    givenG = Arguments.positive("G", value);
    return this;
  }

  /** Plummer's softening length, in forces and energy alike; by default the bodies' own, or 0. */
  public Gravity softening(double length) {
    givenSoftening = Arguments.notNegative("The softening", length);
    return this;
  }

  /** Leapfrog by default. */
  public Gravity integrator(Integrator choice) {
    integrator = choice;
    return this;
  }

  /** Direct by default. */
  public Gravity solver(Solver choice) {
    solver = choice;
    return this;
  }

  /** The relative error that a tree keeps for 99% of forces: from 1e-6 to 1e-2, by default 1e-3. */
  public Gravity tolerance(double value) {
    givenTolerance = Arguments.between("The tolerance", value, 1e-6, 1e-2);
    return this;
  }

  /** Starts each system with its centre of mass at rest at the origin. */
  public Gravity centre() {
    centred = true;
    return this;
  }

  /** Ends a system of an ensemble when two bodies, of which one has mass, come this close. */
  public Gravity collisionDistance(double length) {
    collision = Arguments.notNegative("The collision distance", forEnsembles(length));
    return this;
  }

  /** Ends a system of an ensemble when a body is this far from its centre of mass. */
  public Gravity escapeDistance(double length) {
    escape = Arguments.positive("The escape distance", forEnsembles(length));
    return this;
  }

  /**
   * The work of a step, at 20 flops for each massive body's pull on each body. For a tree it is an
   * estimate, and for the adaptive integrator that of a substep.
   */
  public double flopsPerStep() {
    double sources =
        solver == Solver.TREE
            ? new BarnesHut(tolerance(), false).interactionsPerBody(bodies.massive())
            : bodies.massive();
    double pairs = ensemble ? EnsembleRun.pairs((BodyRuns) bodies) : sources * bodies.size();
    return GravityKernels.FLOPS_PER_INTERACTION * (pairs * integrator.forceEvaluations());
  }

  /**
   * Runs now. Of Tessera's settings, {@code precision} is that of direct forces, and {@code tile}
   * the bodies in a block.
   *
   * @throws StepFailedException if two bodies start at one point with no softening, collide under
   *     adaptive steps, or one stops being finite. In an ensemble that ends their system alone.
   */
  public Trajectory run(Tessera tessera, Schedule schedule) {
    Engine engine = tessera.engine();
    if (givenTolerance != null && solver != Solver.TREE) {
      engine.history().note("The tolerance is not used, since the solver is not the tree.");
    }
    if (ensemble) return EnsembleRun.run(engine, setup(), bodies.on(engine.spark()), schedule);
    boolean whole =
        !(bodies instanceof BodyTable)
            && schedule
                .folder()
                .filter(Schedule.Folder::resume)
                .filter(
                    folder ->
                        new ProgressFolder(folder.path(), engine.hadoopConf()).holdsWholeFrames())
                .isPresent();
    return new SingleSystem(engine, setup(), whole ? bodies.collect() : bodies.on(engine.spark()))
        .run(schedule, flopsPerStep());
  }

  /** The relative error that 99% of the starting forces keep, on 2,000 bodies against FP64 sums. */
  public double forceError(Tessera tessera) {
    if (ensemble) {
      throw new BadInputException(
          "An ensemble's forces are FP64 sums, and have no error to measure.");
    }
    return new SingleSystem(tessera.engine(), setup(), bodies.on(tessera.spark())).forceError();
  }

  static void noteSlowLoops(Engine engine) {
    engine.cluster().onEachExecutor(() -> ForceLoopsProvider.problem().orElse("")).stream()
        .filter(problem -> !problem.isEmpty())
        .forEach(engine.history()::note);
  }

  private GravitySetup setup() {
    BodyHeader header = bodies.header();
    return new GravitySetup(
        header.constant("G", givenG, 1),
        header.constant("softening", givenSoftening, 0),
        integrator,
        solver,
        tolerance(),
        centred,
        collision,
        escape);
  }

  private double tolerance() {
    return givenTolerance == null ? TOLERANCE : givenTolerance;
  }

  private double forEnsembles(double length) {
    if (ensemble) return length;
    throw new BadInputException(
        "Only a system of an ensemble ends at a collision or an escape. Name the bodies' system column.");
  }
}
