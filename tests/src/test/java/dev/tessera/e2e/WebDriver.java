package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tessera.testing.Project;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Headless Chromium, driven through the few WebDriver calls that the tests need. */
final class WebDriver implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Background driver;
  private final String session;

  WebDriver(Path folder) throws IOException {
    Project.require(
        Outcome.of(Map.of(), "sh", "-c", "command -v chromedriver").status() == 0,
        "chromedriver on the PATH");
    int port = Background.freePort();
    driver = Background.start(folder, port, Map.of(), "chromedriver", "--port=" + port);
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--window-size=1340,1700",
                "--user-data-dir=" + Files.createTempDirectory(folder, "profile")));
    if (System.getProperty("user.name").equals("root")) flags.add("--no-sandbox");
    try {
      driver.await("/status", "\"ready\":true");
      Map<String, ?> wanted =
          Map.of("alwaysMatch", Map.of("goog:chromeOptions", Map.of("args", flags)));
      session =
          "/session/"
              + call("POST", "/session", Map.of("capabilities", wanted)).get("sessionId").asText();
    } catch (RuntimeException | AssertionError e) {
      driver.close();
      throw e;
    }
  }

  void open(String url) {
    call("POST", session + "/url", Map.of("url", url));
  }

  void follow(String linkText) {
    click("link text", linkText);
  }

  void click(String selector) {
    click("css selector", selector);
  }

  private void click(String using, String value) {
    JsonNode found = call("POST", session + "/element", Map.of("using", using, "value", value));
    call("POST", session + "/element/" + found.elements().next().asText() + "/click", Map.of());
  }

  /** A phone of this width, set to dark. */
  void becomePhone(int width) {
    call(
        "POST",
        session + "/goog/cdp/execute",
        Map.of(
            "cmd",
            "Emulation.setDeviceMetricsOverride",
            "params",
            Map.of("width", width, "height", 2400, "deviceScaleFactor", 1, "mobile", true)));
    call(
        "POST",
        session + "/goog/cdp/execute",
        Map.of(
            "cmd",
            "Emulation.setEmulatedMedia",
            "params",
            Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", "dark")))));
  }

  JsonNode evaluate(String expression) {
    return call(
        "POST",
        session + "/execute/sync",
        Map.of("script", "return " + expression, "args", List.of()));
  }

  String text() {
    return evaluate("document.body.innerText").asText();
  }

  int count(String selector) {
    return evaluate("document.querySelectorAll('" + selector + "').length").asInt();
  }

  /** Leaves a picture in {@code tests/target/screenshots}, for a person to look at. */
  void screenshot(String name) throws IOException {
    Path folder = Files.createDirectories(Project.ROOT.resolve("tests/target/screenshots"));
    Files.write(
        folder.resolve(name + ".png"),
        Base64.getDecoder().decode(call("GET", session + "/screenshot", null).asText()));
  }

  @Override
  public void close() {
    try (driver) {
      call("DELETE", session, null);
    }
  }

  private JsonNode call(String method, String path, Object body) {
    try {
      HttpRequest.BodyPublisher content =
          body == null
              ? HttpRequest.BodyPublishers.noBody()
              : HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body));
      HttpResponse<String> response =
          client.send(
              HttpRequest.newBuilder(URI.create(driver.url() + path))
                  .method(method, content)
                  .build(),
              HttpResponse.BodyHandlers.ofString());
      assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
      return JSON.readTree(response.body()).get("value");
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
