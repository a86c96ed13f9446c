package io.kbguard.rules.cel;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.format.FileFormat;
import io.kbguard.rules.format.FileValues;
import io.kbguard.rules.format.FormatException;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A team's own rule, written in CEL. {@code docs/custom-rules.md} describes the file. */
public final class CustomRule implements Rule {

  private static final int LONGEST_MESSAGE = 1000;

  private final String source;
  private final String id;
  private final Set<String> kinds = new HashSet<>();
  private final Severity severity;
  private final FieldPath forEach;
  private final FieldPath at;
  private final Optional<CelExpression<Boolean>> when;
  private final CelExpression<Boolean> require;
  private final String message;
  private final Optional<CelExpression<String>> messageExpression;
  private final String effect;
  private final String help;

  private CustomRule(Node rule) throws FormatException {
    source = JsonTrees.toJson(rule).toString();
    id = FileValues.word(rule.get("id").text());
    for (Node kind : FileValues.items(rule.get("kinds"))) {
      kinds.add(FileValues.word(kind.text()));
    }
    if (kinds.isEmpty()) {
      kinds.add(FileValues.word(ResourceKind.COMPONENT_DEFINITION.toString()));
    }
    severity = FileValues.severity(rule.get("severity")).orElse(Severity.ERROR);
    forEach = FieldPath.of(rule.get("for-each"));
    at = FieldPath.of(rule.get("at"));
    message = rule.get("message").text().strip();
    effect = textOr(rule.get("effect"), "it breaks a rule of your team");
    help = textOr(rule.get("help"), "see the rule `" + id + "` in your team's rule files");
    Node filter = rule.get("when");
    when = filter.isPresent() ? Optional.of(CelExpression.condition(filter)) : Optional.empty();
    require = CelExpression.condition(rule.get("require"));
    Node words = rule.get("message-expression");
    messageExpression =
        words.isPresent() ? Optional.of(CelExpression.text(words)) : Optional.empty();
  }

  /** Compiles the rules of one file. None may have an id that is {@code taken}. */
  public static List<CustomRule> parse(String file, Collection<String> taken)
      throws FormatException {
    Node root = FileFormat.CUSTOM_RULES.read(file);
    Set<String> ids = new HashSet<>(taken);
    List<CustomRule> rules = new ArrayList<>();
    for (Node node : root.get("rules").items()) {
      CustomRule rule = new CustomRule(node);
      if (!ids.add(rule.id)) {
        throw new FormatException(node.get("id"), "the id `" + rule.id + "` is taken");
      }
      rules.add(rule);
    }
    return rules;
  }

  private static String textOr(Node node, String otherwise) {
    return node.isPresent() ? node.text().strip() : otherwise;
  }

  @Override
  public String id() {
    return id;
  }

  /** Returns the rule as it is written, in JSON. */
  public String source() {
    return source;
  }

  /** Returns the fixed message, which also describes the rule. */
  public String summary() {
    return message;
  }

  public String help() {
    return help;
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    if (!kinds.contains(FileValues.word(resource.kindName()))) {
      return;
    }
    Object object = CelExpression.valueOf(resource.node());
    String line = addon.target().line().toString();
    CostBudget budget = new CostBudget();
    for (Node item : forEach.from(resource.node())) {
      if (item.isPresent() && !budget.isSpent()) {
        boolean whole = item.equals(resource.node());
        Object value = whole ? object : CelExpression.valueOf(item);
        Node place =
            whole && at.steps().isEmpty()
                ? item.get("kind")
                : at.from(item).stream().findFirst().orElse(item);
        check(Map.of("object", object, "item", value, "kubeblocks", line), place, budget, findings);
      }
    }
  }

  private void check(
      Map<String, Object> variables, Node place, CostBudget budget, FindingCollector findings) {
    try {
      if ((when.isEmpty() || when.get().evaluate(variables, budget))
          && !require.evaluate(variables, budget)) {
        findings
            .add(severity, Place.of(place), "%s", message(variables, budget))
            .effect(effect)
            .help(help);
      }
    } catch (FormatException e) {
      findings
          .add(
              severity,
              Place.of(place),
              "the rule could not be evaluated: %s",
              String.valueOf(e.getMessage()))
          .effect("the object is not known to keep the rule")
          .help("guard optional fields with `has()` or `.?field`, and avoid nested loops");
    }
  }

  private String message(Map<String, Object> variables, CostBudget budget) {
    try {
      String text =
          messageExpression.isEmpty() ? "" : messageExpression.get().evaluate(variables, budget);
      return text.isBlank() || text.length() > LONGEST_MESSAGE ? message : text;
    } catch (FormatException e) {
      return message;
    }
  }
}
