package io.kbguard.linter.source;

import io.kbguard.rules.tree.Place;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A place inside a script, as the lines around it, by which it is found again in a source file.
 *
 * @param index the position of the place's line among the lines
 * @param fragment the part of that line that is meant
 */
record ScriptExcerpt(ScriptLines lines, int index, String fragment) {

  static ScriptExcerpt of(Place place, ScriptLines lines) {
    String text = place.node().text();

    String fragment =
        text.substring(place.start(), place.end()).lines().findFirst().orElse("").strip();
    return new ScriptExcerpt(lines, lines.indexAt(place.start()), fragment);
  }

  /** Returns the line that emitted this one: of several, the one with most fitting neighbours. */
  Optional<Location> findIn(SourceLineIndex sources, Comparator<Location> preference) {
    if (lines.get(index).isEmpty()) {
      return Optional.empty();
    }
    return sources
        .emitting(lines.get(index))
        .map(line -> Location.of(line.file(), line.number(), fragment, 0))
        .min(
            Comparator.comparing((Location at) -> -lines.agreement(at.file(), at.line() - index))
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
}
