package io.kbguard.linter.source;

import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A place inside a script, as the lines around it, by which it is found again in a source file.
 *
 * @param index the position of the place's line among the lines
 * @param fragment the part of that line that is meant
 */
record ScriptExcerpt(List<String> lines, int index, String fragment) {

  // With less literal text than this, a templated line would fit lines that it did not emit.
  private static final int TELLING_LENGTH = 8;
  private static final Pattern ACTION = Pattern.compile("\\s*\\{\\{.*?}}\\s*");

  static ScriptExcerpt of(Place place) {
    String text = place.node().text();
    int index = (int) text.substring(0, place.start()).chars().filter(c -> c == '\n').count();
    String fragment =
        text.substring(place.start(), place.end()).lines().findFirst().orElse("").strip();
    return new ScriptExcerpt(
        Arrays.stream(text.split("\n", -1)).map(String::strip).toList(), index, fragment);
  }

  /** Returns the line that emitted this one: of several, the one with most fitting neighbours. */
  Optional<Location> findIn(List<SourceFile> files, Comparator<Location> preference) {
    List<Location> candidates = new ArrayList<>();
    for (SourceFile file : files) {
      for (int line = 1; line <= file.lines().size(); line++) {
        if (!lines.get(index).isEmpty() && emits(file.line(line), lines.get(index))) {
          candidates.add(Location.of(file, line, fragment, 0));
        }
      }
    }
    Map<Location, Integer> agreements = new HashMap<>();
    return candidates.stream()
        .min(
            Comparator.comparing((Location at) -> -agreements.computeIfAbsent(at, this::agreement))
                .thenComparing(at -> !at.file().line(at.line()).strip().equals(lines.get(index)))
                .thenComparing(preference));
  }

  /**
   * Finds the fragment in a scalar that is quoted or folded, and so has other lines than its text.
   */
  Optional<Location> findBelow(Location holder) {
    SourceFile file = holder.file();
    int indent = indent(file.line(holder.line()));
    return IntStream.iterate(
            holder.line(),
            at ->
                at == holder.line()
                    || (at <= file.lines().size()
                        && (file.line(at).isBlank() || indent(file.line(at)) > indent)),
            at -> at + 1)
        .filter(at -> !fragment.isEmpty() && file.line(at).contains(fragment))
        .mapToObj(
            at -> Location.of(file, at, fragment, at == holder.line() ? holder.column() - 1 : 0))
        .findFirst();
  }

  private static int indent(String line) {
    return line.length() - line.stripLeading().length();
  }

  private int agreement(Location at) {
    return (int)
        IntStream.range(0, lines.size())
            .filter(i -> emits(at.file().line(at.line() + i - index), lines.get(i)))
            .count();
  }

  private static boolean emits(String source, String rendered) {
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
