package io.kbguard.linter.source;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The lines of a chart's files, indexed to find those that can have emitted a script's line. */
final class SourceLineIndex {
  // With less literal text than this, a templated line would fit lines that it did not emit.
  private static final int TELLING_LENGTH = 8;
  private static final Pattern ACTION = Pattern.compile("\\s*\\{\\{.*?}}\\s*");

  /** A line of a file, and its position among the lines of all files. */
  record Line(SourceFile file, int number, int position) {}

  private final Map<String, List<Line>> literal = new HashMap<>();
  private final List<Line> templated = new ArrayList<>();

  SourceLineIndex(Collection<SourceFile> files) {
    int position = 0;
    for (SourceFile file : files) {
      for (int number = 1; number <= file.lines().size(); number++) {
        String text = file.line(number);
        Line line = new Line(file, number, position++);
        if (text.contains("{{")) {
          templated.add(line);
        } else if (!text.isBlank()) {
          literal.computeIfAbsent(text.strip(), any -> new ArrayList<>(1)).add(line);
        }
      }
    }
  }

  /** Returns the lines that can have emitted one that is not empty, in the order of their files. */
  Stream<Line> emitting(String rendered) {
    return Stream.concat(
            literal.getOrDefault(rendered, List.of()).stream(),
            templated.stream().filter(line -> emits(line.file().line(line.number()), rendered)))
        .sorted(Comparator.comparingInt(Line::position));
  }

  static boolean emits(String source, String rendered) {
    if (source.length() >= rendered.length() && source.strip().equals(rendered)) {
      return true;
    }
    if (!source.contains("{{")) {
      return false;
    }
    // Most lines fail on their first character.
    String own = source.strip();
    if (own.charAt(0) != '{' && !rendered.startsWith(own.substring(0, 1))) {
      return false;
    }
    String[] literals = ACTION.split(own, -1);
    int from = 0;
    for (String literal : literals) {
      int at = rendered.indexOf(literal, from);
      if (at < 0) {
        return false;
      }
      from = at + literal.length();
    }
    return rendered.startsWith(literals[0])
        && rendered.endsWith(literals[literals.length - 1])
        && String.join("", literals).length() >= TELLING_LENGTH;
  }
}
