package io.kbguard.rules.schema;

import com.google.re2j.Pattern;
import com.networknt.schema.Error;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.regex.RegularExpression;
import io.kbguard.rules.tree.GoPatterns;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.Node;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The schema of one kind, applied in the API server's order: prune, default, validate. */
public final class KindSchema {

  private static final List<String> KEYWORDS =
      List.of(
          "type",
          "required",
          "enum",
          "pattern",
          "minLength",
          "maxLength",
          "minimum",
          "maximum",
          "exclusiveMinimum",
          "exclusiveMaximum",
          "multipleOf",
          "minItems",
          "maxItems",
          "minProperties",
          "maxProperties");

  // A CRD is large, and an object uses little of it, so its parts are built as they are needed.
  private static final SchemaRegistry REGISTRY =
      SchemaRegistry.withDefaultDialect(
          SpecificationVersion.DRAFT_4,
          builder ->
              builder.schemaRegistryConfig(
                  SchemaRegistryConfig.builder()
                      .locale(Locale.ENGLISH)
                      .preloadSchema(false)
                      .regularExpressionFactory(KindSchema::goPattern)
                      .build()));

  private final JsonNode structure;
  private final Schema validator;

  KindSchema(JsonNode structure) {
    this.structure = structure;
    this.validator = REGISTRY.getSchema(constraints(structure));
  }

  private static RegularExpression goPattern(String regex) {
    Pattern pattern = GoPatterns.compile(regex);
    return text -> pattern.matcher(text).find();
  }

  /** Restates an OpenAPI schema as plain JSON Schema, without its extensions and references. */
  private static ObjectNode constraints(JsonNode schema) {
    ObjectNode plain = JsonNodeFactory.instance.objectNode();
    KEYWORDS.stream()
        .filter(schema::has)
        .forEach(keyword -> plain.set(keyword, schema.get(keyword)));
    if (schema.path("x-kubernetes-int-or-string").asBoolean(false)) {
      plain.putArray("type").add("integer").add("string");
    }
    if (schema.path("format").asString("").equals("int32")) {
      plain.putIfAbsent("minimum", plain.numberNode(Integer.MIN_VALUE));
      plain.putIfAbsent("maximum", plain.numberNode(Integer.MAX_VALUE));
    }
    for (String single : List.of("items", "additionalProperties")) {
      if (schema.path(single).isObject()) {
        plain.set(single, constraints(schema.get(single)));
      }
    }
    schema
        .path("properties")
        .properties()
        .forEach(
            field ->
                plain
                    .withObjectProperty("properties")
                    .set(field.getKey(), constraints(field.getValue())));
    return plain;
  }

  /**
   * Shows the visitor each field of a closed object that is set or unknown, with the schemas of the
   * fields that the object may have.
   */
  public void visitFields(Node object, BiConsumer<Node, JsonNode> visitor) {
    visit(object, structure, visitor);
  }

  private static void visit(Node node, JsonNode schema, BiConsumer<Node, JsonNode> visitor) {
    boolean closed =
        schema.has("properties")
            && !schema.path("x-kubernetes-preserve-unknown-fields").asBoolean(false);
    for (Node field : node.fields()) {
      if (closed && (field.isPresent() || schemaOf(field, schema).isMissingNode())) {
        visitor.accept(field, schema.path("properties"));
      }
      visit(field, schemaOf(field, schema), visitor);
    }
    node.items().forEach(item -> visit(item, schema.path("items"), visitor));
  }

  /**
   * Returns the nulls that server-side apply refuses. The API server puts a default in place of a
   * null, and keeps one where the schema preserves unknown fields.
   */
  public List<Node> refusedNulls(Node object) {
    List<Node> nulls = new ArrayList<>();
    if (object.get("spec").isPresent()) {
      collectNulls(object.get("spec"), structure.at("/properties/spec"), nulls);
    }
    return nulls;
  }

  private static void collectNulls(Node node, JsonNode schema, List<Node> nulls) {
    if (!node.isPresent() && !schema.has("default") && !schema.path("nullable").asBoolean(false)) {
      nulls.add(node);
    }
    boolean listsItsFields =
        schema.has("properties")
            || schema.path("x-kubernetes-preserve-unknown-fields").asBoolean(false);
    for (Node field : node.fields()) {
      JsonNode own = schemaOf(field, schema);
      // A field that is required, or unknown, is reported as such.
      boolean required =
          !field.isPresent()
              && schema
                  .path("required")
                  .valueStream()
                  .anyMatch(name -> name.asString().equals(field.key()));
      if (!required && !(listsItsFields && own.isMissingNode())) {
        collectNulls(field, own, nulls);
      }
    }
    node.items().forEach(item -> collectNulls(item, schema.path("items"), nulls));
  }

  /** Returns the items that repeat an earlier one, in lists that are sets or have keys. */
  public List<Violation> repeatedItems(Node object) {
    List<Violation> repeated = new ArrayList<>();
    collectRepeats(object, structure, repeated);
    return repeated;
  }

  private static void collectRepeats(Node node, JsonNode schema, List<Violation> repeated) {
    if (schema.isMissingNode()) {
      return;
    }
    JsonNode keys = schema.path("x-kubernetes-list-map-keys");
    boolean unique =
        keys.isArray() || schema.path("x-kubernetes-list-type").asString("").equals("set");
    Set<String> seen = new HashSet<>();
    for (Node item : node.items()) {
      String identity = unique ? identity(item, keys, schema.at("/items/properties")) : "";
      if (!identity.isEmpty() && !seen.add(identity)) {
        repeated.add(
            new Violation(item, "repeats `" + identity + "`", "remove one of the two entries"));
      }
      collectRepeats(item, schema.path("items"), repeated);
    }
    node.fields().forEach(field -> collectRepeats(field, schemaOf(field, schema), repeated));
  }

  private static String identity(Node item, JsonNode keys, JsonNode fields) {
    return !keys.isArray()
        ? item.text()
        : keys.valueStream()
            .map(JsonNode::asString)
            .map(
                key ->
                    item.get(key).isPresent()
                        ? item.get(key).text()
                        : fields.path(key).path("default").asString(""))
            .collect(Collectors.joining("/"));
  }

  private static JsonNode schemaOf(Node field, JsonNode parent) {
    JsonNode named = parent.path("properties").path(field.key());
    return named.isMissingNode() ? parent.path("additionalProperties") : named;
  }

  /**
   * Returns the violations, at most one for each value and cause. Threads take turns, since the
   * validator builds its parts as it goes.
   */
  public synchronized List<Violation> validate(Node object) {
    List<Error> errors = validator.validate(stored(object, structure));
    Set<Object> mistyped =
        errors.stream()
            .filter(error -> error.getKeyword().equals("type"))
            .map(error -> error.getInstanceLocation())
            .collect(Collectors.toSet());
    return errors.stream()
        .filter(
            error ->
                error.getKeyword().equals("type")
                    || !mistyped.contains(error.getInstanceLocation()))
        .map(error -> Violation.of(error, object))
        .filter(violation -> violation.node().isPresent())
        .toList();
  }

  /** Returns a value as the API server would validate it: without nulls, and with defaults. */
  private static JsonNode stored(Node node, JsonNode schema) {
    if (node.isList()) {
      ArrayNode array = JsonNodeFactory.instance.arrayNode();
      node.items().forEach(item -> array.add(stored(item, schema.path("items"))));
      return array;
    }
    if (!node.isMap()) {
      return JsonTrees.toJson(node);
    }
    ObjectNode object = JsonNodeFactory.instance.objectNode();
    node.fields().stream()
        .filter(Node::isPresent)
        .forEach(field -> object.set(field.key(), stored(field, schemaOf(field, schema))));
    for (JsonNode required : schema.path("required")) {
      JsonNode fallback = schema.path("properties").path(required.asString()).path("default");
      if (!fallback.isMissingNode()) {
        object.putIfAbsent(required.asString(), fallback);
      }
    }
    return object;
  }
}
