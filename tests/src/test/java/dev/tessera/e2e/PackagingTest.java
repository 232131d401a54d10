package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tessera.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar away from the checkout. */
class PackagingTest {
  private static final String VERSION = System.getProperty("tessera.version");

  @TempDir Path folder;

  @Test
  void aCopyRunsUnderSparkSubmit() throws IOException {
    Path jar = copy("cli/target/tessera.jar", "tessera.jar");
    JsonNode answer =
        submit(jar.toString(), "solve", "--size", "500", "--ranks", "2", "--json").json(0);
    assertThat(answer.get("checkPassed").asBoolean()).isTrue();
    assertThat(answer.at("/settings/exchange").asText()).isEqualTo("gang");
  }

  @Tag("long")
  @Test
  void anApplicationGetsItByPackagesFromALocalRepository() throws IOException {
    // What mvn install writes. Maven's own repository has only to supply the parent's imports.
    copy("pom.xml", installed("tessera-parent") + ".pom");
    copy("cli/dependency-reduced-pom.xml", installed("tessera") + ".pom");
    copy("cli/target/tessera.jar", installed("tessera") + ".jar");
    Path ivy =
        Files.writeString(
            folder.resolve("ivy.xml"),
            """
            <ivysettings>
              <settings defaultResolver="local"/>
              <resolvers>
                <chain name="local" returnFirst="true">
                  <ibiblio name="installed" m2compatible="true" root="%s"/>
                  <ibiblio name="maven" m2compatible="true" root="%s"/>
                </chain>
              </resolvers>
            </ivysettings>
            """
                .formatted(
                    folder.resolve("repository").toUri(),
                    Path.of(System.getProperty("maven.repository")).toUri()));
    Outcome outcome =
        submit(
            "--conf=spark.jars.ivySettings=" + ivy,
            "--conf=spark.jars.ivy=" + folder.resolve("ivy"),
            "--conf=spark.plugins=dev.tessera.TesseraPlugin",
            "--conf=spark.tessera.ranks=2",
            "--packages=dev.tessera:tessera:" + VERSION,
            "--class=dev.tessera.examples.LinearSolve",
            copy("examples/target/examples.jar", "application.jar").toString());
    assertThat(outcome.out()).as(outcome.err()).contains("ln det -9206.");
    assertThat(folder.resolve("ivy/jars").toFile().list())
        .containsExactly("dev.tessera_tessera-" + VERSION + ".jar");
  }

  @Test
  void itCarriesOpenBlasForEachPlatformAndItsNotices() throws IOException {
    List<String> entries = entriesOf("tessera.jar");
    assertThat(entries).contains("META-INF/THIRD-PARTY-NOTICES");
    assertThat(List.of("linux-x86_64", "linux-arm64", "macosx-arm64"))
        .allSatisfy(
            platform ->
                assertThat(entries)
                    .anyMatch(
                        name ->
                            name.startsWith("org/bytedeco/openblas/" + platform + "/libopenblas")));
  }

  @Test
  void everyClassOfOursHasItsSource() throws IOException {
    Assumptions.assumeFalse(Boolean.getBoolean("quick"), "-Dquick makes no sources jar");
    assertThat(
            entriesOf("tessera.jar").stream()
                .filter(name -> name.matches("dev/tessera/(?!shaded)[^$]*\\.class"))
                .map(name -> name.replace(".class", ".java")))
        .isNotEmpty()
        .isSubsetOf(entriesOf("tessera-sources.jar"));
  }

  private static List<String> entriesOf(String jar) throws IOException {
    try (ZipFile zip = new ZipFile(Project.ROOT.resolve("cli/target/" + jar).toFile())) {
      return zip.stream().map(ZipEntry::getName).toList();
    }
  }

  private static String installed(String artifact) {
    return "repository/dev/tessera/%1$s/%2$s/%1$s-%2$s".formatted(artifact, VERSION);
  }

  private Path copy(String built, String name) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.copy(Project.ROOT.resolve(built), folder.resolve(name));
  }

  private static Outcome submit(String... arguments) {
    Stream<String> submit =
        Stream.of(
            "java",
            "@" + Project.ROOT.resolve("config/spark-jvm.options"),
            "-cp",
            System.getenv("SPARK_HOME") + "/jars/*",
            "org.apache.spark.deploy.SparkSubmit",
            "--master=local-cluster[2,1,1024]",
            "--conf=spark.ui.enabled=false");
    return Outcome.of(
        Outcome.QUICK_JVMS, Stream.concat(submit, Stream.of(arguments)).toArray(String[]::new));
  }
}
