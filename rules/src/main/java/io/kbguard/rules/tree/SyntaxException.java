package io.kbguard.rules.tree;

/** Text that is not valid YAML or JSON, or that is beyond the readers' limits. */
public final class SyntaxException extends Exception {
  private static final long serialVersionUID = 1L;

  SyntaxException(int line, String problem) {
    super(line > 0 ? "line " + line + ": " + problem : problem);
  }
}
