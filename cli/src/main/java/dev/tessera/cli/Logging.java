package dev.tessera.cli;

import java.util.logging.LogManager;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;

/** Keeps Spark's log off the terminal unless it is asked for. */
final class Logging {
  private Logging() {}

  /** A whole configuration, because Spark replaces one that it takes for the default. */
  static void configure(boolean verbose) {
    var builder = ConfigurationBuilderFactory.newConfigurationBuilder();
    builder.add(
        builder
            .newAppender("stderr", "Console")
            .addAttribute("target", "SYSTEM_ERR")
            .add(
                builder
                    .newLayout("PatternLayout")
                    .addAttribute("pattern", "%d{HH:mm:ss.SSS} %p %c{1}: %m%n%ex")));
    builder.add(
        builder
            .newRootLogger(verbose ? Level.INFO : Level.OFF)
            .add(builder.newAppenderRef("stderr")));
    Configurator.reconfigure(builder.build());
    // netlib logs each library that it tries through the JDK.
    if (!verbose) LogManager.getLogManager().reset();
  }
}
