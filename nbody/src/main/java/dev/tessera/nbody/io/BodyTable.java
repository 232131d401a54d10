package dev.tessera.nbody.io;

import dev.tessera.error.BadInputException;
import dev.tessera.memory.Bytes;
import dev.tessera.nbody.gravity.ForceLaw;
import dev.tessera.nbody.model.Coincidence;
import dev.tessera.nbody.model.Frame;
import dev.tessera.text.TextTable;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Bodies in one process, in gravity's order of values.
 *
 * @param systems each body's, in an ensemble; a system's bodies are neighbours
 */
public record BodyTable(BodyHeader header, BodyIds ids, Frame frame, @Nullable BodyIds systems)
    implements BodyRuns, Serializable {
  private static final int MOST = 1 << 23;

  /** A run holds several frames at once, and sends one. */
  private static final long HEAP_BYTES_PER_BODY = 8L * Double.BYTES * Frame.WIDTH;

  /** Refuses a number of bodies that the driver cannot hold. */
  public static void requireCount(String name, long count) {
    if (count < 1 || count > MOST) {
      throw new BadInputException(
          "%s has %d bodies. A simulation takes from 1 to %d or, for gravity from Parquet or a DataFrame, to %d."
              .formatted(name, count, MOST, MAX_BODIES));
    }
    if (count * HEAP_BYTES_PER_BODY > Runtime.getRuntime().maxMemory()) {
      throw new BadInputException(
          "%s has at least %d bodies, for which the driver needs a heap of %s. Raise spark.driver.memory, or -Xmx in TESSERA_JAVA_OPTS."
              .formatted(name, count, Bytes.format(count * HEAP_BYTES_PER_BODY)));
    }
  }

  /** Tables end to end. */
  static BodyTable joined(BodyHeader header, List<BodyTable> runs) {
    double[] values =
        runs.stream().flatMapToDouble(run -> DoubleStream.of(run.frame.values())).toArray();
    BodyIds systems =
        header.system() == null
            ? null
            : BodyIds.joined(
                runs.stream().map(run -> Objects.requireNonNull(run.systems)).toList());
    return new BodyTable(
        header,
        BodyIds.joined(runs.stream().map(BodyTable::ids).toList()),
        new Frame(0, values),
        systems);
  }

  @Override
  public int size() {
    return frame.bodies();
  }

  @Override
  public int massive() {
    return (int) rows(true).count();
  }

  @Override
  public BodyTable collect() {
    return this;
  }

  @Override
  public <T> List<T> each(Work<T> work) {
    return List.of(work.on(this));
  }

  @Override
  public BodyTable with(Work<double[]> values) {
    return new BodyTable(header, ids, new Frame(0, values.on(this)), systems);
  }

  @Override
  public String fingerprint() {
    long hash = Coincidence.hash(frame.values()) + ids.fingerprint();
    return "%d with checksum %016x".formatted(frame.bodies(), hash);
  }

  @Override
  public List<Object> coincident(ForceLaw field) {
    return Coincidence.find(frame, field::seen, row -> frame.get(row, Frame.MASS) > 0).stream()
        .map(ids::get)
        .toList();
  }

  /** The row in each slot. Massive bodies come first, but in an ensemble. */
  public int[] rowsBySlot() {
    return (systems != null
            ? IntStream.range(0, size())
            : IntStream.concat(rows(true), rows(false)))
        .toArray();
  }

  /** Each system's first row, and then the number of rows. */
  public int[] systemBounds() {
    return IntStream.rangeClosed(0, size())
        .filter(
            row ->
                row == 0
                    || row == size()
                    || (systems != null && !systems.get(row).equals(systems.get(row - 1))))
        .toArray();
  }

  public BodyTable slice(int from, int to) {
    double[] values = Arrays.copyOfRange(frame.values(), Frame.WIDTH * from, Frame.WIDTH * to);
    return new BodyTable(
        header,
        ids.slice(from, to),
        new Frame(0, values),
        systems == null ? null : systems.slice(from, to));
  }

  /** What errors call the first row's system. */
  public String nameOfSystem() {
    return systems == null
        ? header.name()
        : "The system " + TextTable.quote(systems.get(0).toString());
  }

  private IntStream rows(boolean massive) {
    return IntStream.range(0, size()).filter(row -> (frame.get(row, Frame.MASS) > 0) == massive);
  }
}
