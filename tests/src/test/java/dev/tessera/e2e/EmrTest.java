package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tessera.testing.Project;
import dev.tessera.testing.Sparks;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code submit-scripts/emr}, through the real AWS CLI, against a stand-in. */
class EmrTest {
  private static final String AWKWARD = "it's \"my\" $(run) `a,b=c`; <b>";
  private static final String EMR = Project.ROOT.resolve("submit-scripts/emr").toString();
  private static final String STEP = Project.ROOT.resolve("submit-scripts/node/step.sh").toString();

  @TempDir Path folder;
  private StandInAws aws;

  @BeforeEach
  void start() throws IOException {
    aws = new StandInAws(folder);
  }

  @AfterEach
  void stop() {
    aws.close();
  }

  /** The node's own scripts run too, on a real Spark. Only sudo and HDFS are mere recorders. */
  @Test
  void aJobGoesFromACloneToItsResultItsEventLogAndItsCost() throws IOException {
    String sparkHome = System.getenv("TESSERA_SPARK3_HOME");
    Project.require(sparkHome != null, "TESSERA_SPARK3_HOME");
    aws.program(
        "spark-submit",
        "SPARK_LOCAL_IP=127.0.0.1 SPARK_HOME='%s' JDK_JAVA_OPTIONS='%s' exec '%s/bin/spark-submit' --master 'local[1]' \"$@\""
            .formatted(sparkHome, Sparks.QUICK_JVM, sparkHome));
    recorders();
    aws.node =
        (cluster, step) -> bootstrap(cluster).status() == 0 && onNode(step.stream()).status() == 0;
    aws.throttled.addAll(List.of("RunJobFlow", "ListSteps"));

    Outcome outcome =
        emr(
            "run",
            "--instance-type=c6i.xlarge",
            "--nodes=3",
            "--name",
            AWKWARD,
            "--",
            "cholesky",
            "--size",
            "300");

    JsonNode run = outcome.json(0);
    assertThat(outcome.err()).containsSubsequence("$0.878 an hour", "Created j-0");
    assertThat(aws.clusters).singleElement().matches(one -> one.state().equals("TERMINATED"));
    assertThat(aws.clusters.get(0).request().path("Name").asText()).isEqualTo("tessera " + AWKWARD);
    assertThat(aws.clusters.get(0).request().path("ReleaseLabel").asText())
        .isEqualTo("emr-spark-8.1.0");
    assertThat(run.at("/cost/cluster/withEmr").asDouble()).isCloseTo(0.8775 / 2, within(1e-9));
    Path fetched = Path.of(run.at("/jobs/0/folder").asText());
    JsonNode result = new ObjectMapper().readTree(fetched.resolve("output.txt").toFile());
    assertThat(result.path("n").asInt()).isEqualTo(300);
    assertThat(run.at("/cost/operation/withoutEmr").asDouble())
        .isCloseTo(3 * 0.17 * result.path("seconds").asDouble() / 3600, within(1e-12));
    assertThat(fetched.resolve("report.html")).content().contains("c6i.xlarge");
    assertThat(recorded())
        .containsPattern("shutdown -h \\+23\\d")
        .contains("hdfs dfs -put")
        .doesNotContain("mount", "dnf");
  }

  @Test
  @Tag("long")
  void aGpuClusterTakesStepsReportsTheirFailureAndEnds() throws IOException {
    recorders();
    JsonNode created =
        emr("create", "--instance-type=g4dn.12xlarge", "--spot-price=1.5", "--release=emr-7.14.0")
            .json(0);

    JsonNode request = aws.clusters.get(0).request();
    assertThat(request.at("/AutoTerminationPolicy/IdleTimeout").asInt()).isEqualTo(900);
    assertThat(request.at("/Instances/InstanceGroups/2/Market").asText()).isEqualTo("SPOT");
    assertThat(request.path("Configurations").toString())
        .contains(
            "\"spark.executor.resource.gpu.amount\":\"4\"",
            "yarn.io/gpu",
            "SPARK_DAEMON_CLASSPATH");
    String cell = created.path("cell").asText();
    assertThat(cell).startsWith("%%configure -f\n");
    JsonNode conf = new ObjectMapper().readTree(cell.substring(cell.indexOf('{'))).path("conf");
    for (String key : List.of("spark.jars", "spark.submit.pyFiles")) {
      assertThat(aws.s3.objects)
          .containsKey("bucket" + URI.create(conf.path(key).asText()).getPath());
    }
    Path cuda = Files.createDirectories(folder.resolve("node/usr/local/cuda/lib64"));
    Files.createFile(cuda.resolve("libcublas.so.12"));
    aws.program("python3.11", "true");
    Outcome bootstrap = bootstrap(aws.clusters.get(0));
    assertThat(bootstrap.status()).as("without Python's packages: " + bootstrap.err()).isZero();
    assertThat(bootstrap.out()).contains("libcublas.so.12: found");
    assertThat(bootstrap.err()).contains("libnvrtc.so.12: not installed");
    assertThat(recorded()).contains("mount -t cgroup -o devices");

    aws.program("spark-submit", "printf 'got <%s>\\n' \"${@: -1}\" >&2; exit 3");
    aws.node = (cluster, step) -> step.contains("gpu") || onNode(step.stream()).status() == 0;
    Path program = Files.writeString(folder.resolve("my model's #1.py"), "print(1)");
    Outcome failed = emr("step", "j-0", "--", program.toString(), AWKWARD);

    assertThat(failed.json(1).path("error").asText())
        .contains("is FAILED; Unknown Error.", "got <" + AWKWARD + ">", "is still up");
    assertThat(aws.s3.objects.values()).contains("print(1)".getBytes(StandardCharsets.UTF_8));
    assertThat(emr("list").json(0).at("/clusters/0/id").asText()).isEqualTo("j-0");
    emr("terminate", "j-0").json(0);
    assertThat(aws.clusters.get(0).state()).isEqualTo("TERMINATED");
  }

  /** A real virtual environment, and a wheel in place of a package index. */
  @Tag("long")
  @Test
  void aPythonJobsNodesGetNumpyAndItsRequirementsOrDoNotStart() throws IOException {
    recorders();
    aws.program("python3.11", "exec python3 \"$@\"");
    Path wheel = folder.resolve("mine-1-py3-none-any.whl");
    try (FileSystem zip = FileSystems.newFileSystem(wheel, Map.of("create", "true"))) {
      Path about = Files.createDirectory(zip.getPath("mine-1.dist-info"));
      Files.writeString(zip.getPath("mine.py"), "ANSWER = 42");
      Files.writeString(
          about.resolve("METADATA"), "Metadata-Version: 2.1\nName: mine\nVersion: 1\n");
      Files.writeString(about.resolve("WHEEL"), "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n");
      Files.writeString(about.resolve("RECORD"), "");
    }
    Path requirements = Files.writeString(folder.resolve("needs.txt"), "--no-index\r\n" + wheel);
    Path program = Files.writeString(folder.resolve("job.py"), "");
    emr(
            "run",
            "--instance-type=m5.xlarge",
            "--requirements=" + requirements,
            "--",
            program.toString())
        .json(0);

    StandInAws.Cluster cluster = aws.clusters.get(0);
    Outcome installed = bootstrap(cluster);
    assertThat(installed.status()).as(installed.err()).isZero();
    String python = cluster.request().findValue("spark.pyspark.python").asText();
    assertThat(
            onNode(Stream.of(python, "-c", "import mine, numpy; print(numpy.sum(mine.ANSWER))"))
                .out())
        .isEqualTo("42\n");

    aws.program("python3.11", "rm -r \"${@: -1}\"");
    Outcome failed = bootstrap(cluster);
    assertThat(failed.status()).isOne();
    assertThat(failed.err()).contains("reaches a package index");
  }

  @Test
  void aJobLeavesItsOutputAsItRunsAndOnlyItsLastNamesAtItsEnd() throws IOException {
    recorders();
    Path goOn = folder.resolve("go on");
    aws.program(
        "spark-submit",
        """
        events=${6#*file://}
        echo early | tee "$events/app.inprogress"
        until [[ -e '%s' ]]; do sleep 0.1; done
        mv "$events/app.inprogress" "$events/app\""""
            .formatted(goOn));
    aws.s3.put("s3://bucket/job/main.py", "");
    Map<String, String> environment = new HashMap<>(aws.environment());
    environment.put("TESSERA_UPLOAD_SECONDS", "0.1");
    CompletableFuture<Outcome> step =
        CompletableFuture.supplyAsync(() -> Outcome.of(environment, STEP, "s3://bucket/job"));
    try {
      Project.eventually(
          "an upload",
          () ->
              Stream.of("partial-output.txt", "events/app.inprogress")
                  .allMatch(
                      name ->
                          aws.s3.objects.getOrDefault("bucket/job/" + name, new byte[0]).length
                              > 0));
      assertThat(aws.s3.objects).doesNotContainKey("bucket/job/output.txt");
    } finally {
      Files.createFile(goOn);
    }
    assertThat(step.join().status()).as(step.join().err()).isZero();
    assertThat(aws.s3.objects.keySet())
        .map(key -> key.substring("bucket/job/".length()))
        .containsExactly("errors.txt", "events/app", "main.py", "output.txt");
  }

  @Test
  void spotWorkersThatDoNotComeEndTheWaitWithTheCure() throws IOException {
    aws.program(
        "yarn",
        "printf 'Total Nodes:2\\n Node-Id Node-State\\n a:8041 RUNNING\\n b:8041 RUNNING\\n'");
    Map<String, String> environment = new HashMap<>(aws.environment());
    environment.put("TESSERA_AWAIT_SECONDS", "0");
    assertThat(Outcome.of(environment, STEP, "s3://bucket/check", "--await-nodes", "2").status())
        .isZero();
    assertThat(Outcome.of(environment, STEP, "s3://bucket/check", "--await-nodes", "3").status())
        .isOne();
    assertThat(aws.s3.objects.get("bucket/check/errors.txt"))
        .asString()
        .startsWith("Only 2 of 3 nodes came. Raise --spot-price");
  }

  @Tag("long")
  @Test
  void anInterruptedRunEndsItsCluster() throws IOException, InterruptedException {
    aws.stalled = true;
    ProcessBuilder builder =
        new ProcessBuilder(command("run", "--instance-type=m5.xlarge", "--", "doctor"))
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile());
    builder.environment().putAll(aws.environment());
    Process process = builder.start();
    try {
      Project.eventually(
          "a wait", () -> aws.calls.contains("DescribeCluster") || !process.isAlive());
    } finally {
      process.destroy();
      process.waitFor();
    }

    assertThat(aws.clusters).singleElement().matches(one -> one.state().equals("TERMINATED"));
  }

  @Test
  void aDryRunMakesNoCallAndPrintsOnesThatAShellCanMake() {
    JsonNode calls =
        emr("run", "--dry-run", "--instance-type=g5.xlarge", "--name", AWKWARD, "--", "doctor")
            .json(0)
            .path("calls");

    assertThat(aws.calls).isEmpty();
    assertThat(aws.s3.objects).isEmpty();
    assertThat(calls.get(0).asText()).startsWith("aws s3 cp ");
    Outcome pasted = Outcome.of(aws.environment(), "bash", "-c", calls.get(1).asText());
    assertThat(pasted.json(0).path("ClusterId").asText()).isEqualTo("j-0");
    assertThat(aws.clusters.get(0).request().path("Name").asText()).endsWith(AWKWARD);
  }

  @Test
  void badInputCostsNothing() {
    assertThat(emr("run", "--instance-type=g5.xlarge", "--", "absent.py").json(2).toString())
        .contains("no file absent.py");
    assertThat(
            emr("create", "--instance-type=g5.xlarge", "--release=emr-6.15.0").json(2).toString())
        .contains("EMR 7 or 8");
    assertThat(aws.calls).isEmpty();
    assertThat(emr("run", "--instance-type=p5.4xlarge", "--", "doctor").json(2).toString())
        .contains("does not support p5.4xlarge");
    assertThat(aws.clusters).isEmpty();
    assertThat(aws.s3.objects).isEmpty();
  }

  private void recorders() throws IOException {
    String record = "echo \"${0##*/} $*\" >>'" + folder.resolve("recorded") + "'";
    aws.program("sudo", record + "\nif [[ $1 == install ]]; then \"$@\"; fi");
    aws.program("hdfs", record);
  }

  private String recorded() throws IOException {
    return Files.readString(folder.resolve("recorded"));
  }

  private Outcome bootstrap(StandInAws.Cluster cluster) {
    JsonNode action = cluster.request().at("/BootstrapActions/0/ScriptBootstrapAction");
    byte[] script = aws.s3.objects.get(action.path("Path").asText().substring("s3://".length()));
    return onNode(
        Stream.concat(
            Stream.of("bash", "-c", new String(script, StandardCharsets.UTF_8), "bootstrap"),
            StandInAws.textsOf(action.path("Args")).stream()));
  }

  private Outcome onNode(Stream<String> words) {
    return Outcome.of(
        aws.environment(),
        words
            .map(word -> word.startsWith("/opt/") ? folder + "/node" + word : word)
            .toArray(String[]::new));
  }

  private Outcome emr(String... arguments) {
    return Outcome.of(aws.environment(), command(arguments));
  }

  private String[] command(String... arguments) {
    Stream<String> common =
        Stream.of(EMR, "--json", "--s3=s3://bucket/our runs", "--out=" + folder.resolve("out put"));
    return Stream.concat(common, Stream.of(arguments)).toArray(String[]::new);
  }
}
