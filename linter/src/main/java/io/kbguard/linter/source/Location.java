package io.kbguard.linter.source;

/** A stretch of one line in a source file. Lines and columns count from 1. */
public record Location(SourceFile file, int line, int column, int length) {
  /** Marks a fragment within a line, or else all of the line's text. */
  static Location of(SourceFile file, int line, String fragment, int from) {
    String text = file.line(line);
    int at = fragment.isEmpty() ? -1 : text.indexOf(fragment, from);
    return at >= 0
        ? new Location(file, line, at + 1, fragment.length())
        : new Location(
            file, line, text.length() - text.stripLeading().length() + 1, text.strip().length());
  }
}
