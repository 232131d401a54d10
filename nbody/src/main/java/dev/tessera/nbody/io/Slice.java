package dev.tessera.nbody.io;

import dev.tessera.error.BadInputException;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;

/** The bodies of neighbouring slots at one step, with so many doubles for each. */
@SuppressWarnings("ArrayRecordComponent")
public record Slice(long step, int first, int width, double[] values) implements Serializable {
  private static final int FORMAT_VERSION = 1;

  /** A piece of a shuffle, which is a fault if a file could not be read. */
  public static Slice delivered(Object piece) {
    if (piece instanceof BadInputException fault) throw fault;
    return (Slice) piece;
  }

  public int end() {
    return first + values.length / width;
  }

  /** Hands on the part between each two bounds, with the index of the first of them. */
  public void split(int[] bounds, BiConsumer<Integer, Slice> sink) {
    for (int run = 0; run < bounds.length - 1; run++) {
      int from = Math.max(first, bounds[run]);
      int to = Math.min(end(), bounds[run + 1]);
      if (from >= to) continue;
      sink.accept(
          run,
          new Slice(
              step,
              from,
              width,
              Arrays.copyOfRange(values, width * (from - first), width * (to - first))));
    }
  }

  static void write(DataOutputStream out, List<Slice> slices) throws IOException {
    out.writeInt(FORMAT_VERSION);
    out.writeInt(slices.size());
    for (Slice slice : slices) {
      out.writeLong(slice.step);
      out.writeInt(slice.first);
      out.writeInt(slice.width);
      ProgressFolder.writeDoubles(out, slice.values);
    }
  }

  static List<Slice> read(DataInputStream in) throws IOException {
    if (in.readInt() != FORMAT_VERSION) throw new IllegalArgumentException();
    return ProgressFolder.readList(
        in,
        next ->
            new Slice(
                next.readLong(), next.readInt(), next.readInt(), ProgressFolder.readDoubles(next)));
  }
}
