package dev.tessera.cli;

import dev.tessera.error.BadInputException;
import dev.tessera.nbody.Bodies;
import dev.tessera.nbody.Gravity;
import dev.tessera.nbody.Integrator;
import dev.tessera.nbody.Solver;
import dev.tessera.nbody.Trajectory;
import dev.tessera.spark.Engine;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "nbody", description = "Move bodies under each other's gravity.")
final class NbodyCommand extends SimulationCommand {
  @Option(names = "--plummer", paramLabel = "N", description = "Generate a Plummer sphere.")
  private @Nullable Integer plummer;

  @Option(
      names = "--softening",
      paramLabel = "X",
      description = "Plummer's length; the file's, or 0.")
  private double softening;

  @Option(
      names = "--G",
      paramLabel = "X",
      description = "The gravitational constant; the file's, or 1.")
  private double g = 1;

  @Option(
      names = "--integrator",
      paramLabel = "leapfrog|yoshida4|yoshida6|adaptive",
      description =
          "Of order 2, 4 or 6, or with substeps for close encounters; leapfrog by default.")
  private String integratorName = "leapfrog";

  @Option(
      names = "--solver",
      paramLabel = "direct|tree",
      description = "How forces are found; direct by default.")
  private String solverName = "direct";

  @Option(
      names = "--tolerance",
      paramLabel = "X",
      description = "The tree's relative force error, from 1e-6 to 1e-2; 1e-3 by default.")
  private @Nullable Double tolerance;

  @Option(names = "--check", description = "Measure the force error on a sample of bodies.")
  private boolean check;

  @Option(names = "--centre", description = "Start with the centre of mass at rest at the origin.")
  private boolean centre;

  @Option(names = "--elements", description = "Write orbital elements to --out.")
  private boolean elements;

  @Option(
      names = "--system-column",
      paramLabel = "NAME",
      description = "Run each value of this column as a system of its own.")
  private @Nullable String systemColumn;

  @Option(
      names = "--collision-distance",
      paramLabel = "X",
      description = "End such a system when two bodies come this close.")
  private @Nullable Double collisionDistance;

  @Option(
      names = "--escape-distance",
      paramLabel = "X",
      description = "End such a system when a body is this far from its centre of mass.")
  private @Nullable Double escapeDistance;

  @Override
  String generatorFlag() {
    return "--plummer";
  }

  @Override
  @Nullable Integer generated() {
    return plummer;
  }

  @Override
  boolean usesVectorApi() {
    return true;
  }

  @Override
  void compute(Engine engine, Summary summary) {
    Integrator integrator = Integrator.named(integratorName);
    Solver solver = Solver.named(solverName);
    if (systemColumn != null && plummer != null) {
      throw new BadInputException("--system-column needs a FILE.");
    }
    if (elements && !isGiven("--out")) throw new BadInputException("--elements needs --out PATH.");
    Bodies bodies =
        bodies(
            engine,
            count -> Bodies.plummer(count, seed),
            systemColumn == null ? Map.of() : Map.of("system", systemColumn));
    Gravity gravity = configured(Gravity.of(bodies).integrator(integrator).solver(solver));
    double forceError = check ? gravity.forceError(engine) : 0;
    Timed<Trajectory> timed =
        simulate(
            engine,
            gravity.flopsPerStep(),
            schedule -> {
              Trajectory run = gravity.run(engine, schedule);
              return elements ? run.inElements() : run;
            });
    Trajectory trajectory = timed.result();
    double before = trajectory.first("energy");
    double after = trajectory.last("energy");
    summary
        .field("bodies", bodies.size())
        .field("initialEnergy", before)
        .field("finalEnergy", after)
        .line(
            "Gravity of %d bodies, %s (G = %s, softening %s)",
            bodies.size(),
            span(),
            String.valueOf(trajectory.settings().get("G")),
            String.valueOf(trajectory.settings().get("softening")))
        .line("  energy    %.12g to %.12g", before, after);
    if (before != 0) summary.line("  change    %.3g of it", (after - before) / Math.abs(before));
    if (check) {
      summary.field("forceError", forceError).line("  forces    99%% within %.3g", forceError);
    }
    if (systemColumn != null) reportSystems(trajectory, summary);
    if (integrator == Integrator.ADAPTIVE || systemColumn != null) {
      summary.line("  time      %.3f s", timed.median());
    } else {
      double evaluations = (double) trajectory.effort().steps() * integrator.forceEvaluations();
      double rate =
          evaluations == 0 ? 0 : evaluations * Math.pow(bodies.size(), 2) / timed.median();
      summary
          .field("interactionsPerSecond", rate)
          .line(
              "  time      %.3f s, %s%.3g interactions/s",
              timed.median(), solver == Solver.TREE ? "as if at " : "", rate);
    }
    finish(engine, timed, summary);
  }

  private Gravity configured(Gravity gravity) {
    if (isGiven("--G")) gravity.g(g);
    if (isGiven("--softening")) gravity.softening(softening);
    if (tolerance != null) gravity.tolerance(tolerance);
    if (centre) gravity.centre();
    if (collisionDistance != null) gravity.collisionDistance(collisionDistance);
    if (escapeDistance != null) gravity.escapeDistance(escapeDistance);
    return gravity;
  }

  private static void reportSystems(Trajectory trajectory, Summary summary) {
    long systems = (long) trajectory.last("systems");
    long collided = (long) trajectory.last("collided");
    long escaped = (long) trajectory.last("escaped");
    summary
        .field("systems", systems)
        .field("collided", collided)
        .field("escaped", escaped)
        .line(
            "  systems   %d, of which %d ended in a collision and %d in an escape",
            systems, collided, escaped);
  }
}
