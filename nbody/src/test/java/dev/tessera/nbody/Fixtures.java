package dev.tessera.nbody;

import dev.tessera.Tessera;
import dev.tessera.nbody.io.BodyColumns;
import dev.tessera.nbody.io.BodyHeader;
import dev.tessera.nbody.io.BodyIds;
import dev.tessera.nbody.io.BodyTable;
import dev.tessera.nbody.model.Frame;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Small ways into and out of a simulation. */
final class Fixtures {
  static final String HEADER = "id,mass,x,y,z,vx,vy,vz\n";

  private Fixtures() {}

  static Bodies table(Tessera tessera, Path folder, String text) {
    try {
      Path file = Files.writeString(Files.createTempFile(folder, "bodies", ".csv"), text);
      return Bodies.read(tessera, file.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Rows of a table with these bodies, whose ids count from 0. */
  static String[] rowsOf(Bodies bodies) {
    double[] values = bodies.table().frame().values();
    return IntStream.range(0, bodies.size())
        .mapToObj(
            i ->
                i
                    + ","
                    + values[7 * i + 6]
                    + ","
                    + Arrays.toString(Arrays.copyOfRange(values, 7 * i, 7 * i + 6))
                        .replaceAll("[\\[\\]]", "")
                    + "\n")
        .toArray(String[]::new);
  }

  /** Every body's final position and, for gravity, velocity and mass, in the order of the input. */
  static double[] state(Trajectory trajectory) {
    return trajectory.finalState().collectAsList().stream()
        .flatMapToDouble(
            row ->
                BodyColumns.VALUES.stream()
                    .filter(Arrays.asList(row.schema().fieldNames())::contains)
                    .mapToDouble(name -> row.getDouble(row.fieldIndex(name))))
        .toArray();
  }

  static double distance(double[] a, double[] b) {
    return IntStream.range(0, a.length).mapToDouble(i -> Math.abs(a[i] - b[i])).max().orElseThrow();
  }

  static Bodies bodiesOf(double[] values) {
    return new Bodies(
        new BodyTable(
            BodyHeader.named("The bodies", List.of()),
            BodyIds.counting(values.length / 7),
            new Frame(0, values),
            null));
  }

  /** Bodies that are hard on a tree. */
  static double[] atRest(String kind, int count) {
    Random random = new Random(1);
    double[] sphere = Bodies.plummer(count, 1).table().frame().values();
    double[] bodies = new double[7 * count];
    for (int i = 0; i < count; i++) {
      double radius = -Math.log(random.nextDouble() * random.nextDouble());
      double angle = 2 * Math.PI * i / count;
      int like =
          kind.equals("coincident")
              ? (i < count / 2 ? 0 : i / 40)
              : kind.equals("binaries") ? i / 2 : i;
      double scale =
          kind.equals("metres") ? 3e19 : kind.equals("outliers") && i % 500 == 0 ? 1e9 : 1;
      double[] place =
          switch (kind) {
            case "disc" ->
                new double[] {
                  radius * Math.cos(angle), radius * Math.sin(angle), 1e-4 * random.nextGaussian()
                };
            case "lattice" -> IntStream.of(i % 16, i / 16 % 16, i / 256).asDoubleStream().toArray();
            case "ring" -> new double[] {Math.cos(angle), Math.sin(angle), 0};
            default -> Arrays.stream(sphere, 7 * like, 7 * like + 3).map(x -> x * scale).toArray();
          };
      if (kind.equals("binaries")) place[0] += 1e-9 * (i % 2);
      System.arraycopy(place, 0, bodies, 7 * i, 3);
      bodies[7 * i + 6] = massOf(kind, i, random) / count;
    }
    return bodies;
  }

  private static double massOf(String kind, int body, Random random) {
    return switch (kind) {
      case "masses" -> Math.pow(10, -8 * random.nextDouble());
      case "dust" -> body % 3 == 1 ? 1 : 0;
      case "metres" -> 2e41;
      default -> 1;
    };
  }

  /** By plain sums, with G = 1. */
  static double[] accelerations(double[] bodies, double softening) {
    double[] sums = new double[bodies.length];
    for (int i = 0; i < bodies.length; i += 7) {
      for (int j = 0; j < bodies.length; j += 7) {
        double r2 = softening * softening;
        for (int k = 0; k < 3; k++) {
          r2 += (bodies[j + k] - bodies[i + k]) * (bodies[j + k] - bodies[i + k]);
        }
        double pull = i == j ? 0 : bodies[j + 6] / (r2 * Math.sqrt(r2));
        for (int k = 0; k < 3; k++) sums[i + 3 + k] += pull * (bodies[j + k] - bodies[i + k]);
      }
    }
    return sums;
  }

  /** The relative error that 99% keep, of bodies that were kicked from rest for a time. */
  static double errorOfMost(double[] kicked, double time, double[] exact) {
    int count = exact.length / 7;
    double[] errors = new double[count];
    for (int i = 0; i < count; i++) {
      double size = 0;
      for (int k = 7 * i + 3; k < 7 * i + 6; k++) {
        errors[i] = Math.hypot(errors[i], kicked[k] / time - exact[k]);
        size = Math.hypot(size, exact[k]);
      }
      errors[i] /= size;
    }
    Arrays.sort(errors);
    return errors[count * 99 / 100 - 1];
  }

  /**
   * A fall from rest, a hyperbola, and ellipses of a = 1 and e = 0.5, some with a second planet.
   */
  static Dataset<Row> ensemble(SparkSession spark, int ellipses) {
    List<Row> rows = new ArrayList<>();
    rows.add(RowFactory.create("fall", 0, 1.0, -1.0, 0.0));
    rows.add(RowFactory.create("fall", 1, 1.0, 1.0, 0.0));
    rows.add(RowFactory.create("flight", 0, 1.0, 0.0, 0.0));
    rows.add(RowFactory.create("flight", 1, 0.0, 1.0, 2.0));
    for (int i = 0; i < ellipses; i++) {
      double mass = 1 + i / 100.0;
      rows.add(RowFactory.create("orbit" + i, 0, mass, 0.0, 0.0));
      rows.add(RowFactory.create("orbit" + i, 1, 0.0, 1.5, Math.sqrt(mass / 3)));
      if (i % 3 == 2) rows.add(RowFactory.create("orbit" + i, 2, 1e-3, 3.0, Math.sqrt(mass / 3)));
    }
    return spark
        .createDataFrame(
            rows, StructType.fromDDL("star string, id int, mass double, x double, vy double"))
        .selectExpr("*", "0 y", "0 z", "0 vx", "0 vz");
  }
}
