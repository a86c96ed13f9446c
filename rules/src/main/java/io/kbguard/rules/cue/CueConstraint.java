package io.kbguard.rules.cue;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.kbguard.rules.cue.CueValue.Form;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a schema demands of one parameter. Whatever kbguard cannot evaluate is taken to hold. */
public final class CueConstraint {
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?[0-9]{1,40}(\\.[0-9]{0,40})?([eE][-+]?[0-9]{1,3})?");
  private static final Pattern INTEGER = Pattern.compile("[-+]?[0-9]++|0[xX]\\p{XDigit}++");
  private static final Pattern TRUE = Pattern.compile("1|t|T|true|True|TRUE");
  private static final Pattern FALSE = Pattern.compile("0|f|F|false|False|FALSE");

  private final CueValue field;
  private final Map<String, CueValue> definitions;

  CueConstraint(CueValue field, Map<String, CueValue> definitions) {
    this.field = field;
    this.definitions = definitions;
  }

  public CueValue field() {
    return field;
  }

  /** Whether a value, as a config file spells it, may meet the constraint. */
  public boolean admits(String value) {
    return admits(field.parts().get(0), value, true);
  }

  private boolean admits(CueValue node, String value, boolean followsNames) {
    return switch (node.form()) {
      case OR -> node.parts().stream().anyMatch(part -> admits(part, value, followsNames));
      case AND -> node.parts().stream().allMatch(part -> admits(part, value, followsNames));
      case STRING -> node.text().equals(value);
      case NUMBER ->
          compare(value, node).map(order -> order == 0).orElse(number(node.text()).isEmpty());
      case BOUND ->
          compare(value, node.parts().get(0)).map(order -> meets(node.text(), order)).orElse(true);
      case NAME ->
          (followsNames && node.text().startsWith("#") && definitions.containsKey(node.text()))
              ? admits(requireNonNull(definitions.get(node.text())), value, false)
              : hasType(value, node.text());
      default -> true;
    };
  }

  private static boolean hasType(String value, String type) {
    return switch (type) {
      case "true" -> TRUE.matcher(value).matches();
      case "false" -> FALSE.matcher(value).matches();
      case "bool" -> hasType(value, "true") || hasType(value, "false");
      case "float", "number" -> number(value).isPresent() || value.startsWith(".");
      default -> !type.matches("u?int[0-9]*") || INTEGER.matcher(value).matches();
    };
  }

  private static boolean meets(String operator, int order) {
    return switch (operator) {
      case "<" -> order < 0;
      case "<=" -> order <= 0;
      case ">" -> order > 0;
      case ">=" -> order >= 0;
      default -> order != 0;
    };
  }

  private static Optional<Integer> compare(String value, CueValue literal) {
    return number(literal.is(Form.NUMBER) ? literal.text() : "")
        .flatMap(limit -> number(value).map(own -> own.compareTo(limit)));
  }

  private static Optional<BigDecimal> number(String text) {
    return NUMBER.matcher(text).matches() ? Optional.of(new BigDecimal(text)) : Optional.empty();
  }

  /** Returns the one number that is left, where {@code int & 5 | *5} was meant to set a default. */
  public Optional<String> onlyNumber() {
    CueValue value = field.parts().get(0);
    List<String> numbers =
        value.parts().stream()
            .map(option -> option.is(Form.AND) ? Iterables.getLast(option.parts()) : option)
            .map(option -> option.is(Form.NUMBER) ? option.text() : "")
            .distinct()
            .toList();
    return value.is(Form.OR) && numbers.size() == 1
        ? Optional.of(numbers.get(0)).filter(number -> !number.isEmpty())
        : Optional.empty();
  }

  /** Whether its bounds leave no number. */
  public boolean isEmptyRange() {
    CueValue value = field.parts().get(0);
    return (value.is(Form.OR) ? value.parts() : List.of(value))
        .stream().filter(option -> option.is(Form.AND)).anyMatch(CueConstraint::hasCrossedBounds);
  }

  private static boolean hasCrossedBounds(CueValue range) {
    Optional<CueValue> lower = bound(range, ">");
    Optional<CueValue> upper = bound(range, "<");
    return lower.isPresent()
        && upper.isPresent()
        && compare(lower.get().text(), upper.get()).filter(order -> order > 0).isPresent();
  }

  private static Optional<CueValue> bound(CueValue range, String operator) {
    return range.parts().stream()
        .filter(part -> part.is(Form.BOUND) && part.text().startsWith(operator))
        .map(part -> part.parts().get(0))
        .findFirst();
  }
}
