package io.kbguard.linter.fix;

import static io.kbguard.linter.fix.SourceLines.isAction;

import io.kbguard.linter.fix.SourceLines.Replacement;
import io.kbguard.linter.source.YamlLine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Leaves out a field that is null. Where a template action gives the value, the field is put under
 * the condition on which that action prints something, so that other values render as before.
 */
final class NullEdit {
  private static final Pattern PRINTED =
      Pattern.compile("([$.][\\w.]*)(\\s*\\|\\s*(?:quote|squote|toYaml|toJson))?");

  private final SourceLines source;

  NullEdit(SourceLines source) {
    this.source = source;
  }

  Optional<Replacement> omit(String key) {
    Optional<YamlLine> field = source.entry(key);
    if (field.isEmpty()) {
      return new WordEdits(source).removeInBraces(key);
    }
    YamlLine entry = field.get();
    if (entry.value().matches("~|null|Null|NULL")) {
      return new BlockEdits(source).removed(entry);
    }
    if (!entry.value().isEmpty()) {
      return source.scalarEntry(key).flatMap(NullEdit::condition).flatMap(on -> guarded(entry, on));
    }
    return conditionsBelow(entry.indent())
        .flatMap(
            all ->
                all.isEmpty() ? new BlockEdits(source).removed(entry) : guarded(entry, any(all)));
  }

  /** A plain {@code if} would also drop 0 and false, and an empty string that is quoted. */
  private static Optional<String> condition(YamlLine entry) {
    return TemplateAction.parse(entry.value())
        .map(action -> PRINTED.matcher(action.pipeline()))
        .filter(Matcher::matches)
        .map(
            value ->
                value.group(2) == null
                    ? "not (has %s (list nil \"\"))".formatted(value.group(1))
                    : "not (kindIs \"invalid\" %s)".formatted(value.group(1)));
  }

  private static String any(List<String> conditions) {
    return conditions.size() == 1
        ? conditions.get(0)
        : conditions.stream()
            .map(each -> each.contains(" ") ? "(" + each + ")" : each)
            .collect(Collectors.joining(" ", "or ", ""));
  }

  private Optional<Replacement> guarded(YamlLine entry, String condition) {
    String margin = " ".repeat(entry.indent());
    String above = source.line(source.content(source.number(), -1)).stripTrailing();
    // The line's own indentation must be trimmed if it was before.
    String opening = margin + "{{- if " + condition + (above.endsWith("-}}") ? " -}}" : " }}");
    return source.startsItem(entry) || above.contains("{{- if " + condition + " ")
        ? Optional.empty()
        : Optional.of(source.replacedBy(opening, source.text(), margin + "{{- end }}"));
  }

  /** Returns the conditions on which each action below the key prints, if all can be told. */
  private Optional<List<String>> conditionsBelow(int column) {
    List<String> conditions = new ArrayList<>();
    int number = source.content(source.number(), 1);
    while (isAction(source.line(number))) {
      Optional<TemplateAction> parsed = TemplateAction.parse(source.line(number));
      if (parsed.isEmpty()) {
        return Optional.empty();
      }
      TemplateAction action = parsed.get();
      int printing = action.opensBlock() ? source.content(number, 1) : number;
      if (!action.isComment() && !printsBelow(printing, column)) {
        // What ends the block must be seen to print a sibling. An `end` may close a helper whose
        // callers add items, or a condition after which more items follow.
        boolean sibling = TemplateAction.indentOfOutput(source.line(printing)).isPresent();
        boolean last = action.keyword().equals("end") && !conditions.isEmpty();
        return sibling || (last && !continuesAfter(number, column))
            ? Optional.of(conditions)
            : Optional.empty();
      }
      if (action.opensBlock()) {
        OptionalInt end = endOf(number);
        if (end.isEmpty()) {
          return Optional.empty();
        }
        conditions.add(action.value());
        number = end.getAsInt();
      } else if (!action.isComment()) {
        conditions.add(action.pipeline().replaceFirst("\\s*\\|\\s*n?indent \\d+$", "") + " | trim");
      }
      number = source.content(number, 1);
    }
    return BlockEdits.isBelow(source.line(number), column)
        ? Optional.empty()
        : Optional.of(conditions);
  }

  private boolean continuesAfter(int number, int column) {
    int next = source.content(number, 1);
    while (isAction(source.line(next)) && !printsBelow(next, column)) {
      next = source.content(next, 1);
      if (source.line(next).contains("define ")) {
        return false;
      }
    }
    return printsBelow(next, column);
  }

  private boolean printsBelow(int number, int column) {
    String line = source.line(number);
    return isAction(line)
        ? TemplateAction.indentOfOutput(line).filter(indent -> indent > column).isPresent()
        : BlockEdits.isBelow(line, column);
  }

  /** Returns the line that ends a block, unless the block has an {@code else}. */
  private OptionalInt endOf(int opening) {
    int depth = 0;
    for (int number = opening; source.has(number); number++) {
      Optional<TemplateAction> action = TemplateAction.parse(source.line(number));
      String keyword = action.map(TemplateAction::keyword).orElse("");
      depth += action.filter(TemplateAction::opensBlock).isPresent() ? 1 : 0;
      depth -= keyword.equals("end") ? 1 : 0;
      if (depth == 0) {
        return OptionalInt.of(number);
      }
      if (depth == 1 && keyword.equals("else")) {
        break;
      }
    }
    return OptionalInt.empty();
  }
}
