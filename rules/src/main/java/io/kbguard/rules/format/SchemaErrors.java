package io.kbguard.rules.format;

import com.networknt.schema.Error;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.tree.Node;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Words what the validator finds in a file, for the person who wrote that. */
final class SchemaErrors {
  // Of the errors at one value, that of the earliest keyword explains it best.
  private static final List<String> KEYWORDS =
      List.of("additionalProperties", "enum", "type", "pattern", "required");

  private final JsonNode schema;
  private final Node root;

  SchemaErrors(JsonNode schema, Node root) {
    this.schema = schema;
    this.root = root;
  }

  /**
   * Returns the error that comes first in the file. A wrong version explains unknown keys, and an
   * unknown key explains a missing one, so those are put ahead.
   */
  FormatException first(List<Error> errors) {
    Error first =
        Collections.min(
            errors,
            Comparator.comparing((Error error) -> !isVersion(nodeOf(error)))
                .thenComparing(error -> error.getKeyword().equals("required"))
                .thenComparing(error -> nodeOf(error).span().line())
                .thenComparing(error -> KEYWORDS.indexOf(error.getKeyword())));
    return new FormatException(nodeOf(first), problem(first, nodeOf(first)));
  }

  private boolean isVersion(Node node) {
    return node.equals(root.get("version"));
  }

  private Node nodeOf(Error error) {
    Node node = root;
    for (int i = 0; i < error.getInstanceLocation().getNameCount(); i++) {
      Object step = error.getInstanceLocation().getElement(i);
      node = step instanceof Integer index ? node.items().get(index) : node.get(step.toString());
    }
    return error.getKeyword().equals("additionalProperties") ? node.get(error.getProperty()) : node;
  }

  private String problem(Error error, Node node) {
    String pointer = error.getSchemaLocation().getFragment().toString();
    JsonNode holder = schema.at(pointer.substring(0, pointer.lastIndexOf('/')));
    return switch (error.getKeyword()) {
      case "additionalProperties" ->
          name(node)
              + " is not a key here; "
              + hint(node.key(), holder.path("properties").propertyNames());
      case "required" ->
          types(holder.path("properties").path(error.getProperty())).contains("array")
              ? "there is no list of `" + error.getProperty() + "`"
              : "`" + error.getProperty() + "` needs a value";
      case "enum" -> isVersion(node) ? wrongVersion(node, holder) : wrongWord(node, holder);
      default -> name(node) + " " + wrongShape(node, holder);
    };
  }

  private static String wrongVersion(Node version, JsonNode holder) {
    int newest = holder.path("enum").valueStream().mapToInt(each -> each.asInt(0)).max().orElse(1);
    return version.integer().orElse(0) > newest
        ? "the format version is %s, and this kbguard reads %d; upgrade kbguard"
            .formatted(version.text(), newest)
        : "`version` must be " + newest;
  }

  private static String wrongWord(Node node, JsonNode holder) {
    List<String> words =
        holder
            .path("enum")
            .valueStream()
            .filter(each -> !each.isNull())
            .map(JsonNode::asString)
            .distinct()
            .toList();
    // To YAML 1.1 a bare `off` is false, and so the schema lists both.
    List<String> shown =
        words.stream().filter(word -> !word.equals("false") || !words.contains("off")).toList();
    return node.hasText()
        ? name(node) + " cannot be `" + node.text() + "`; " + hint(node.text(), shown)
        : name(node) + " needs a single value; " + hint("", shown);
  }

  private static String wrongShape(Node node, JsonNode holder) {
    List<String> types = types(holder);
    if (types.contains("object")) {
      return "must be a mapping of keys to values";
    }
    if (types.contains("array")) {
      return "must be a list, with a dash before each item";
    }
    if (node.isMap() || node.isList()) {
      return "must be a single value";
    }
    return node.text().isBlank()
        ? "needs a value"
        : "must be " + holder.path("title").asString("a text");
  }

  private static List<String> types(JsonNode holder) {
    JsonNode type = holder.path("type");
    return type.isArray()
        ? type.valueStream().map(JsonNode::asString).toList()
        : List.of(type.asString(""));
  }

  private static String hint(String word, Collection<String> words) {
    return NameHints.closest(word, words)
        .or(() -> NameHints.slipFor(word, words))
        .map(close -> "did you mean `" + close + "`?")
        .orElse("use one of `" + String.join("`, `", words) + "`");
  }

  private static String name(Node node) {
    return !node.key().isEmpty()
        ? "`" + node.key() + "`"
        : node.parent().map(list -> "an item of " + name(list)).orElse("the file");
  }
}
