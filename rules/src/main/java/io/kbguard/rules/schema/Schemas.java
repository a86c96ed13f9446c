package io.kbguard.rules.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Documents;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.SyntaxException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The schema of each kind: from a CRD where one is given, and kbguard's own elsewhere. */
public final class Schemas {
  private final boolean shipped;

  private final Function<ResourceKind, Optional<JsonNode>> crds;
  private final Map<ResourceKind, KindSchema> compiled = new ConcurrentHashMap<>();

  private Schemas(Function<ResourceKind, Optional<JsonNode>> crds, boolean shipped) {
    this.shipped = shipped;
    this.crds = crds;
  }

  public static Schemas shipped() {
    return new Schemas(kind -> Optional.empty(), true);
  }

  /** Uses CustomResourceDefinitions. Each is asked for once, when its kind is first checked. */
  public static Schemas fromCrds(Function<ResourceKind, Optional<JsonNode>> crds) {
    return new Schemas(crds, false);
  }

  /** Returns the schema in a CRD for the API version that kbguard reads. */
  public static Optional<JsonNode> schemaIn(JsonNode crd, ResourceKind kind) {
    return crd.at("/spec/versions")
        .valueStream()
        .filter(version -> version.path("name").asString("").equals(kind.version()))
        .map(version -> version.at("/schema/openAPIV3Schema"))
        .filter(JsonNode::isObject)
        .findFirst();
  }

  /** Whether these are kbguard's own schemas alone. */
  public boolean isShipped() {
    return shipped;
  }

  public KindSchema of(Resource resource) {
    return compiled.computeIfAbsent(resource.kind().orElseThrow(), this::compile);
  }

  private KindSchema compile(ResourceKind kind) {
    ObjectNode schema =
        (ObjectNode) ShippedTypes.type(kind == ResourceKind.CONFIG_MAP ? "ConfigMap" : "Object");
    Optional<JsonNode> upstream =
        crds.apply(kind)
            .flatMap(crd -> schemaIn(crd, kind))
            .map(root -> root.at("/properties/spec"))
            .filter(JsonNode::isObject);
    if (kind != ResourceKind.CONFIG_MAP) {
      schema
          .withObjectProperty("properties")
          .set("spec", upstream.orElseGet(() -> ShippedTypes.type(kind + "Spec")));
    }
    return new KindSchema(schema);
  }

  /** The schemas that come with kbguard, as named types that refer to each other. */
  private static final class ShippedTypes {
    private static final JsonNode TYPES = load();

    private static JsonNode load() {
      ObjectNode all = JsonNodeFactory.instance.objectNode();
      Stream.of("types.json", "kubernetes-types.json", "addon-types.json", "cluster-types.json")
          .forEach(file -> all.setAll(read(file)));
      return all;
    }

    private static ObjectNode read(String file) {
      try (InputStream in = requireNonNull(Schemas.class.getResourceAsStream(file))) {
        return (ObjectNode)
            JsonTrees.toJson(Documents.read(new String(in.readAllBytes(), UTF_8)).get(0));
      } catch (IOException | SyntaxException e) {
        throw new IllegalStateException("the shipped schemas are damaged", e);
      }
    }

    static JsonNode type(String name) {
      return resolve(
          name.startsWith("[") ? JsonNodeFactory.instance.stringNode(name) : TYPES.required(name));
    }

    /**
     * Expands the file's shorthand. A string names a type, and {@code "[T]"} is a list of them. An
     * object may extend a type through {@code "is"}, with more keywords or more properties.
     */
    private static ObjectNode resolve(JsonNode schema) {
      ObjectNode result = JsonNodeFactory.instance.objectNode();
      if (schema.isString()) {
        String name = schema.asString();
        if (name.startsWith("[")) {
          return result
              .put("type", "array")
              .set("items", type(name.substring(1, name.length() - 1)));
        }
        return resolve(TYPES.required(name));
      }
      if (schema.has("is")) {
        result.setAll(resolve(schema.get("is")));
      }
      for (Map.Entry<String, JsonNode> entry : schema.properties()) {
        switch (entry.getKey()) {
          case "is" -> {}
          case "items", "additionalProperties" ->
              result.set(entry.getKey(), resolve(entry.getValue()));
          case "properties" -> {
            ObjectNode fields = result.put("type", "object").withObjectProperty("properties");
            entry
                .getValue()
                .properties()
                .forEach(field -> fields.set(field.getKey(), resolve(field.getValue())));
          }
          default -> result.set(entry.getKey(), entry.getValue());
        }
      }
      return result;
    }
  }
}
