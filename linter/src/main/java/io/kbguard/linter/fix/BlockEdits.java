package io.kbguard.linter.fix;

import static io.kbguard.linter.fix.SourceLines.indentOf;
import static io.kbguard.linter.fix.SourceLines.isAction;

import io.kbguard.linter.fix.SourceLines.Replacement;
import io.kbguard.linter.source.YamlLine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The edits that add, remove or move whole lines of a mapping in block style. */
final class BlockEdits {
  private static final int STEP = 2;

  private final SourceLines source;

  BlockEdits(SourceLines source) {
    this.source = source;
  }

  Optional<Replacement> addBeside(String key, String entry) {
    return source.scalarEntry(key).flatMap(field -> followedBy(entry, field.indent()));
  }

  Optional<Replacement> addWithin(String key, String entry) {
    String next = source.line(source.content(source.number(), 1));
    return source
        .entry(key)
        .filter(field -> field.value().isEmpty())
        .flatMap(
            field ->
                TemplateAction.indentOfOutput(next)
                    .filter(indent -> indent > field.indent())
                    .flatMap(indent -> followedBy(entry, indent)));
  }

  /** An entry that the source has already, perhaps under a condition, is not added again. */
  private Optional<Replacement> followedBy(String entry, int indent) {
    String key = entry.substring(0, entry.indexOf(':') + 1);
    if (holds(key, indent, 1) || holds(key, indent, -1)) {
      return Optional.empty();
    }
    return Optional.of(
        source.replacedBy(
            Stream.concat(Stream.of(source.text()), entry.indent(indent).lines())
                .toArray(String[]::new)));
  }

  /** Whether the mapping in a column has a key, above or below the place. */
  private boolean holds(String key, int column, int step) {
    int number = step > 0 ? source.content(source.number(), step) : source.number();
    for (; source.has(number); number = source.content(number, step)) {
      String line = source.line(number);
      boolean outer = !isAction(line) && indentOf(line) < column;
      // Above the place, a line that starts further left may be the first of the same item.
      if (line.startsWith(key, column) && (!outer || step < 0)) {
        return true;
      }
      if (outer) {
        break;
      }
    }
    return false;
  }

  /** Puts a line above the first of a script, which starts a file or a literal block. */
  Optional<Replacement> prepend(String first, String line) {
    boolean starts =
        source.number() == 1 || source.line(source.number() - 1).matches(".*\\|[+-]?\\s*");
    String margin = source.number() == 1 ? "" : " ".repeat(indentOf(source.text()));
    return starts && !first.isEmpty() && source.text().strip().equals(first)
        ? Optional.of(source.replacedBy(margin + line, source.text()))
        : Optional.empty();
  }

  Optional<Replacement> remove(String key) {
    return source.scalarEntry(key).flatMap(this::removed);
  }

  /** The dash of an item's first field passes to its second. */
  Optional<Replacement> removed(YamlLine field) {
    Replacement rest = source.removed(field);
    if (!source.startsItem(field)) {
      return Optional.of(rest);
    }
    String next = source.line(source.number() + 1);
    if (isAction(next) || indentOf(next) != field.indent() || next.strip().startsWith("#")) {
      return Optional.empty();
    }
    List<String> lines = new ArrayList<>(rest.lines());
    lines.add(source.text().substring(0, field.indent()) + next.stripLeading());
    return Optional.of(new Replacement(source.number(), source.number() + 1, lines));
  }

  /**
   * Removes a whole plain entry that stands twice in one block, with no template action between.
   */
  Optional<Replacement> removeRepeat(String key) {
    String text = source.text().stripTrailing();
    int indent = indentOf(text);
    if (indentOf(source.line(source.number() + 1)) > indent
        || !text.matches(" *" + Pattern.quote(key) + ": +[^|>#{\\s][^#{]*")) {
      return Optional.empty();
    }
    for (int number = source.number() - 1; source.has(number); number--) {
      String above = source.line(number).stripTrailing();
      if (above.replaceFirst("^( *)- ", "$1  ").equals(text)) {
        return Optional.of(source.replacedBy());
      }
      if (isAction(above) || (!above.isEmpty() && indentOf(above) < indent)) {
        break;
      }
    }
    return Optional.empty();
  }

  Optional<Replacement> nest(String key, String path) {
    String[] names = path.split("\\.");
    String text = source.text();
    return source
        .scalarEntry(key)
        .map(
            field ->
                source.replacedBy(
                    text.substring(0, field.indent()) + names[0] + ":",
                    " ".repeat(field.indent() + STEP)
                        + names[1]
                        + ": "
                        + text.substring(field.valueColumn())));
  }

  /** Moves the last field of a block to the left, unless a template action writes part of it. */
  Optional<Replacement> outdent(String key, String holder) {
    Optional<YamlLine> field = source.entry(key).filter(entry -> !source.startsItem(entry));
    Optional<Integer> margin = field.flatMap(entry -> indentOfHolder(holder, entry.indent()));
    if (field.isEmpty() || margin.isEmpty()) {
      return Optional.empty();
    }
    int indent = field.get().indent();
    int last = source.number();
    int next = source.content(last, 1);
    while (source.has(next) && isBelow(source.line(next), indent) && !isAction(source.line(next))) {
      last = next;
      next = source.content(last, 1);
    }
    String after = source.line(next);
    boolean ends =
        TemplateAction.indentOfOutput(after).filter(each -> each <= margin.get()).isPresent()
            && !isBelow(after, margin.get());
    int shift = indent - margin.get();
    List<String> lines =
        source.lines(source.number(), last).stream()
            .map(line -> line.substring(Math.min(shift, indentOf(line))))
            .toList();
    return ends && lines.stream().noneMatch(line -> line.matches(".*\\{\\{.*indent .*"))
        ? Optional.of(new Replacement(source.number(), last, lines))
        : Optional.empty();
  }

  private Optional<Integer> indentOfHolder(String holder, int indent) {
    for (int number = source.number() - 1; source.has(number); number--) {
      Optional<YamlLine> outer =
          YamlLine.parse(source.line(number)).filter(line -> line.indent() < indent);
      if (outer.isPresent()) {
        return outer.filter(line -> line.key().equals(holder)).map(YamlLine::indent);
      }
    }
    return Optional.empty();
  }

  /** Whether a line is part of the value of a key in a column. A list need not be indented. */
  static boolean isBelow(String line, int column) {
    return indentOf(line) > column || (indentOf(line) == column && line.startsWith("- ", column));
  }
}
