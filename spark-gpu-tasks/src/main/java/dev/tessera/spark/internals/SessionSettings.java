package dev.tessera.spark.internals;

import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** Reads a session's settings, which Spark hands out only as Scala collections. */
public final class SessionSettings {
  private SessionSettings() {}

  /** Those of the application, overridden by any set on the session since. */
  public static Map<String, String> withPrefix(SparkSession spark, String prefix) {
    Map<String, String> found = new TreeMap<>();
    Scala.<Tuple2<String, String>>javaIterator(spark.conf().getAll().iterator())
        .forEachRemaining(
            entry -> {
              if (entry._1().startsWith(prefix)) found.put(entry._1(), entry._2());
            });
    return found;
  }
}
