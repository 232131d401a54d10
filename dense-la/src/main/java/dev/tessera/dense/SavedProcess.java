package dev.tessera.dense;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tessera.dense.frame.AxisLabels;
import dev.tessera.dense.frame.Manifest;
import dev.tessera.dense.frame.SavedTiles;
import dev.tessera.error.BadInputException;
import dev.tessera.lazy.Lazy;
import dev.tessera.settings.Setting;
import dev.tessera.spark.CachedResult;
import dev.tessera.spark.Engine;
import dev.tessera.spark.HadoopFiles;
import dev.tessera.spark.ParquetFolder;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** A Gaussian process as a folder: a manifest, and saved matrices. See docs/formats.md. */
final class SavedProcess {
  private static final String FILE = "_process.json";
  private static final String FORMAT = "tessera-process";
  private static final int VERSION = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Engine engine;
  private final ParquetFolder folder;

  SavedProcess(Engine engine, String path) {
    this.engine = engine;
    Configuration conf = engine.hadoopConf();
    folder =
        new ParquetFolder(HadoopFiles.resolve(path, conf), conf, FILE, "a saved Gaussian process");
  }

  void write(GaussianProcess process) {
    folder.requireReplaceable();
    folder.write(
        draft -> {
          // While an object store holds two outputs side by side, the manifest names its own.
          String parts = "_parts-" + UUID.randomUUID();
          ObjectNode json =
              JSON.createObjectNode()
                  .put("format", FORMAT)
                  .put("version", VERSION)
                  .put("parts", parts);
          writeParts(process, new Path(draft, parts), json);
          HadoopFiles.write(
              new Path(draft, FILE),
              folder.conf(),
              out -> out.write(JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(json)));
        });
  }

  GaussianProcess read() {
    Path file = new Path(folder.path(), FILE);
    try (InputStream in = folder.openMarker()) {
      JsonNode json = JSON.readTree(in);
      Manifest.requireFormat(json, file.toString(), FORMAT, VERSION);
      return readParts(json, new Path(folder.path(), json.required("parts").asText()));
    } catch (FileNotFoundException e) {
      throw new BadInputException(
          folder.path() + " is not a saved Gaussian process: it has no " + FILE + ".", e);
    } catch (IOException | IllegalArgumentException e) {
      throw new BadInputException("Cannot read " + file + ": " + e.getMessage(), e);
    }
  }

  private void writeParts(GaussianProcess process, Path parts, ObjectNode json) {
    Conditioning fitted = process.conditioning;
    Trend trend = fitted.trend;
    ObjectNode names = JSON.createObjectNode();
    BiConsumer<String, Matrix> keep =
        (name, matrix) -> {
          Outputs.save(Derivation.unrounded(matrix), new Path(parts, name).toString(), null);
          matrix.colAxis().names().forEach(names.putArray(name)::add);
        };
    json.set(
        "kernel",
        KernelJson.write(
            fitted.kernel,
            matrix -> {
              String name = "kernel" + names.size();
              keep.accept(name, matrix);
              return name;
            }));
    json.put("mean", trend.mean).put("noise", process.nugget.variance());
    keep.accept("points", fitted.points);
    keep.accept("values", trend.values);
    if (trend.covariates != null) keep.accept("covariates", trend.covariates);
    if (process.nugget.column() != null) keep.accept("noise", process.nugget.column());
    String factor = new Path(parts, "factor").toString();
    if (fitted.factor instanceof CompressedFactor compressed) {
      json.put("tolerance", compressed.tolerance).put("tile", compressed.subject.layout().tile());
      double[] order = IntStream.of(compressed.subject.points().order()).asDoubleStream().toArray();
      try (Matrix row = compressed.subject.sources().of(new double[][] {order})) {
        keep.accept("order", row.t());
      }
      try (CachedResult tiles = compressed.factored.value().open()) {
        SavedTiles.write(engine.spark(), tiles, factor);
      }
    } else {
      process.factor().save(factor);
    }
    json.set("matrices", names);
    process.report().ifPresent(report -> json.set("report", JSON.valueToTree(report)));
  }

  private GaussianProcess readParts(JsonNode json, Path parts) throws IOException {
    JsonNode names = json.required("matrices");
    Function<String, Matrix> fetch = name -> fetch(new Path(parts, name), names.required(name));
    Kernel kernel = KernelJson.read(json.required("kernel"), fetch);
    Nugget noise =
        new Nugget(
            json.required("noise").asDouble(), names.has("noise") ? fetch.apply("noise") : null);
    FitReport report =
        json.has("report") ? JSON.treeToValue(json.get("report"), FitReport.class) : null;
    String mean = ProcessOptions.defaults().mean(json.required("mean").asText()).mean;
    Matrix points = fetch.apply("points");
    Trend trend =
        new Trend(
            points,
            fetch.apply("values"),
            mean,
            names.has("covariates") ? fetch.apply("covariates") : null);
    Path path = new Path(parts, "factor");
    ProcessFactor factor;
    if (json.has("tolerance")) {
      int[] order =
          DoubleStream.of(Outputs.column(fetch.apply("order"))).mapToInt(at -> (int) at).toArray();
      Engine tiled = engine.with(Setting.TILE.key(), json.required("tile").asText());
      CompressedFactor.Subject subject =
          CompressedFactor.Subject.of(tiled, points, kernel, noise, order);

      Lazy<CompressedType> tiles =
          Lazy.loaded(
              tiled,
              new CompressedType(subject.layout()),
              SavedTiles.loader(tiled, path, subject.layout()));
      factor = new CompressedFactor(subject, json.get("tolerance").asDouble(), tiles.cache());
    } else {
      factor = new DenseFactor(Cholesky.load(engine, path.toString()), points, kernel);
    }
    return new GaussianProcess(new Conditioning(points, kernel, trend, factor), noise, report);
  }

  /**
   * It is read again whenever it is needed. A saved matrix forgets the names of an array's columns.
   */
  private Matrix fetch(Path path, JsonNode names) {
    try (Matrix matrix = new Sources(engine).load(path.toString())) {
      if (names.isEmpty() || !(matrix.colAxis() instanceof AxisLabels.Positions)) return matrix;
      List<String> given = List.of(JSON.convertValue(names, String[].class));
      return matrix.withAxes(
          matrix.rowAxis(), new AxisLabels.Positions(matrix.cols(), true, given));
    }
  }
}
