package io.kbguard.rules.shell.syntax;

import java.util.List;

/** A position in a script, and the operators and keywords that bash finds there. */
final class Lexer {
  /** The script breaks bash's grammar. */
  static final class InvalidSyntaxException extends RuntimeException {
    private static final long serialVersionUID = 1;
    final int start;
    final int end;

    InvalidSyntaxException(String reason, int start, int end) {
      super(reason, null, false, false);
      this.start = start;
      this.end = end;
    }
  }

  /** The script is nested too deeply for a verdict. */
  static final class TooComplexException extends RuntimeException {
    private static final long serialVersionUID = 1;

    TooComplexException() {
      super(null, null, false, false);
    }
  }

  static final String END = "the end";

  private static final int MAX_DEPTH = 150;
  private static final int LONGEST_TOKEN = 40;
  private static final String[] OPERATORS =
      "\n ;;& ;; ;& ; && &>> &> & || |& | ( ) <<< <<- << <& <> < >> >& >| >".split(" ");

  /** Where the next character is. */
  int at;

  /** Where the text ends: earlier while backquotes or a here-document are read. */
  int limit;

  /** How many constructs are open. */
  int depth;

  private final String source;
  private final char[] text;
  private long fuel;
  private String token = END;
  private int tokenAt = -1;
  private int tokenLimit;

  /** {@code text} is the source as it is to be read, and as long. Nodes quote the source. */
  Lexer(String source, char[] text) {
    this.source = source;
    this.text = text;
    this.limit = text.length;
    this.fuel = 1_000 + 8L * text.length;
  }

  /** Opens a nested construct, within the limits. */
  void open() {
    if (++depth > MAX_DEPTH || --fuel < 0) {
      throw new TooComplexException();
    }
  }

  void close() {
    depth--;
  }

  /** Goes back, to read the text in another way. */
  void rewind(int to) {
    fuel -= at - to;
    at = to;
  }

  /** Makes a node of what has been read since an offset. */
  SyntaxNode node(SyntaxNode.Type type, int start, List<SyntaxNode> parts) {
    return node(type, start, at, parts);
  }

  SyntaxNode node(SyntaxNode.Type type, int start, int end, List<SyntaxNode> parts) {
    return new SyntaxNode(type, source, start, end, parts);
  }

  /** Makes a node that reaches from the first of its parts to the last. */
  SyntaxNode around(SyntaxNode.Type type, List<SyntaxNode> parts) {
    return parts.isEmpty()
        ? node(type, at, parts)
        : node(type, parts.get(0).start(), parts.get(parts.size() - 1).end(), parts);
  }

  boolean hasMore() {
    return at < limit;
  }

  /** Returns the character at an offset, or 0 past the end. */
  char charAt(int offset) {
    return offset < limit ? text[offset] : 0;
  }

  boolean sees(String expected) {
    for (int i = 0; i < expected.length(); i++) {
      if (at + i >= limit || text[at + i] != expected.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  String since(int start) {
    return new String(text, start, at - start);
  }

  /** Whether a character ends a word. */
  static boolean breaks(char c) {
    return switch (c) {
      case ' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>' -> true;
      default -> false;
    };
  }

  /** Returns the end of the letters, digits and underscores that start at an offset. */
  int endOfName(int start) {
    int end = start;
    while (end < limit && isInName(text[end])) {
      end++;
    }
    return end;
  }

  private static boolean isInName(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || isDigit(c);
  }

  static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  /** Returns the next operator, or the next word as far as it is plain, without taking it. */
  String peek() {
    if (at != tokenAt || limit != tokenLimit) {
      token = startsWord() ? plainWord() : operator();
      tokenAt = at;
      tokenLimit = limit;
    }
    return token;
  }

  private String operator() {
    for (String operator : OPERATORS) {
      if (sees(operator)) {
        return operator;
      }
    }
    return END;
  }

  private String plainWord() {
    int end = at + 1;
    int last = Math.min(limit, at + LONGEST_TOKEN);
    while (end < last && !breaks(text[end]) && !(text[end] == '\\' && charAt(end + 1) == '\n')) {
      end++;
    }
    return new String(text, at, end - at);
  }

  /** Takes the next token if it is this keyword or operator. */
  boolean take(String expected) {
    skipBlanks();
    if (charAt(at) != expected.charAt(0) || !peek().equals(expected)) {
      return false;
    }
    at += expected.length();
    return true;
  }

  boolean startsWord() {
    skipBlanks();
    return at < limit && (!breaks(text[at]) || startsProcess());
  }

  boolean startsProcess() {
    return (charAt(at) == '<' || charAt(at) == '>') && charAt(at + 1) == '(';
  }

  /** Skips blanks and a comment, and returns where the next token starts. */
  int skipBlanks() {
    while (at < limit) {
      char c = text[at];
      if (c == ' ' || c == '\t') {
        at++;
      } else if (c == '#') {
        at = endOfLine();
      } else if (c == '\\' && charAt(at + 1) == '\n') {
        at += 2;
      } else {
        break;
      }
    }
    return at;
  }

  int endOfLine() {
    int end = at;
    while (end < limit && text[end] != '\n') {
      end++;
    }
    return end;
  }

  InvalidSyntaxException unclosed(int start, String opener) {
    return new InvalidSyntaxException(
        "`" + opener + "` is never closed", start, start + opener.length());
  }

  InvalidSyntaxException unexpected() {
    String next = peek();
    if (next.equals(END) || next.equals("\n")) {
      int last = at;
      while (last > 0 && Character.isWhitespace(text[last - 1])) {
        last--;
      }
      return new InvalidSyntaxException("the line ends too early", Math.max(0, last - 1), last);
    }
    return new InvalidSyntaxException("`" + next + "` is unexpected here", at, at + next.length());
  }

  /** Says what is wrong where a construct should have been closed. */
  InvalidSyntaxException notClosing(int start, String opener) {
    return peek().equals(END) ? unclosed(start, opener) : unexpected();
  }
}
