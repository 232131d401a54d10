package dev.tessera.nbody;

import dev.tessera.nbody.gravity.Splitting;
import dev.tessera.nbody.integration.EnsembleModel;
import dev.tessera.nbody.io.BodyRuns;
import dev.tessera.nbody.io.BodyTable;
import dev.tessera.nbody.io.SnapshotRows;
import dev.tessera.nbody.model.Moments;
import dev.tessera.nbody.model.Orbits;
import dev.tessera.nbody.model.RealArrays;
import dev.tessera.settings.Setting;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * What a user chose for gravity, with the bodies' own constants filled in.
 *
 * @param collision 0, and an escape of infinity, for none
 */
record GravitySetup(
    double g,
    double softening,
    Integrator integrator,
    Solver solver,
    double tolerance,
    boolean centred,
    double collision,
    double escape)
    implements Serializable {
  private static final List<String> VALUES = List.of("mass", "x", "y", "z", "vx", "vy", "vz");

  boolean isAdaptive() {
    return integrator == Integrator.ADAPTIVE;
  }

  Splitting splitting(Schedule schedule) {
    return new Splitting(schedule.dt(), integrator.shares());
  }

  SnapshotRows shape(Schedule schedule, @Nullable EnsembleModel ensemble) {
    return new SnapshotRows(
        schedule.dt(), VALUES, new TreeMap<>(Map.of("G", g, "softening", softening)), ensemble);
  }

  /** What all kinds of run must share with their checkpoint. */
  Map<String, Object> physics(String kind, BodyRuns bodies, Schedule schedule) {
    Map<String, Object> physics = new LinkedHashMap<>();
    physics.put("simulation", kind);
    physics.put(
        "bodies",
        bodies.fingerprint()
            + (bodies.header().orbital() ? ", as orbits" : "")
            + (centred ? ", centred" : ""));
    physics.put("dt", schedule.dt());
    physics.put("G", g);
    physics.put("softening", softening);
    physics.put("integrator", Setting.spell(integrator));
    return physics;
  }

  /** One system's bodies at their positions, and in the frame that was asked for. */
  BodyRuns placed(BodyRuns bodies) {
    BodyRuns placed = bodies;
    if (bodies.header().orbital()) {

      double primary =
          Orbits.onlyOne(
              bodies instanceof BodyTable table ? table.nameOfSystem() : bodies.header().name(),
              bodies.each(run -> Orbits.primaries(run.frame().values())).stream()
                  .flatMapToDouble(DoubleStream::of)
                  .toArray());
      placed = bodies.with(run -> Orbits.placed(run.frame().values(), g, primary));
    }
    if (!centred) return placed;
    double[] weighted =
        RealArrays.total(placed.each(run -> Moments.weighted(run.frame().values())));
    return placed.with(run -> Moments.centred(run.frame().values(), weighted));
  }

  /** The cure for energy that has drifted. */
  String cureForDrift() {
    if (isAdaptive()) {
      return "Rounding does that in an encounter that is nearly a collision. Use softening.";
    }
    return solver == Solver.TREE
        ? "Use a shorter step, more softening or a lower tolerance."
        : "Use a shorter step or, for close encounters, --integrator adaptive.";
  }
}
