package dev.tessera.cli;

import dev.tessera.error.BadInputException;
import dev.tessera.nbody.Bodies;
import dev.tessera.nbody.Brownian;
import dev.tessera.nbody.Noise;
import dev.tessera.nbody.Trajectory;
import dev.tessera.spark.Engine;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "brownian", description = "Let beads diffuse, with hydrodynamic interactions.")
final class BrownianCommand extends SimulationCommand {
  /** The share of their cube that generated beads fill in open space. */
  private static final double VOLUME_FRACTION = 0.1;

  @Option(names = "--particles", paramLabel = "N", description = "Scatter beads over a cube.")
  private @Nullable Integer particles;

  @Option(
      names = "--box",
      paramLabel = "L",
      description = "A periodic cube; the file's, or 0 for open space.")
  private @Nullable Double box;

  @Option(
      names = "--radius",
      paramLabel = "A",
      description = "The beads' radius; the file's, or 1.")
  private double radius = 1;

  @Option(names = "--kT", paramLabel = "X", description = "The thermal energy; 1 by default.")
  private @Nullable Double kT;

  @Option(names = "--viscosity", paramLabel = "X", description = "1/(6 pi) by default.")
  private @Nullable Double viscosity;

  @Option(names = "--noise", paramLabel = "cholesky|fixman", description = "cholesky by default.")
  private @Nullable String noise;

  @Option(names = "--noise-tolerance", paramLabel = "X", description = "Fixman's; 1e-3 by default.")
  private @Nullable Double noiseTolerance;

  @Option(names = "--ewald-tolerance", paramLabel = "X", description = "In a box; 1e-6 by default.")
  private @Nullable Double ewaldTolerance;

  @Option(names = "--ewald-splitting", paramLabel = "X", description = "An inverse length.")
  private @Nullable Double ewaldSplitting;

  @Option(
      names = "--force",
      split = ",",
      paramLabel = "X,Y,Z",
      hideParamSyntax = true,
      description = "A force on every bead.")
  private @Nullable List<Double> force;

  @Option(
      names = "--trap",
      paramLabel = "K",
      description = "A spring from the origin to every bead.")
  private @Nullable Double trap;

  @Option(
      names = "--lennard-jones",
      split = ",",
      paramLabel = "EPSILON,SIGMA,CUTOFF",
      hideParamSyntax = true,
      description = "A potential between beads.")
  private @Nullable List<Double> lennardJones;

  @Override
  String generatorFlag() {
    return "--particles";
  }

  @Override
  @Nullable Integer generated() {
    return particles;
  }

  @Override
  void compute(Engine engine, Summary summary) {
    Bodies beads =
        bodies(engine, count -> Bodies.beads(count, sideFor(count), radius, seed), Map.of());
    Brownian brownian = configure(Brownian.of(beads).seed(seed));
    Timed<Trajectory> timed =
        simulate(engine, brownian.flopsPerStep(), schedule -> brownian.run(engine, schedule));
    Trajectory trajectory = timed.result();
    Object side = trajectory.settings().get("box");
    double displacement = trajectory.last("meanSquaredDisplacement");
    double diffusion = trajectory.last("diffusion");
    double longTime = trajectory.last("longTimeDiffusion");
    summary
        .field("particles", beads.size())
        .field("meanSquaredDisplacement", displacement)
        .field("diffusion", diffusion)
        .field("longTimeDiffusion", longTime)
        .field("freeDiffusion", brownian.freeDiffusion())
        .line(
            "Brownian dynamics of %d beads in %s, %s",
            beads.size(),
            Objects.equals(side, 0.0) ? "open space" : "a periodic box of " + side,
            span())
        .line("  MSD       %.6g", displacement)
        .line(
            "  diffusion %.4g from single steps, %.4g from the whole path; a free bead's is %.4g",
            diffusion, longTime, brownian.freeDiffusion())
        .line("  time      %.3f s", timed.median());
    finish(engine, timed, summary);
  }

  private Brownian configure(Brownian brownian) {
    if (isGiven("--radius")) brownian.radius(radius);
    if (box != null) brownian.box(box);
    if (kT != null) brownian.kT(kT);
    if (viscosity != null) brownian.viscosity(viscosity);
    if (noise != null) brownian.noise(Noise.named(noise));
    if (noiseTolerance != null) brownian.noiseTolerance(noiseTolerance);
    if (ewaldTolerance != null) brownian.ewaldTolerance(ewaldTolerance);
    if (ewaldSplitting != null) brownian.ewaldSplitting(ewaldSplitting);
    if (trap != null) brownian.trap(trap);
    if (force != null) {
      requireThree("--force X,Y,Z", force);
      brownian.force(force.get(0), force.get(1), force.get(2));
    }
    if (lennardJones != null) {
      requireThree("--lennard-jones EPSILON,SIGMA,CUTOFF", lennardJones);
      brownian.lennardJones(lennardJones.get(0), lennardJones.get(1), lennardJones.get(2));
    }
    return brownian;
  }

  private double sideFor(int count) {
    return box != null && box != 0
        ? box
        : radius * StrictMath.cbrt(4 * Math.PI / 3 * count / VOLUME_FRACTION);
  }

  private static void requireThree(String usage, List<Double> values) {
    if (values.size() != 3) throw new BadInputException("Give three numbers: " + usage + ".");
  }
}
