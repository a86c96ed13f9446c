package io.kbguard.linter.source;

/**
 * A {@link Location} with no more of its file than a report shows.
 *
 * @param text that of the line
 * @param textAbove that of the line before it, or the empty string
 */
public record Snippet(
    String path, int line, int column, int length, String text, String textAbove) {
  public static Snippet of(Location at) {
    SourceFile file = at.file();
    return new Snippet(
        file.path(),
        at.line(),
        at.column(),
        at.length(),
        file.line(at.line()),
        file.line(at.line() - 1));
  }
}
