package io.kbguard.rules.tree;

/** Where a piece of text starts and ends. Lines and columns count from 1; the end is exclusive. */
public record Span(int line, int column, int endLine, int endColumn) {
  /** The span of a value that was not read from text. */
  public static final Span NONE = new Span(0, 0, 0, 0);
}
