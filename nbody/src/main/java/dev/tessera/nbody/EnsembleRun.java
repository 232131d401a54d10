package dev.tessera.nbody;

import dev.tessera.error.BadInputException;
import dev.tessera.graph.ElementType;
import dev.tessera.nbody.gravity.GravityKernels;
import dev.tessera.nbody.gravity.GravityLoop;
import dev.tessera.nbody.integration.BodyRecords;
import dev.tessera.nbody.integration.EnsembleModel;
import dev.tessera.nbody.integration.SystemBlocks;
import dev.tessera.nbody.integration.SystemPhysics;
import dev.tessera.nbody.io.BodyRuns;
import dev.tessera.nbody.io.BodyTable;
import dev.tessera.nbody.io.Slice;
import dev.tessera.nbody.io.SnapshotRows;
import dev.tessera.nbody.io.SparkBodies;
import dev.tessera.nbody.io.SpreadBodies;
import dev.tessera.nbody.model.Orbits;
import dev.tessera.settings.Setting;
import dev.tessera.spark.Engine;
import dev.tessera.text.TextTable;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.types.StructType;

/** Lays out and runs gravity in which bodies feel only those of their own system. */
final class EnsembleRun {
  private EnsembleRun() {}

  /** The pairs within all systems, and the most bodies in one. */
  private record Census(double pairs, int largest) implements Serializable {}

  static double pairs(BodyRuns bodies) {
    return bodies.each(EnsembleRun::census).stream().mapToDouble(Census::pairs).sum();
  }

  static Trajectory run(Engine engine, GravitySetup setup, BodyRuns given, Schedule schedule) {
    if (setup.solver() == Solver.TREE
        || engine.settings().get(Setting.PRECISION).type() != ElementType.DOUBLE) {
      throw new BadInputException(
          "An ensemble's forces are direct and in FP64. Leave the solver and the precision unset.");
    }
    SpreadBodies bodies =
        given instanceof BodyTable table
            ? SpreadBodies.of(
                engine.spark(),
                table,
                SparkBodies.runsOfAnEnsemble(engine.spark(), table.size(), SpreadBodies.RUN))
            : (SpreadBodies) given;
    List<Census> census =
        given.each(
            run -> {
              if (run.header().orbital()) eachSystem(run).forEach(setup::placed);
              return census(run);
            });
    SystemPhysics law =
        new SystemPhysics(
            setup.g(),
            setup.softening(),
            setup.splitting(schedule),
            setup.collision(),
            setup.escape());
    EnsembleModel model =
        new EnsembleModel(
            new SystemBlocks(bodies.slots().firsts()),
            law,
            census.stream().mapToInt(Census::largest).max().orElseThrow());
    SnapshotRows shape = setup.shape(schedule, model);
    requireOwnName(shape.schema(bodies.head()), String.valueOf(bodies.header().system()));
    ProgressRecorder recorder =
        new ProgressRecorder(engine, schedule, physics(setup, bodies, schedule), 0);
    double pairs =
        census.stream().mapToDouble(Census::pairs).sum() * setup.integrator().forceEvaluations();
    // Nothing is exchanged, and an adaptive step may hide any amount of work.
    int ranks =
        engine
            .cluster()
            .ranksFor(
                setup.isAdaptive() ? 1e5 * pairs : pairs * (double) schedule.steps(),
                engine.settings());
    if (bodies.size() > GravityLoop.SMALLEST_TILE) Gravity.noteSlowLoops(engine);
    Stepper stepper =
        new Stepper(
            engine, model, ranks, schedule, recorder, GravityKernels.FLOPS_PER_INTERACTION * pairs);
    JavaRDD<Slice> start =
        bodies.slots().slices(BodyRecords.FIXED_WIDTH, run -> begin(setup, law, run));
    Trajectory run = stepper.run(new SpreadFrames(engine, stepper.type(), bodies, start), shape);
    if (run.last("drifted") > 0) {
      engine
          .history()
          .note(
              "In %d of the systems the energy has drifted by over 1%%; see their energyError. %s"
                  .formatted((long) run.last("drifted"), setup.cureForDrift()));
    }
    return run;
  }

  private static Map<String, Object> physics(
      GravitySetup setup, BodyRuns bodies, Schedule schedule) {
    Map<String, Object> physics = setup.physics("an ensemble", bodies, schedule);
    physics.put("collisionDistance", setup.collision());
    physics.put("escapeDistance", Double.isFinite(setup.escape()) ? setup.escape() : "none");
    return physics;
  }

  private static double[] begin(GravitySetup setup, SystemPhysics law, BodyTable run) {
    return eachSystem(run)
        .map(system -> law.begin(setup.placed(system).collect().frame().values()))
        .flatMapToDouble(DoubleStream::of)
        .toArray();
  }

  private static Stream<BodyTable> eachSystem(BodyTable run) {
    int[] bounds = run.systemBounds();
    return IntStream.range(1, bounds.length).mapToObj(i -> run.slice(bounds[i - 1], bounds[i]));
  }

  private static Census census(BodyTable run) {
    int[] bounds = run.systemBounds();
    double pairs = 0;
    int largest = 0;
    for (int i = 1; i < bounds.length; i++) {
      int size = bounds[i] - bounds[i - 1];
      if (size > EnsembleModel.MAX_SYSTEM) {
        throw new BadInputException(
            "%s has %d bodies, and one of an ensemble takes up to %d. Run it on its own."
                .formatted(
                    run.slice(bounds[i - 1], bounds[i]).nameOfSystem(),
                    size,
                    EnsembleModel.MAX_SYSTEM));
      }
      pairs += size * size;
      largest = Math.max(largest, size);
    }
    return new Census(pairs, largest);
  }

  private static void requireOwnName(StructType output, String system) {
    if (Stream.concat(Stream.of(output.fieldNames()), Orbits.ELEMENTS.stream())
            .filter(system::equalsIgnoreCase)
            .count()
        > 1) {
      throw new BadInputException(
          "The output has a column %s of its own. Give the system column another name."
              .formatted(TextTable.quote(system)));
    }
  }
}
