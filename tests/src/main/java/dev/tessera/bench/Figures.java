package dev.tessera.bench;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** Timing, and the output that the benchmark driver reads. */
public final class Figures {
  private Figures() {}

  public static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) * 1e-9;
  }

  public static double median(double... values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }

  /** The median of some runs, after a number that do not count. */
  public static double warmSeconds(int warmup, int runs, Runnable work) {
    for (int i = 0; i < warmup; i++) work.run();
    return median(DoubleStream.generate(() -> seconds(work)).limit(runs).toArray());
  }

  /** The names must need no escaping. */
  public static void print(Map<String, ? extends Number> figures) {
    System.out.println(
        new TreeMap<>(figures)
            .entrySet().stream()
                .map(figure -> '"' + figure.getKey() + "\": " + figure.getValue())
                .collect(Collectors.joining(", ", "{", "}")));
  }
}
