package io.kbguard.linter.source;

import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A place inside a script, as the lines around it, by which it is found again in a source file.
 *
 * @param index the position of the place's line among the lines
 * @param fragment the part of that line that is meant
 */
record Excerpt(List<String> lines, int index, String fragment) {
  private static final int CONTEXT = 40;

  static Excerpt of(Place place) {
    String text = place.node().text();
    int index = (int) text.substring(0, place.start()).chars().filter(c -> c == '\n').count();
    String fragment =
        text.substring(place.start(), place.end()).lines().findFirst().orElse("").strip();
    return new Excerpt(
        Arrays.stream(text.split("\n", -1)).map(String::strip).toList(), index, fragment);
  }

  /** Returns the same line in one of the files: the one with the most equal neighbours. */
  Optional<Location> findIn(List<SourceFile> files, Comparator<Location> preference) {
    List<Location> candidates = new ArrayList<>();
    for (SourceFile file : files) {
      for (int line = 1; line <= file.lines().size(); line++) {
        if (!lines.get(index).isEmpty() && file.line(line).strip().equals(lines.get(index))) {
          candidates.add(Location.of(file, line, fragment, 0));
        }
      }
    }
    return candidates.stream()
        .min(Comparator.comparing((Location at) -> -agreement(at)).thenComparing(preference));
  }

  private int agreement(Location at) {
    return (int)
        IntStream.range(Math.max(0, index - CONTEXT), Math.min(lines.size(), index + CONTEXT))
            .filter(i -> at.file().line(at.line() + i - index).strip().equals(lines.get(i)))
            .count();
  }
}
