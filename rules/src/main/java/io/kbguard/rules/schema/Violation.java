package io.kbguard.rules.schema;

import com.networknt.schema.Error;
import io.kbguard.rules.Fix;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** A value that breaks its schema, in words for the person who wrote it. */
public record Violation(Node node, String problem, String help, Optional<Fix> fix) {
  private static final int LONGEST_QUOTE = 60;

  public Violation(Node node, String problem, String help) {
    this(node, problem, help, Optional.empty());
  }

  static Violation of(Error error, Node root) {
    Node node = root;
    for (int i = 0; i < error.getInstanceLocation().getNameCount(); i++) {
      Object step = error.getInstanceLocation().getElement(i);
      node = step instanceof Integer index ? node.items().get(index) : node.get(step.toString());
    }
    JsonNode rule = error.getSchemaNode();
    String value =
        "`"
            + (node.text().length() > LONGEST_QUOTE
                ? node.text().substring(0, LONGEST_QUOTE) + "..."
                : node.text())
            + "`";
    return switch (error.getKeyword()) {
      case "required" ->
          new Violation(
              node,
              "lacks the required field `" + error.getProperty() + "`",
              "add `" + error.getProperty() + "`");
      case "type" -> wrongType(node, rule, value);
      case "enum" -> {
        List<String> allowed = rule.valueStream().map(each -> each.asString("")).toList();
        yield new Violation(
            node,
            "cannot be " + value,
            NameHints.suggest(node.text(), allowed, "remove the field"),
            Fix.spelling(node, allowed));
      }
      case "maxLength" ->
          new Violation(
              node,
              "has " + node.text().codePoints().count() + " characters, but may have " + rule,
              "shorten it");
      case "pattern" ->
          new Violation(node, "cannot be " + value, "it must match " + rule.asString());
      default -> new Violation(node, error.getMessage(), "change the value to fit the CRD");
    };
  }

  private static Violation wrongType(Node node, JsonNode rule, String value) {
    String wanted =
        rule.isArray()
            ? rule.valueStream().map(JsonNode::asString).collect(Collectors.joining(" or "))
            : rule.asString();
    String found =
        node.isMap()
            ? "a mapping"
            : node.isList() ? "a list" : (node.isString() ? "the string " : "") + value;
    String help =
        wanted.equals("string") && node.hasText()
            ? "put the value in quotes"
            : node.isString() && !wanted.matches("object|array")
                ? "write a plain " + wanted + ", without quotes"
                : "check the indentation and the dashes";
    return new Violation(
        node, "must be of the type " + wanted + ", but is " + found, help, retyping(node, wanted));
  }

  private static Optional<Fix> retyping(Node node, String wanted) {
    if (wanted.equals("string") && node.hasText()) {
      return Optional.of(retyping("Put the value in quotes", node, Fix.Edit.QUOTE));
    }
    // A leading zero is left alone: without quotes it would make the number octal.
    boolean plain =
        (wanted.equals("integer") && node.text().matches("0|-?[1-9][0-9]{0,8}"))
            || (wanted.equals("boolean") && node.text().matches("true|false"));
    return plain
        ? Optional.of(retyping("Remove the quotes", node, Fix.Edit.UNQUOTE))
        : Optional.empty();
  }

  private static Fix retyping(String title, Node node, Fix.Edit edit) {
    return Fix.ofValue(title, node, edit, node.text()).safeIf(true);
  }
}
