package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tessera.testing.Project;
import dev.tessera.testing.Sparks;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One jar, in the live UI and the real history server of each Spark, seen through a browser. */
class HistoryServerTest {
  private static final String JAR = Project.ROOT.resolve("cli/target/tessera.jar").toString();
  private static final String NAME = "<b id=injected>app</b>";

  @TempDir Path folder;
  private String home;
  private Path logs;

  @Test
  void onSpark3() throws Exception {
    theTabShowsLiveAndInHistoryAndWithoutTheJarTheFiguresRemain(3);
  }

  @Tag("long")
  @Test
  void onSpark4() throws Exception {
    theTabShowsLiveAndInHistoryAndWithoutTheJarTheFiguresRemain(4);
  }

  private void theTabShowsLiveAndInHistoryAndWithoutTheJarTheFiguresRemain(int spark)
      throws Exception {
    home = System.getenv("TESSERA_SPARK" + spark + "_HOME");
    Project.require(home != null, "TESSERA_SPARK" + spark + "_HOME");
    logs = Files.createDirectory(folder.resolve("logs"));
    try (WebDriver browser = new WebDriver(folder)) {
      try (Background application = submit()) {
        application.await("/tessera/json/", "\"last\",\"entries\":1");
        openTab(browser, application.url(), spark);
        assertThat(browser.text()).contains("unfinished");
        browser.screenshot("live-" + spark);
        application.process().getOutputStream().close();
        assertThat(application.process().waitFor()).as(application::output).isZero();
      }
      JsonNode live =
          new ObjectMapper().readTree(folder.resolve("live.json").toFile()).at("/runs/0");
      String id = live.get("appId").asText();
      ObjectNode reported =
          (ObjectNode) Outcome.ofCommand("report", logs.toString(), "--json").json(0).at("/runs/0");
      assertThat(reported.put("source", "")).isEqualTo(live);

      // Spark 3 replays into memory here, and Spark 4 into a store on disk.
      try (Background server = historyServer(id, JAR, spark == 4)) {
        openTab(browser, server.url() + "/history/" + id, spark);
        assertThat(browser.text()).doesNotContain("unfinished");
        browser.screenshot("history-" + spark);
        browser.evaluate("document.querySelector('.tessera select').value = 'g4dn.xlarge'");
        browser.click(".tessera button");
        Project.eventually("it is priced anew", () -> browser.text().contains("1 x g4dn.xlarge"));
        browser.click(".tessera td a");
        assertThat(browser.text()).contains("Details for Stage");
        browser.open(server.url() + "/history/" + id + "/tessera/json/");
        assertThat(
                new ObjectMapper()
                    .readTree(browser.evaluate("document.querySelector('pre').innerText").asText())
                    .at("/runs/0"))
            .isEqualTo(live);
      }
      try (Background server = historyServer(id, "", false)) {
        browser.open(server.url() + "/history/" + id + "/jobs/");
        assertThat(browser.text())
            .containsPattern("Tessera: cholesky took .* GFLOP/s, cores .* busy")
            .contains("Tessera: region last took");
        assertThat(browser.count("a[href*=tessera], #injected")).isZero();
        browser.screenshot("without-the-jar-" + spark);
        server.await("/api/v1/applications/" + id + "/stages", "tessera.busySeconds");
      }
    }
  }

  private static void openTab(WebDriver browser, String application, int spark) {
    browser.open(application + "/jobs/");
    browser.follow("Tessera");
    assertThat(browser.text())
        .contains(
            "Spark " + spark + ".",
            "<b id=injected>shuffle",
            "cholesky",
            "core-seconds",
            "1 x c5.xlarge");
    assertThat(browser.evaluate("document.querySelector('.nav-item.active').innerText").asText())
        .isEqualToIgnoringWhitespace("Tessera");
    assertThat(browser.count(".tessera svg.wide polyline")).isEqualTo(2);
    assertThat(
            browser.evaluate("getComputedStyle(document.querySelector('.tiles')).display").asText())
        .isEqualTo("flex");
    assertThat(browser.count("#injected")).isZero();
  }

  private Background submit() throws IOException {
    Path jar = folder.resolve("application.jar");
    String entry = HeldApplication.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        InputStream in = HeldApplication.class.getResourceAsStream("/" + entry)) {
      out.putNextEntry(new ZipEntry(entry));
      in.transferTo(out);
    }
    int port = Background.freePort();
    Path settings =
        settings(
            "spark.master local[2]",
            "spark.app.name " + NAME,
            "spark.ui.port " + port,
            "spark.plugins dev.tessera.TesseraPlugin",
            "spark.eventLog.enabled true",
            "spark.eventLog.dir " + logs,
            "spark.driver.extraJavaOptions " + Sparks.QUICK_JVM,
            "spark.tessera.device cpu",
            "spark.tessera.metrics.instanceType c5.xlarge");
    return Background.start(
        folder,
        port,
        Map.of("SPARK_HOME", home),
        home + "/bin/spark-submit",
        "--properties-file",
        settings.toString(),
        "--jars",
        JAR,
        "--class",
        HeldApplication.class.getName(),
        jar.toString(),
        folder.resolve("live.json").toString());
  }

  private Background historyServer(String application, String classPath, boolean onDisk)
      throws IOException {
    int port = Background.freePort();
    Path settings =
        settings(
            "spark.history.ui.port " + port,
            "spark.history.fs.logDirectory " + logs,
            onDisk ? "spark.history.store.path " + Files.createTempDirectory(folder, "store") : "");
    Background server =
        Background.start(
            folder,
            port,
            Map.of(
                "SPARK_HOME",
                home,
                "SPARK_DAEMON_CLASSPATH",
                classPath,
                "SPARK_DAEMON_JAVA_OPTS",
                Sparks.QUICK_JVM),
            home + "/bin/spark-class",
            "org.apache.spark.deploy.history.HistoryServer",
            "--properties-file",
            settings.toString());
    try {
      server.await("/api/v1/applications", application);
      return server;
    } catch (AssertionError e) {
      server.close();
      throw e;
    }
  }

  private Path settings(String... lines) throws IOException {
    return Files.write(Files.createTempFile(folder, "spark", ".conf"), List.of(lines));
  }
}
