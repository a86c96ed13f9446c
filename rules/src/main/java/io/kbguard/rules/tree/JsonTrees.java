package io.kbguard.rules.tree;

import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Converts between {@link Node} trees and JSON, as text or as Jackson's trees. */
public final class JsonTrees {
  private static final JsonFactory TOKENS = new JsonFactory();
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private JsonTrees() {}

  static List<Node> read(String text) throws SyntaxException {
    List<Node> documents = new ArrayList<>();
    DocumentLimits limits = new DocumentLimits();
    try (JsonParser parser = TOKENS.createParser(ObjectReadContext.empty(), text)) {
      while (parser.nextToken() != null) {
        documents.add(value(parser, 0, limits));
      }
    } catch (JacksonException e) {
      int line = e.getLocation() == null ? 0 : e.getLocation().getLineNr();
      throw new SyntaxException(line, "not valid JSON: " + e.getOriginalMessage());
    }
    return documents;
  }

  private static Node value(JsonParser parser, int depth, DocumentLimits limits)
      throws SyntaxException {
    Span span = span(parser);
    limits.spend(depth, span);
    return switch (parser.currentToken()) {
      case START_OBJECT -> object(parser, Node.map(span), depth, limits);
      case START_ARRAY -> {
        Node list = Node.list(span);
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          list.add(value(parser, depth + 1, limits));
        }
        yield list;
      }
      case VALUE_STRING -> Node.scalar(parser.getString(), span);
      default -> Node.scalar(Scalars.resolve(parser.getString()), span);
    };
  }

  private static Node object(JsonParser parser, Node map, int depth, DocumentLimits limits)
      throws SyntaxException {
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String name = parser.currentName();
      Span at = span(parser);
      parser.nextToken();
      Node value = value(parser, depth + 1, limits);
      Node replaced = map.put(name, at, value);
      if (replaced != null) {
        map.noteDuplicate(replaced, value);
      }
    }
    return map;
  }

  private static Span span(JsonParser parser) {
    TokenStreamLocation start = parser.currentTokenLocation();
    JsonToken token = parser.currentToken();
    int quotes = token == JsonToken.VALUE_STRING || token == JsonToken.PROPERTY_NAME ? 2 : 0;
    int end = start.getColumnNr() + parser.getStringLength() + quotes;
    return new Span(start.getLineNr(), start.getColumnNr(), start.getLineNr(), end);
  }

  /** Copies a Jackson tree. The copy has no positions. */
  public static Node toNode(JsonNode json) {
    return toNode(json, false);
  }

  /** The same, for a copy that is kept: equal texts share their memory. */
  public static Node toLastingNode(JsonNode json) {
    return toNode(json, true);
  }

  private static Node toNode(JsonNode json, boolean shared) {
    if (json instanceof ObjectNode object) {
      Node map = Node.map(Span.NONE);
      object.forEachEntry(
          (name, value) ->
              map.put(shared ? name.intern() : name, Span.NONE, toNode(value, shared)));
      return map;
    }
    if (json instanceof ArrayNode array) {
      Node list = Node.list(Span.NONE);
      array.forEach(item -> list.add(toNode(item, shared)));
      return list;
    }
    if (json.isString()) {
      return Node.scalar(shared ? json.asString().intern() : json.asString(), Span.NONE);
    }
    return Node.scalar(
        json.isInt() ? (Object) json.asLong() : Scalars.resolve(json.asString("")), Span.NONE);
  }

  /** Copies a tree into Jackson's form. */
  public static JsonNode toJson(Node node) {
    if (node.isMap()) {
      ObjectNode object = NODES.objectNode();
      node.fields().forEach(field -> object.set(field.key(), toJson(field)));
      return object;
    }
    if (node.isList()) {
      ArrayNode array = NODES.arrayNode();
      node.items().forEach(item -> array.add(toJson(item)));
      return array;
    }
    Object value = node.scalarValue();
    if (value instanceof Long number) {
      return number == number.intValue()
          ? NODES.numberNode(number.intValue())
          : NODES.numberNode(number);
    }
    if (value instanceof Double number) {
      return NODES.numberNode(number);
    }
    if (value instanceof Boolean flag) {
      return NODES.booleanNode(flag);
    }
    return value == null ? NODES.nullNode() : NODES.stringNode(node.text());
  }
}
