package io.kbguard.linter.editor;

import io.kbguard.linter.source.Location;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A place in a file that an editor shows.
 *
 * @param file its real path
 * @param line counted from 1
 * @param offset how many UTF-16 units of that line lie before it
 * @param text that of the line
 */
public record Cursor(Path file, int line, int offset, String text) {
  /** Returns the match of a pattern that the cursor is on, or just after. */
  Optional<MatchResult> on(Pattern pattern) {
    return pattern
        .matcher(text)
        .results()
        .takeWhile(match -> match.start() <= offset)
        .filter(match -> offset <= match.end())
        .reduce((first, last) -> last);
  }

  boolean isOnLineOf(Location at) {
    return at.line() == line && RealPaths.of(at.file().path()).equals(file);
  }
}
