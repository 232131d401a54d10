package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tessera.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** How a process that a test started has ended. */
record Outcome(int status, String out, String err) {
  static final String LAUNCHER = Project.ROOT.resolve("tessera").toString();

  /** Runs a command with no CUDA on its library path, unless the environment puts it there. */
  static Outcome of(Map<String, String> environment, String... command) {
    try {
      Path out = Files.createTempFile("out", "");
      Path err = Files.createTempFile("err", "");
      ProcessBuilder builder =
          new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
      builder.environment().remove("LD_LIBRARY_PATH");
      builder.environment().put("TESSERA_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
      builder.environment().putAll(environment);
      Process process = builder.start();
      try {
        return new Outcome(process.waitFor(), Files.readString(out), Files.readString(err));
      } finally {
        process.destroy();
        Files.delete(out);
        Files.delete(err);
      }
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  static Outcome tessera(String... arguments) {
    return of(
        Map.of(), Stream.concat(Stream.of(LAUNCHER), Stream.of(arguments)).toArray(String[]::new));
  }

  /** Standard output, which must be exactly one object, of a process that ended as expected. */
  JsonNode json(int expectedStatus) {
    assertThat(status).as(err).isEqualTo(expectedStatus);
    try {
      return new ObjectMapper()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .readTree(out);
    } catch (IOException e) {
      throw new AssertionError(out, e);
    }
  }
}
