package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.tessera.advisor.FatVersusThin;
import dev.tessera.advisor.MeasuredRun;
import dev.tessera.error.TesseraException;
import dev.tessera.metrics.cost.Catalogue;
import dev.tessera.submit.Account;
import dev.tessera.submit.Aws;
import dev.tessera.submit.Bundle;
import dev.tessera.submit.Emr;
import dev.tessera.submit.S3Folder;
import dev.tessera.submit.Study;
import dev.tessera.submit.StudyReport;
import dev.tessera.submit.StudyRun;
import dev.tessera.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The study, through the real AWS CLI, against a stand-in whose nodes make their results up. */
class StudyTest {
  private static final double FAT_HOURLY = 3.912 * 1.25 + 0.24;
  private static final double THIN_HOURLY = 4 * 0.526 * 1.25 + 0.24;

  @TempDir Path folder;
  private StandInAws aws;

  @BeforeEach
  void start() throws IOException {
    aws = new StandInAws(folder);
    aws.node = this::succeed;
  }

  @AfterEach
  void stop() {
    aws.close();
  }

  @Tag("long")
  @Test
  void aStudyThatIsCutShortGoesOnWithItsClusterAndRepeatsOnlyWhatFailed() throws IOException {
    Consumer<String> crash =
        line -> {
          if (line.equals("Created j-1.")) throw new TesseraException("the power is off");
        };
    aws.node =
        (cluster, step) -> !step.containsAll(List.of("30000", "fp64")) && succeed(cluster, step);
    assertThatThrownBy(() -> sit(20, crash)).hasMessage("the power is off");
    aws.node = this::succeed;

    StudyReport report = sit(20, line -> {});

    // The fat cluster, the thin one that was taken up again, and the fat one for its failed step.
    assertThat(aws.clusters).extracting(cluster -> cluster.steps().size()).containsExactly(3, 3, 2);
    assertThat(report.missing()).isZero();
    assertThat(report.spentDollars()).isCloseTo(FAT_HOURLY + THIN_HOURLY / 2, within(1e-9));
    assertThat(report.notes()).anyMatch(note -> note.contains("n = 900000, fp32 does not fit"));
    FatVersusThin pairing = report.advice().get(0).asMeasured().fatVersusThin().get(0);
    assertThat(pairing.fatDollars()).isCloseTo(10 * 3.912 * 1.25 / 3600, within(1e-12));
    assertThat(pairing.thinDollars()).isCloseTo(40 * 4 * 0.526 * 1.25 / 3600, within(1e-12));
    report.writeTo(folder);
    assertThat(MeasuredRun.read(folder.resolve("runs.json").toString(), null))
        .hasSize(4)
        .isEqualTo(report.runs());
    assertThat(folder.resolve("report.html"))
        .content()
        .contains("4 x g4dn.xlarge", "fat, by 53.5%");
    aws.calls.clear();
    assertThat(sit(20, line -> {}).runs()).isEqualTo(report.runs());
    assertThat(aws.calls).isEmpty();
  }

  @Test
  void theCapEndsAClusterThatHangsAndStartsNoOther() throws IOException {
    aws.stalled = true;
    long start = aws.now().getEpochSecond();

    StudyReport report = sit(2.9, line -> {});

    assertThat(aws.clusters).singleElement().matches(one -> one.state().equals("TERMINATED"));
    assertThat(report.spentDollars()).isBetween(2.0, 2.9);
    assertThat(report.missing()).isEqualTo(4);
    assertThat(report.notes()).anyMatch(note -> note.contains("was not started"));
    long switchOff =
        aws.clusters
            .get(0)
            .request()
            .at("/BootstrapActions/0/ScriptBootstrapAction/Args/1")
            .asLong();
    assertThat(FAT_HOURLY * (switchOff - start) / 3600).isBetween(2.0, 2.9);
  }

  @Test
  @Tag("long")
  void aClusterThatWasRefusedCostsNothingAndOneWithoutGpusRunsNothing() throws IOException {
    aws.refusesClusters = true;
    assertThatThrownBy(() -> sit(3, line -> {})).hasMessageContaining("quota of clusters");
    aws.refusesClusters = false;
    aws.node = (cluster, step) -> !step.contains("gpu") && succeed(cluster, step);

    StudyReport report = sit(3, line -> {});

    assertThat(report.runs()).isEmpty();
    assertThat(report.spentDollars()).isCloseTo(FAT_HOURLY / 2, within(1e-9));
    assertThat(report.notes()).anyMatch(note -> note.contains("'check the GPUs' is FAILED"));
  }

  @Test
  void theShippedStudyFitsItsClusters() {
    Outcome dry =
        Outcome.of(
            aws.environment(),
            Project.ROOT.resolve("submit-scripts/study").toString(),
            Project.ROOT.resolve("submit-scripts/fat-versus-thin.json").toString(),
            "--s3=s3://bucket",
            "--out=" + folder.resolve("out"),
            "--dry-run");

    assertThat(dry.out().lines().filter(line -> line.startsWith("aws emr create-cluster")))
        .as(dry.err())
        .hasSize(4);
    assertThat(dry.err()).contains("$25.00 in all").doesNotContain("does not fit");
    assertThat(aws.calls).isEmpty();
    assertThat(folder.resolve("out")).doesNotExist();
  }

  /** Takes ten seconds for each node. */
  private boolean succeed(StandInAws.Cluster cluster, List<String> step) {
    int nodes = cluster.request().at("/Instances/InstanceGroups/1/InstanceCount").asInt();
    aws.s3.put(
        step.get(1) + "/output.txt",
        """
        {"n": %s, "logDet": 1, "seconds": %d, "settings": {"precision": "%s", "executors": %d}}"""
            .formatted(
                step.get(step.indexOf("--size") + 1),
                10 * nodes,
                step.contains("fp32") ? "fp32" : "fp64",
                nodes));
    return true;
  }

  private StudyReport sit(double cap, Consumer<String> progress) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("study.json"),
            """
            {"format": "tessera-study", "version": 1, "capDollars": %s,
             "clusters": [{"instanceType": "g4dn.12xlarge", "nodes": 1}, {"instanceType": "g4dn.xlarge", "nodes": 4}],
             "workloads": [{"command": "cholesky", "sizes": [30000, 900000], "precisions": ["fp32", "fp64"]}]}
            """
                .formatted(cap));
    return StudyRun.run(
        Study.read(file.toString(), Catalogue.builtIn()),
        new Emr(new Aws(aws.cli(), aws.environment(), false), aws, progress),
        new Account(
            new S3Folder("s3://bucket"),
            "emr-7.12.0",
            "EMR_DefaultRole",
            Map.of("InstanceProfile", "EMR_EC2_DefaultRole")),
        new Bundle(Project.ROOT, Optional.empty()),
        folder.resolve("out"));
  }
}
