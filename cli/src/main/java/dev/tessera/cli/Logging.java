package dev.tessera.cli;

import java.net.URI;
import java.util.logging.LogManager;
import org.apache.logging.log4j.core.LoggerContext;

/** Keeps Spark's log off the terminal unless it is asked for. */
final class Logging {
  private Logging() {}

  static void configure(boolean verbose) {
    if (verbose) System.setProperty("tessera.log", "info");
    String location = Logging.class.getResource("log4j2.properties").toString();
    LoggerContext.getContext(false).setConfigLocation(URI.create(location));
    // netlib logs each library that it tries through the JDK.
    if (!verbose) LogManager.getLogManager().reset();
  }
}
