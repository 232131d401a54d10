package dev.tessera.e2e;

import static dev.tessera.e2e.LibraryFilesWriter.DT;
import static dev.tessera.e2e.LoopbackS3.cutAt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;

import dev.tessera.Result;
import dev.tessera.Tessera;
import dev.tessera.cli.MainWithoutExit;
import dev.tessera.dense.Cholesky;
import dev.tessera.dense.TiledMatrix;
import dev.tessera.error.BadInputException;
import dev.tessera.metrics.Metrics;
import dev.tessera.nbody.Bodies;
import dev.tessera.nbody.Gravity;
import dev.tessera.nbody.Schedule;
import dev.tessera.nbody.Trajectory;
import dev.tessera.spark.HadoopFiles;
import dev.tessera.spark.ModelStore;
import dev.tessera.testing.Sparks;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every reader and writer through Hadoop's S3A: twice over one path, and cut off on the way. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class S3Test {
  private static final String HOME = "s3://bucket/our runs/";
  private static final String LOGS = "s3a://logs/apps/";
  private static final double[][] EARLIER = {{1, 2}, {3, 4}, {5, 6}};
  private static final double[][] LATER = {{7, 8}, {9, 10}, {11, 12}};
  private static final String JOURNAL = "unfinished-write.json";

  @TempDir static java.nio.file.Path local;
  private static LoopbackS3 s3;
  private static Tessera tessera;
  private static Configuration conf;

  @BeforeAll
  static void start() throws IOException {
    s3 = new LoopbackS3(local, "bucket", "logs");
    Configuration keys = new Configuration();
    LoopbackS3.KEYS.forEach((key, value) -> keys.set(key.replace("spark.hadoop.", ""), value));
    new Path(LOGS).getFileSystem(keys).mkdirs(new Path(LOGS));
    List<String> settings = new ArrayList<>();
    LoopbackS3.KEYS.forEach((key, value) -> settings.add(key + "=" + value));
    settings.addAll(
        List.of(
            "spark.sql.shuffle.partitions=1",
            "spark.tessera.tile=2",
            "spark.eventLog.enabled=true",
            "spark.eventLog.dir=" + LOGS));
    tessera = Tessera.of(Sparks.start("local[2]", settings.toArray(String[]::new)));
    conf = tessera.engine().hadoopConf();
  }

  @AfterAll
  static void stop() throws IOException {
    if (tessera != null) tessera.spark().stop();
    if (s3 != null) s3.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"npy", "csv", "tsv", "mtx", "mtx.gz"})
  void aMatrixFile(String extension) throws IOException {
    String path = HOME + extension + "/a." + extension;
    TiledMatrix later = TiledMatrix.of(tessera, LATER);
    TiledMatrix.of(tessera, EARLIER).write(path);
    assertFails(cutAt("/a.", 0), () -> later.write(path));
    assertThat(TiledMatrix.read(tessera, path).toArray()).isDeepEqualTo(EARLIER);
    later.write(path);
    assertThat(TiledMatrix.read(tessera, path).toArray()).isDeepEqualTo(LATER);
    assertThat(namesIn(HOME + extension)).containsExactly("a." + extension);
  }

  /** S3 keeps times to the second, and the two files are equally long. */
  @Test
  void aFileThatIsReplacedAtOnceIsNotTakenForTheOneThatWasOpened() throws IOException {
    String path = HOME + "replaced.csv";
    for (int i = 0; i < 3; i++) {
      put(path, "1,2\n");
      TiledMatrix opened = TiledMatrix.read(tessera, path);
      opened.close();
      put(path, "3,4\n");
      assertThatThrownBy(opened::toArray).hasMessageContaining("has changed");
    }
  }

  /** The larger one has sent a part by then. A compressor closes its stream as it fails. */
  @ParameterizedTest
  @ValueSource(ints = {10, 6 << 20})
  void anUploadWhoseContentFailsIsAborted(int length) throws IOException {
    Path path = new Path(HOME + "aborted.gz");
    put(path.toString(), "earlier");
    byte[] bytes = new byte[length];
    new Random(1).nextBytes(bytes);
    HadoopFiles.Content failing =
        out -> {
          out.write(bytes);
          throw new IllegalStateException("The job is lost");
        };
    assertThatThrownBy(
            () -> HadoopFiles.write(path, conf, HadoopFiles.compressed(path, conf, failing)))
        .hasMessage("The job is lost");
    assertThat(textOf(path.toString())).isEqualTo("earlier");
  }

  @Test
  void anInterruptedUploadIsNotTakenForDone() {
    Thread writer = Thread.currentThread();
    assertFails(
        request -> {
          if (request.startsWith("PUT")) writer.interrupt();
          return request.startsWith("PUT");
        },
        () -> {
          try {
            put(HOME + "interrupted", "text");
          } finally {
            Thread.interrupted();
          }
        });
  }

  @Test
  void aSavedMatrix() throws IOException {
    String path = HOME + "saved[1]";
    TiledMatrix earlier = withColumnIds(EARLIER, "a");
    TiledMatrix later = withColumnIds(LATER, "b");
    earlier.save(path);
    assertFails(cutAt(JOURNAL, 2), () -> later.save(path));
    assertHolds(path, EARLIER, "a");
    assertFails(afterTheSecondJournal(), () -> later.save(path));
    assertHolds(path, LATER, "b");

    TiledMatrix.of(tessera, EARLIER).save(path);
    assertThat(TiledMatrix.read(tessera, path).toArray()).isDeepEqualTo(EARLIER);
    assertThat(namesIn(path))
        .contains("_matrix.json", "_SUCCESS")
        .allMatch(name -> name.matches("part-.*|_matrix.json|_SUCCESS"));
  }

  @Test
  @Tag("long")
  @Timeout(1200)
  void aSavedMatrixIsWholeWhereverItsReplacementStops() {
    TiledMatrix earlier = withColumnIds(EARLIER, "a");
    TiledMatrix later = withColumnIds(LATER, "b");
    List<Boolean> replaced = new ArrayList<>();
    AtomicBoolean done = new AtomicBoolean();
    String path = HOME + "everywhere";
    while (!done.get()) {
      earlier.save(path);
      s3.refusing(
          cutAt("_matrix.json", replaced.size()),
          () -> done.set(catchThrowable(() -> later.save(path)) == null));
      boolean isLater = TiledMatrix.load(tessera, path).transpose().rowIds().contains("b0");
      assertHolds(path, isLater ? LATER : EARLIER, isLater ? "b" : "a");
      replaced.add(isLater);
    }
    assertThat(replaced).isSorted().startsWith(false).endsWith(true, true);
  }

  @Test
  @Tag("long")
  void aFactor() throws IOException {
    String path = HOME + "factor";
    try (Cholesky earlier = TiledMatrix.of(tessera, new double[][] {{4}}).cholesky();
        Cholesky later = TiledMatrix.of(tessera, new double[][] {{9}}).cholesky()) {
      assertFails(cutAt(JOURNAL, 2), () -> earlier.save(path));
      assertThatThrownBy(() -> Cholesky.load(tessera, path))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("Write it again");
      earlier.save(path);
      // The store refuses one request, so the write can still clear up.
      List<String> before = namesIn(path);
      assertFails(request -> request.matches("PUT \\S*/factor/part-.*"), () -> later.save(path));
      assertThat(namesIn(path)).isEqualTo(before);
      assertThat(Cholesky.load(tessera, path).logDet()).isCloseTo(Math.log(4), within(1e-15));
      later.save(path);
      assertThat(Cholesky.load(tessera, path).logDet()).isCloseTo(Math.log(9), within(1e-15));
    }
  }

  @Test
  void whatIsNotOursIsNotReplaced() throws IOException {
    put(HOME + "theirs/notes.txt", "mine");
    TiledMatrix a = TiledMatrix.of(tessera, EARLIER);
    assertThatThrownBy(() -> a.save(HOME + "theirs")).hasMessageContaining("holds notes.txt");
    assertThatThrownBy(() -> a.write(HOME + "theirs")).hasMessageContaining("it is a folder");
    assertThatThrownBy(() -> a.save(HOME + "theirs/notes.txt"))
        .hasMessageContaining("is not a folder");
    assertThat(textOf(HOME + "theirs/notes.txt")).isEqualTo("mine");
  }

  @Test
  void modelsAndTraces() throws IOException {
    String models = HOME + "models.json";
    String trace = HOME + "trace.json";
    Tessera recording = Tessera.of(tessera.spark()).with("trace", "true").with("models", models);
    TiledMatrix.positiveDefinite(recording, 4, 1).cholesky().close();
    recording.writeTrace(trace);
    String earlier = textOf(models) + textOf(trace);
    Tessera single = recording.with("precision", "fp32");
    assertFails(cutAt("", 0), () -> TiledMatrix.positiveDefinite(single, 4, 1).cholesky());
    assertFails(cutAt("", 0), () -> recording.writeTrace(trace));
    assertThat(textOf(models) + textOf(trace)).isEqualTo(earlier).doesNotContain("FLOAT");

    TiledMatrix.positiveDefinite(single, 4, 1).cholesky().close();
    recording.writeTrace(trace);
    assertThat(ModelStore.read(models, conf).toString()).contains("potrf", "DOUBLE", "FLOAT");
    assertThat(textOf(trace).split("\"potrf\"").length).isGreaterThanOrEqualTo(1 + 4);
  }

  @Test
  void modelsThatAnotherApplicationReplacesAsTheyAreReadAreReadAgain() throws IOException {
    String models = HOME + "shared-models.json";
    TiledMatrix.positiveDefinite(tessera.with("models", models), 4, 1).cholesky().close();
    String other = textOf(models).replace("potrf", "theirs");
    AtomicBoolean replaced = new AtomicBoolean();
    s3.refusing(
        request -> {
          if (request.matches("GET \\S*/shared-models.json .*") && !replaced.getAndSet(true)) {
            put(models, other);
          }
          return false;
        },
        () -> assertThat(ModelStore.read(models, conf).toString()).contains("theirs"));
  }

  @Test
  void aRunResumesFromItsLastWholeCheckpoint() throws IOException {
    Tessera saving =
        tessera
            .with("ranks", "2")
            .with("checkpoint.dir", HOME + "run")
            .with("checkpoint.flops", "3");
    assertFails(cutAt("manifest.json", 1), () -> saving.run(new UsersProgram()));
    for (int firstDigit : new int[] {4, 1}) {
      UsersProgram.APPENDED.clear();
      try (Result result = saving.run(new UsersProgram())) {
        assertThat(result.collect().get(0L).getLong(0)).isEqualTo(123_456_789);
      }
      assertThat(UsersProgram.APPENDED).startsWith(firstDigit).hasSize(10 - firstDigit);
      assertThat(namesIn(HOME + "run")).isEmpty();
    }
  }

  @Test
  void aSimulationResumesAndReplacesItsOutputs() throws IOException {
    Gravity stars = LibraryFilesWriter.binaryStar(tessera);
    String folder = HOME + "stars/";
    Trajectory earlier =
        stars.run(tessera, Schedule.of(DT, 2).snapshotEvery(2).checkpoint(folder + "saved"));
    Schedule longer = Schedule.of(DT, 4).snapshotEvery(2).resume(folder + "saved");
    assertFails(cutAt("/4/manifest.json", 0), () -> stars.run(tessera, longer));
    Trajectory later = stars.run(tessera, longer);
    assertThat(later.effort().steps()).isEqualTo(2);

    for (String path : List.of(folder + "snapshots", folder + "last.csv")) {
      earlier.write(path);
      boolean csv = path.endsWith("csv");
      assertFails(csv ? cutAt("last.csv", 0) : cutAt(JOURNAL, 2), () -> later.write(path));
      assertOrbitedFor(2, path);
      if (!csv) {
        assertThatThrownBy(() -> parquet(path).collect()).hasStackTraceContaining(JOURNAL);
      }
      later.write(path);
      assertOrbitedFor(4, path);
    }
    assertThat(parquet(folder + "snapshots").collectAsList())
        .extracting(row -> row.<Long>getAs("step"))
        .containsExactlyInAnyOrder(0L, 0L, 2L, 2L, 4L, 4L);
    earlier.writeHtml(folder + "page.html");
    later.writeHtml(folder + "page.html");
    assertThat(textOf(folder + "page.html")).isEqualTo(later.toHtml());
  }

  /** It ends the session, since only then does the event log appear. */
  @Test
  @Order(Integer.MAX_VALUE)
  void commandsReadAndWriteWithTheKeysThatSparkWasGiven() throws IOException {
    Release release = Release.FIRST;
    String page = HOME + "page.html";
    String prices = HOME + "prices.json";
    put(prices, Files.readString(java.nio.file.Path.of(release.path("catalogue.json"))));
    Metrics metrics = Metrics.of(tessera.spark());
    metrics.writeHtml(List.of(metrics.current()), page);
    String earlier = textOf(page);
    String application = tessera.spark().sparkContext().applicationId();
    tessera.spark().stop();

    String[] report = {
      "report",
      LOGS + "*" + application + "*",
      "--json",
      "--html=" + page,
      "--csv=" + HOME + "runs.csv",
      "--instance-type=g5.xlarge",
      "--catalogue=" + prices
    };
    s3.refusing(cutAt("page.html", 0), () -> assertThat(command(1, report)).contains(page));
    assertThat(textOf(page)).isEqualTo(earlier);
    assertThat(command(0, report)).contains(application, prices);
    assertThat(textOf(page)).contains("g5.xlarge");

    String models = HOME + "released-models.json";
    put(models, release.json("models.json").toString());
    command(
        0,
        "advise",
        "cholesky",
        "--size=64",
        "--instance-type=c5.xlarge",
        "--nodes=1",
        "--models=" + models,
        "--html=" + page);
    assertThat(textOf(page)).contains("c5.xlarge");

    String csv = "--csv=" + HOME + "runs.csv";
    assertThat(textOf(HOME + "runs.csv").lines()).hasSize(2);
    String store = "--store=" + local.resolve("sweep");
    command(0, "sweep", "--cores=1,2", store, csv, "--", "echo", "{cores}");
    assertThat(textOf(HOME + "runs.csv").lines()).hasSize(3);
    assertThat(command(2, "sweep", "--json", "--store=" + HOME + "sweep"))
        .contains("local or shared folder");
  }

  /** Gives the keys as spark-submit does, to a command that finds no file system open. */
  private static String command(int status, String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    LoopbackS3.KEYS.forEach(System::setProperty);
    try {
      FileSystem.closeAll();
      assertThat(MainWithoutExit.run(arguments, new PrintStream(out, true, UTF_8)))
          .as(() -> out.toString(UTF_8))
          .isEqualTo(status);
    } catch (IOException e) {
      throw new AssertionError(e);
    } finally {
      LoopbackS3.KEYS.keySet().forEach(System::clearProperty);
    }
    return out.toString(UTF_8);
  }

  private static Predicate<String> afterTheSecondJournal() {
    AtomicBoolean first = new AtomicBoolean(true);
    Predicate<String> cut = cutAt(JOURNAL, 1);
    return request ->
        !(request.matches("PUT .*" + JOURNAL + ".*") && first.getAndSet(false))
            && cut.test(request);
  }

  private static void assertFails(Predicate<String> refused, Runnable action) {
    s3.refusing(
        refused,
        () ->
            assertThat(catchThrowable(action::run))
                .isNotNull()
                .extracting(ExceptionUtils::getStackTrace)
                .asString()
                .containsAnyOf("403", "interrupted"));
  }

  /** The transpose, whose column ids are saved in a folder of their own. */
  private static TiledMatrix withColumnIds(double[][] a, String prefix) {
    List<String> rows = new ArrayList<>();
    for (double[] row : a) {
      rows.add("('%s%d', %sD, %sD)".formatted(prefix, rows.size(), row[0], row[1]));
    }
    Dataset<Row> frame = tessera.spark().sql("VALUES " + String.join(",", rows) + " AS t(id,x,y)");
    return TiledMatrix.fromRows(tessera, frame, "id", "x", "y").transpose();
  }

  private static void assertHolds(String path, double[][] expected, String prefix) {
    TiledMatrix loaded = TiledMatrix.load(tessera, path).transpose();
    assertThat(loaded.toArray()).isDeepEqualTo(expected);
    assertThat(loaded.rowIds()).containsExactly(prefix + 0, prefix + 1, prefix + 2);
  }

  private static void assertOrbitedFor(int steps, String path) {
    Trajectory read = Gravity.of(Bodies.read(tessera, path)).run(tessera, Schedule.of(DT, 0));
    assertThat(read.finalState().collectAsList())
        .hasSize(2)
        .allSatisfy(
            row -> assertThat(row.<Double>getAs("z")).isCloseTo(DT * steps / 4, within(1e-12)));
  }

  private static Dataset<Row> parquet(String path) {
    return tessera.spark().read().parquet(path);
  }

  private static void put(String path, String text) {
    HadoopFiles.write(new Path(path), conf, out -> out.write(text.getBytes(UTF_8)));
  }

  private static String textOf(String path) throws IOException {
    try (InputStream in = new Path(path).getFileSystem(conf).open(new Path(path))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static List<String> namesIn(String folder) throws IOException {
    return Stream.of(new Path(folder).getFileSystem(conf).listStatus(new Path(folder)))
        .map(status -> status.getPath().getName())
        .toList();
  }
}
