package dev.tessera.nbody.model;

import dev.tessera.graph.Access;
import dev.tessera.graph.Codelet;
import dev.tessera.graph.CpuCall;
import dev.tessera.graph.CpuKernel;
import dev.tessera.graph.ElementType;
import dev.tessera.graph.Handle;
import dev.tessera.graph.TaskGraph;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Moves tasks' operands, in either precision, to and from arrays of doubles. */
public final class RealArrays {
  private RealArrays() {}

  public static double[] get(CpuCall call, int operand, ElementType type) {
    double[] values = new double[call.length(operand)];
    if (type == ElementType.DOUBLE) {
      call.doubles(operand).get(values);
    } else {
      FloatBuffer floats = call.floats(operand);
      for (int i = 0; i < values.length; i++) values[i] = floats.get(i);
    }
    return values;
  }

  public static void put(CpuCall call, int operand, ElementType type, double[] values) {
    put(call, operand, type, 0, values);
  }

  public static void put(CpuCall call, int operand, ElementType type, int first, double[] values) {
    if (type == ElementType.DOUBLE) {
      call.doubles(operand).put(first, values);
    } else {
      FloatBuffer floats = call.floats(operand);
      for (int i = 0; i < values.length; i++) floats.put(first + i, (float) values[i]);
    }
  }

  /** Gives an operand of doubles these values, and their number as its length. */
  public static void replace(CpuCall call, int operand, double[] values) {
    call.setLength(operand, values.length);
    call.doubles(operand).put(values);
  }

  /** Some accesses, and then reads of some handles. */
  public static Access[] reading(List<Handle> read, Access... first) {
    return Stream.concat(Stream.of(first), read.stream().map(Handle::read)).toArray(Access[]::new);
  }

  /** Lays values end to end, on a rank. A core does it, since they are about to travel. */
  public static Handle joined(TaskGraph graph, List<Handle> parts, int rank) {
    Handle all =
        graph.create(parts.get(0).type(), parts.stream().mapToInt(Handle::length).sum(), rank);
    CpuKernel join =
        call -> {
          call.setLength(0, IntStream.range(1, call.operandCount()).map(call::length).sum());
          ByteBuffer bytes = call.bytes(0);
          for (int part = 1; part < call.operandCount(); part++) bytes.put(call.bytes(part));
        };
    graph.submit(Codelet.named("bundle").fillsOutputs().cpu(join).on(reading(parts, all.write())));
    return all;
  }

  /** Waits for some small values of doubles, and returns them end to end. */
  public static double[] read(TaskGraph graph, List<Handle> parts) {
    Handle all = parts.size() == 1 ? parts.get(0) : joined(graph, parts, 0);
    DoubleBuffer read = graph.read(all).asDoubleBuffer();
    if (parts.size() > 1) graph.discard(all);
    double[] values = new double[read.remaining()];
    read.get(values);
    return values;
  }

  /** Rows of one width, cut short or filled up with zeros to another. */
  public static double[] reshaped(double[] rows, int width, int wanted) {
    if (width == wanted) return rows;
    double[] made = new double[rows.length / width * wanted];
    for (int from = 0, to = 0; from < rows.length; from += width, to += wanted) {
      System.arraycopy(rows, from, made, to, Math.min(width, wanted));
    }
    return made;
  }

  public static double[] total(List<double[]> parts) {
    double[] sums = parts.get(0).clone();
    for (double[] part : parts.subList(1, parts.size())) {
      Arrays.setAll(sums, i -> sums[i] + part[i]);
    }
    return sums;
  }

  /** Adds an operand's elements, from an offset on. */
  public static void addTo(double[] sum, CpuCall call, int operand, ElementType type, int first) {
    if (type == ElementType.DOUBLE) {
      DoubleBuffer doubles = call.doubles(operand);
      for (int i = 0; i < sum.length; i++) sum[i] += doubles.get(first + i);
    } else {
      FloatBuffer floats = call.floats(operand);
      for (int i = 0; i < sum.length; i++) sum[i] += floats.get(first + i);
    }
  }
}
