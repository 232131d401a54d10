package dev.tessera.dense;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tessera.dense.frame.Manifest;
import dev.tessera.dense.kernel.FormulaTerm;
import dev.tessera.dense.kernel.KernelNode;
import dev.tessera.dense.kernel.KernelTerm;
import dev.tessera.error.BadInputException;
import dev.tessera.formula.Formula;
import dev.tessera.text.Messages;
import dev.tessera.text.TextTable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Kernels as JSON. See docs/formats.md. A precomputed matrix is kept elsewhere, under a name. */
final class KernelJson {
  private static final String FORMAT = "tessera-kernel";
  private static final int VERSION = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private KernelJson() {}

  static String text(Kernel kernel) {
    return write(
            kernel,
            matrix -> {
              throw onlyWithProcess();
            })
        .toString();
  }

  static Kernel parse(String text) {
    try {
      return read(
          JSON.readTree(text),
          name -> {
            throw onlyWithProcess();
          });
    } catch (JsonProcessingException | IllegalArgumentException e) {
      throw new BadInputException("Cannot read a kernel: " + Messages.headline(e), e);
    }
  }

  static ObjectNode write(Kernel kernel, Function<Matrix, String> keep) {
    ObjectNode json = JSON.createObjectNode().put("format", FORMAT).put("version", VERSION);
    return json.put("onSphere", kernel.isOnSphere()).set("kernel", write(kernel.node(), keep));
  }

  /** Throws {@link IllegalArgumentException} if a field is missing. */
  static Kernel read(JsonNode json, Function<String, Matrix> fetch) {
    Manifest.requireFormat(json, "The kernel", FORMAT, VERSION);
    Kernel kernel = readNode(json.required("kernel"), fetch);
    return json.required("onSphere").asBoolean() ? kernel.onSphere() : kernel;
  }

  private static ObjectNode write(KernelNode node, Function<Matrix, String> keep) {
    ObjectNode json = JSON.createObjectNode();
    if (node instanceof KernelNode.Pair pair) {
      json.put("kind", pair.multiplies() ? "product" : "sum");
      json.putArray("of").add(write(pair.left(), keep)).add(write(pair.right(), keep));
    } else if (node instanceof KernelNode.Scaled scaled) {
      json = write(scaled.leaf(), keep).put("variance", scaled.variance());
    } else if (node instanceof KernelNode.Turned turned) {
      json.put("kind", "rotated").put("degrees", turned.degrees());
      json.putArray("of").add(write(turned.inner(), keep));
    } else if (node instanceof KernelTerm term) {
      json.put("kind", term.isMatern() ? "matern" : term.shape().name().toLowerCase(Locale.ROOT));
      if (term.form() > 0) json.put(term.isMatern() ? "smoothness" : "period", term.form());
      json.put("variance", term.variance());
    } else if (node instanceof FormulaTerm term) {
      json.put("kind", "formula").setAll(JSON.<ObjectNode>valueToTree(term.formula().definition()));
    } else {
      json.put("kind", "precomputed").put("matrix", keep.apply(((Precomputed) node).matrix()));
    }
    if (!node.ranges().isEmpty()) node.ranges().forEach(json.putArray("ranges")::add);
    return json;
  }

  private static Kernel readNode(JsonNode json, Function<String, Matrix> fetch) {
    String kind = json.required("kind").asText();
    Function<Integer, Kernel> part = at -> readNode(json.required("of").required(at), fetch);
    Kernel kernel =
        switch (kind) {
          case "sum" -> part.apply(0).plus(part.apply(1));
          case "product" -> part.apply(0).times(part.apply(1));
          case "rotated" -> part.apply(0).rotated(json.required("degrees").asDouble());
          case "rbf" -> Kernel.rbf(1, 1);
          case "matern" -> Kernel.matern(json.required("smoothness").asDouble(), 1, 1);
          case "periodic" -> Kernel.periodic(json.required("period").asDouble(), 1, 1);
          case "linear" -> Kernel.linear(1);
          case "formula" -> Kernel.of(formulaOf(json));
          case "precomputed" ->
              Kernel.precomputed(new TiledMatrix(fetch.apply(json.required("matrix").asText())), 1);
          default ->
              throw new IllegalArgumentException("there is no kind " + TextTable.quote(kind) + ".");
        };
    if (json.has("ranges")) {
      kernel = kernel.withRanges(JSON.convertValue(json.get("ranges"), double[].class));
    }
    return json.has("variance") ? kernel.times(json.get("variance").asDouble()) : kernel;
  }

  private static Formula formulaOf(JsonNode json) {
    return Formula.of(
        List.of(JSON.convertValue(json.required("inputs"), String[].class)),
        List.of(JSON.convertValue(json.required("outputs"), String[].class)),
        JSON.convertValue(json.required("parameters"), new TypeReference<Map<String, Double>>() {}),
        json.required("body").asText());
  }

  private static BadInputException onlyWithProcess() {
    return new BadInputException(
        "A precomputed kernel holds a matrix, so it can be saved only with a Gaussian process.");
  }
}
