package dev.tessera.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tessera.cli.Main;
import dev.tessera.testing.Project;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's code. Other tests run the examples that it quotes, and read its JSON. */
class ManualTest {
  private static final String CALL =
      "(?m)^(?:\\./tessera (?!benchmark |run )|spark-submit cli/target/tessera.jar |submit-scripts/(?=emr|study))(.*)";

  static Stream<String> javaBlocks() {
    return pages().flatMap(page -> found("(?s)```java\n(.*?)```", read(page)));
  }

  static Stream<String> commands() {
    return pages().flatMap(page -> found(CALL, read(page)));
  }

  @ParameterizedTest
  @MethodSource("javaBlocks")
  void javaIsQuotedFromAnExample(String code) {
    String examples =
        filesIn("examples/src/main/java/dev/tessera/examples")
            .map(ManualTest::read)
            .collect(Collectors.joining());
    assertThat(examples).containsIgnoringWhitespaces(code);
  }

  @ParameterizedTest
  @CsvSource("python.md, co2.py")
  void pythonIsQuotedFromAnExample(String page, String example) {
    assertThat(found("(?s)```python\n(.*?)```", read(Project.ROOT.resolve("docs/" + page))))
        .isNotEmpty()
        .allSatisfy(
            code ->
                assertThat(read(Project.ROOT.resolve("examples/python/" + example)))
                    .containsIgnoringWhitespaces(code));
  }

  /** They are not run, since they would rent clusters or need the reader's files. */
  @ParameterizedTest
  @MethodSource("commands")
  void aCommandHasFlagsThatTheParserTakes(String command) {
    String[] words = found("(\"[^\"]*\"|\\S+)", command).toArray(String[]::new);
    assertThat(Main.commandOf(words)).isEqualTo(words[0]);
  }

  @Test
  void everyPageShowsCodeBeforeItsFirstTable() {
    assertThat(pages())
        .allSatisfy(
            page -> assertThat(read(page).split("\n\\|", 2)[0]).as("" + page).contains("```"));
  }

  @Test
  void everyLinkLeadsSomewhere() {
    assertThat(pages())
        .allSatisfy(
            page ->
                assertThat(found("]\\((?!https?:)([^)]+)\\)", read(page)))
                    .allSatisfy(link -> requireTarget(page, link)));
  }

  private static void requireTarget(Path page, String link) {
    String[] parts = link.split("#");
    Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
    assertThat(target).exists();
    if (parts.length == 1) return;
    assertThat(
            found("(?m)^#+ (.*)", read(target))
                .map(
                    title ->
                        title
                            .toLowerCase(Locale.ROOT)
                            .replaceAll("[^\\w -]", "")
                            .replace(' ', '-')))
        .as(page + " links to " + link)
        .contains(parts[1]);
  }

  private static Stream<Path> pages() {
    return Stream.concat(
        Stream.of(Project.ROOT.resolve("README.md")), filesIn("docs").filter(Files::isRegularFile));
  }

  private static Stream<Path> filesIn(String folder) {
    return Stream.of(Project.ROOT.resolve(folder).toFile().listFiles()).map(File::toPath).sorted();
  }

  private static Stream<String> found(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1));
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
