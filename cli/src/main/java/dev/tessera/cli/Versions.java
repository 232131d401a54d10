package dev.tessera.cli;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.IVersionProvider;

/** What is running. */
final class Versions implements IVersionProvider {
  @Override
  public String[] getVersion() {
    return new String[] {"tessera " + tessera()};
  }

  static Map<String, String> of(SparkSession spark) {
    return new TreeMap<>(
        Map.of(
            "tessera", tessera(), "spark", spark.version(), "java", Runtime.version().toString()));
  }

  private static String tessera() {
    return Objects.requireNonNullElse(
        Versions.class.getPackage().getImplementationVersion(), "unpackaged");
  }
}
