package dev.tessera.nbody.io;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** What the user calls each body: all whole numbers, or all text. */
public final class BodyIds implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Only what comes back as it was written: 007 is text. */
  private static final Pattern WHOLE = Pattern.compile("0|-?[1-9]\\d{0,17}");

  private final long[] numbers;
  private final String[] names;

  private BodyIds(long[] numbers, String[] names) {
    this.numbers = numbers;
    this.names = names;
  }

  /** From 0 on. */
  public static BodyIds counting(int count) {
    return counting(0, count);
  }

  /** From an id on. */
  static BodyIds counting(int first, int count) {
    return of(LongStream.range(first, (long) first + count).toArray());
  }

  /** All Longs, or all Strings. */
  static BodyIds of(List<?> ids) {
    return ids.get(0) instanceof Long
        ? of(ids.stream().mapToLong(Long.class::cast).toArray())
        : ofNames(ids.stream().map(String.class::cast).toList());
  }

  static BodyIds joined(List<BodyIds> runs) {
    return new BodyIds(
        runs.stream().flatMapToLong(run -> LongStream.of(run.numbers)).toArray(),
        runs.stream().flatMap(run -> Stream.of(run.names)).toArray(String[]::new));
  }

  static BodyIds of(long[] numbers) {
    return new BodyIds(numbers, new String[0]);
  }

  static BodyIds ofNames(List<String> names) {
    return new BodyIds(new long[0], names.toArray(String[]::new));
  }

  /** Numbers if all the cells are. */
  static BodyIds parse(List<String> cells) {
    return cells.stream().allMatch(cell -> WHOLE.matcher(cell).matches())
        ? of(cells.stream().mapToLong(Long::parseLong).toArray())
        : ofNames(cells);
  }

  private boolean areNumbers() {
    return names.length == 0;
  }

  /** A Long or a String. */
  public Object get(int row) {
    return areNumbers() ? (Object) numbers[row] : names[row];
  }

  BodyIds slice(int from, int to) {
    return areNumbers()
        ? of(Arrays.copyOfRange(numbers, from, to))
        : new BodyIds(numbers, Arrays.copyOfRange(names, from, to));
  }

  int size() {
    return numbers.length + names.length;
  }

  DataType type() {
    return areNumbers() ? DataTypes.LongType : DataTypes.StringType;
  }

  int fingerprint() {
    return Arrays.hashCode(numbers) + Arrays.hashCode(names);
  }
}
