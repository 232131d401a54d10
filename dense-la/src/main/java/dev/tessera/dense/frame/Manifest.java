package dev.tessera.dense.frame;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tessera.dense.algorithm.Layout.Structure;
import dev.tessera.dense.frame.internals.Iterators;
import dev.tessera.error.BadInputException;
import dev.tessera.settings.Setting;
import dev.tessera.spark.HadoopFiles;
import dev.tessera.spark.ParquetFolder;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a saved matrix says of itself.
 *
 * @param jitter what was added to the diagonal, for a factor; null for a plain matrix
 * @param pivoting what LU factors have beside their entries
 */
public record Manifest(
    long rows,
    long cols,
    Setting.Precision precision,
    Structure structure,
    boolean transposed,
    int tile,
    @Nullable Double jitter,
    @Nullable Pivoting pivoting,
    JsonNode rowLabels,
    JsonNode columnLabels) {
  /**
   * Of P A = L U.
   *
   * @param order for each row of P A, the row of A
   * @param norm1 of A
   */
  public record Pivoting(List<Long> order, double norm1) {
    private static final int VERSION = 1;

    private static Pivoting of(JsonNode json, long rows) {
      if (json.path("version").asInt() != VERSION) {
        throw new IllegalArgumentException(
            "its LU factors are of version %s, and this release reads version %d."
                .formatted(json.path("version"), VERSION));
      }
      List<Long> order =
          Iterators.stream(json.required("order").elements()).map(JsonNode::asLong).toList();
      if (order.size() != rows
          || order.stream().filter(row -> row >= 0 && row < rows).distinct().count() != rows) {
        throw new IllegalArgumentException(
            "its order does not have each of the " + rows + " rows once.");
      }
      return new Pivoting(order, json.required("norm1").asDouble());
    }

    private void putIn(ObjectNode json) {
      order.forEach(json.put("version", VERSION).put("norm1", norm1).putArray("order")::add);
    }
  }

  static final String FILE = "_matrix.json";

  private static final String FORMAT = "tessera-matrix";
  private static final int VERSION = 1;

  public static void requireFormat(JsonNode json, String what, String format, int version) {
    if (!json.path("format").asText().equals(format) || json.path("version").asInt() != version) {
      throw new BadInputException(
          "%s is of format %s, version %s. This release reads %s, version %d."
              .formatted(what, json.path("format"), json.path("version"), format, version));
    }
  }

  static Manifest read(ParquetFolder saved) {
    Path folder = saved.path();
    Path file = new Path(folder, FILE);
    try (InputStream in = saved.openMarker()) {
      JsonNode json = new ObjectMapper().readTree(in);
      requireFormat(json, file.toString(), FORMAT, VERSION);
      return new Manifest(
          json.required("rows").asLong(),
          json.required("cols").asLong(),
          Setting.Precision.valueOf(json.required("precision").asText().toUpperCase(Locale.ROOT)),
          Structure.valueOf(json.required("structure").asText().toUpperCase(Locale.ROOT)),
          json.required("transposed").asBoolean(),
          json.required("tile").asInt(),
          json.hasNonNull("jitter") ? json.get("jitter").asDouble() : null,
          json.hasNonNull("lu")
              ? Pivoting.of(json.get("lu"), json.required("rows").asLong())
              : null,
          json.required("rowLabels"),
          json.required("columnLabels"));
    } catch (FileNotFoundException e) {
      throw new BadInputException(
          folder
              + " is not a saved matrix: it has no "
              + FILE
              + ". For other Parquet, use fromRows.",
          e);
    } catch (IOException | IllegalArgumentException e) {
      throw new BadInputException("Cannot read " + file + ": " + e.getMessage(), e);
    }
  }

  void write(Path folder, Configuration conf) {
    ObjectMapper mapper = new ObjectMapper();
    ObjectNode json =
        mapper
            .createObjectNode()
            .put("format", FORMAT)
            .put("version", VERSION)
            .put("rows", rows)
            .put("cols", cols)
            .put("precision", Setting.spell(precision))
            .put("structure", structure.name().toLowerCase(Locale.ROOT))
            .put("transposed", transposed)
            .put("tile", tile)
            .put("jitter", jitter);
    if (pivoting != null) pivoting.putIn(json.putObject("lu"));
    json.set("rowLabels", rowLabels);
    json.set("columnLabels", columnLabels);
    HadoopFiles.write(
        new Path(folder, FILE),
        conf,
        out -> out.write(mapper.writerWithDefaultPrettyPrinter().writeValueAsBytes(json)));
  }
}
