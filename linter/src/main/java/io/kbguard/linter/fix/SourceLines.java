package io.kbguard.linter.fix;

import io.kbguard.linter.source.Location;
import io.kbguard.linter.source.YamlLine;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The lines of a template or a manifest, seen from the one that a fix points at. */
final class SourceLines {
  static final String BYTE_ORDER_MARK = "\uFEFF";

  // Every finding is planned for in every run, so the work for one must not grow with the file.
  private static final int REACH = 500;
  private static final int LONGEST_LINE = 4096;

  /** Lines that take the place of those from one number to another, both included. */
  record Replacement(int first, int last, List<String> lines) {}

  private final Location at;

  SourceLines(Location at) {
    this.at = at;
  }

  int number() {
    return at.line();
  }

  /** Returns the place's offset into {@link #text()}. */
  int column() {
    int mark = at.file().line(at.line()).length() - text().length();
    return Math.max(0, Math.min(at.column() - 1 - mark, text().length()));
  }

  String text() {
    return line(at.line());
  }

  String line(int number) {
    String text = at.file().line(number);
    return number == 1 && text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
  }

  List<String> lines(int first, int last) {
    return IntStream.rangeClosed(first, last).mapToObj(this::line).toList();
  }

  /** Whether a line exists, and is near enough to be looked at. */
  boolean has(int number) {
    return number >= 1
        && number <= at.file().lines().size()
        && Math.abs(number - number()) <= REACH;
  }

  boolean isTooLong() {
    return at.file().line(at.line()).length() > LONGEST_LINE;
  }

  /** Returns the nearest line in a direction that is neither blank nor a comment of YAML. */
  int content(int from, int step) {
    int number = from + step;
    while (has(number) && (line(number).isBlank() || line(number).strip().startsWith("#"))) {
      number += step;
    }
    return number;
  }

  /** Returns the line's entry, if it has this key and no template action stands before that. */
  Optional<YamlLine> entry(String key) {
    return YamlLine.parse(text()).filter(entry -> entry.key().equals(key) && !isAction(text()));
  }

  /** Returns the line's entry, if it also has a value that ends on the line. */
  Optional<YamlLine> scalarEntry(String key) {
    String next = line(content(number(), 1));
    return entry(key)
        .filter(entry -> entry.value().matches("(?:[^|>&\\[{]|\\{\\{).*"))
        .filter(entry -> isAction(next) || indentOf(next) <= entry.indent())
        .filter(entry -> text().lastIndexOf("{{") <= text().lastIndexOf("}}"))
        .filter(entry -> !text().stripTrailing().endsWith("-}}"));
  }

  /** Whether the line's entry follows a dash, and so cannot go without its item. */
  boolean startsItem(YamlLine entry) {
    return indentOf(text()) < entry.indent();
  }

  Replacement replacedBy(String... lines) {
    return new Replacement(number(), number(), List.of(lines));
  }

  /** Returns the line with a part of it replaced. */
  Replacement spliced(int start, int end, String part) {
    return replacedBy(text().substring(0, start) + part + text().substring(end));
  }

  /** Removes the line, but for a comment at its end. */
  Replacement removed(YamlLine entry) {
    String comment = text().substring(entry.valueColumn() + entry.value().length()).strip();
    return comment.isEmpty() ? replacedBy() : replacedBy(" ".repeat(entry.indent()) + comment);
  }

  static boolean isAction(String line) {
    return line.stripLeading().startsWith("{{");
  }

  static int indentOf(String line) {
    return line.isBlank() ? 0 : line.length() - line.stripLeading().length();
  }
}
