package dev.tessera.dense;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** What the Python package asks of a Gaussian process. Answers are JSON, to take one round trip. */
final class ProcessBridge {
  private static final ObjectMapper JSON = new ObjectMapper();

  private ProcessBridge() {}

  public static String describe(GaussianProcess process) {
    Kernel kernel = process.kernel();
    ObjectNode json =
        JSON.createObjectNode()
            .put("kernel", kernel.isPrecomputed() ? null : kernel.toJson())
            .put("text", kernel.toString())
            .put("series", process.conditioning.trend.series())
            .put("compressed", process.conditioning.factor instanceof CompressedFactor);
    json.set("parameters", JSON.valueToTree(process.parameters()));
    return json.set("report", JSON.valueToTree(process.report().orElse(null))).toString();
  }

  public static TiledMatrix points(GaussianProcess process) {
    return new TiledMatrix(process.conditioning.points.view());
  }

  public static String forms(CompressedCholesky factor) {
    return JSON.valueToTree(factor.forms()).toString();
  }

  public static String ranks(CompressedCholesky factor) {
    return JSON.valueToTree(factor.ranks()).toString();
  }
}
