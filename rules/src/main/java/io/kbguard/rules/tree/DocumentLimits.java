package io.kbguard.rules.tree;

/** What the trees of one text may grow to. The copy that an alias stands for counts in full. */
final class DocumentLimits {
  private static final int MAX_DEPTH = 200;
  private static final int MAX_VALUES = 1_000_000;
  private static final int MAX_ALIASED_VALUES = 500_000;
  private static final int MAX_ALIASED_CHARS = 16 << 20;

  private int values;
  private int aliasedValues;
  private long aliasedChars;

  /** Counts a value that is written out. */
  void spend(int depth, Span at) throws SyntaxException {
    if (depth > MAX_DEPTH) {
      throw new SyntaxException(at.line(), "nested more than " + MAX_DEPTH + " deep");
    }
    if (++values > MAX_VALUES) {
      throw new SyntaxException(at.line(), "there are more than " + MAX_VALUES + " values");
    }
  }

  /** Counts a copy of a tree. */
  void spendOnCopy(Node original, int depth, Span at) throws SyntaxException {
    if (++aliasedValues > MAX_ALIASED_VALUES) {
      throw new SyntaxException(
          at.line(), "aliases expand to more than " + MAX_ALIASED_VALUES + " values");
    }
    aliasedChars += original.key().length() + (long) original.text().length();
    if (aliasedChars > MAX_ALIASED_CHARS) {
      throw new SyntaxException(
          at.line(), "aliases expand to more than " + (MAX_ALIASED_CHARS >> 20) + " MiB of text");
    }
    spend(depth, at);
    for (Node child : original.isMap() ? original.fields() : original.items()) {
      spendOnCopy(child, depth + 1, at);
    }
  }
}
