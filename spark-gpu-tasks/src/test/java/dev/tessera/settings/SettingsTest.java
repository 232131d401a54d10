package dev.tessera.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.error.BadInputException;
import dev.tessera.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "spark.tessera.tiles | 4 | Did you mean spark.tessera.tile?",
        "gpumemory | 1g | Did you mean spark.tessera.gpuMemory?",
        "device | tpu | one of auto, cpu, gpu",
        "ranks | 0 | from 1 to 4096",
        "memory | 4096 | a size with a unit",
        "grid | 2by3 | PxQ",
        "tf32 | yes | true or false",
        "gang.wait | 5 | a time with a unit",
        "tile | 20000 | 3.0 GiB (3200000000 bytes)"
      })
  void aBadSettingIsRefusedWithTheCure(String key, String value, String message) {
    assertThatThrownBy(() -> Settings.DEFAULTS.with(Map.of(key, value)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aGridFixesTheRanksAndMustAgreeWithThem() {
    Settings settings = Settings.DEFAULTS.with(Map.of("grid", "2X3", "device", " GPU "));
    assertThat(settings.fixedRanks()).contains(6);
    assertThat(settings.get(Setting.DEVICE)).isEqualTo(Setting.Device.GPU);
    assertThatThrownBy(() -> settings.with(Map.of("ranks", "4")))
        .hasMessageContainingAll("2x3", "6 ranks", "is 4");
  }

  /** Run with -Dtessera.rewrite=true to bring the page up to date. */
  @Test
  void theManualListsEverySetting() throws IOException {
    StringBuilder table =
        new StringBuilder("| `spark.tessera.` | values | default | meaning |\n|---|---|---|---|\n");
    for (Setting<?> setting : Setting.all()) {
      String name = setting.key().substring(Setting.PREFIX.length());
      String fallback = setting.defaultText().isEmpty() ? "none" : setting.defaultText();
      table.append(
          "| `%s` | %s | %s | %s |\n"
              .formatted(name, setting.accepts(), fallback, setting.description()));
    }
    Path page = Project.ROOT.resolve("docs/settings.md");
    String text = Files.readString(page);
    String current =
        text.replaceFirst(
            "(?m)^\\| `spark.tessera.`.*\n(\\|.*\n)*", Matcher.quoteReplacement(table.toString()));
    if (Boolean.getBoolean("tessera.rewrite")) Files.writeString(page, current);
    assertThat(Files.readString(page)).contains(table).isEqualTo(current);
  }
}
