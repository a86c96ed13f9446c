package io.kbguard.rules.shell.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Reads words as bash does: quotes, expansions, assignments and here-documents. */
final class WordParser {
  private record PendingHereDocument(
      SyntaxNode redirection, String marker, boolean quoted, boolean stripsTabs) {}

  private static final int LONGEST_SUBSCRIPT = 200;
  private static final String[] OPERATORS =
      ":- := :? :+ ## %% // /# /% ^^ ,, - = ? + # % / ^ , : @".split(" ");

  private final Lexer in;
  private final Supplier<List<SyntaxNode>> statements;
  private List<PendingHereDocument> pending = new ArrayList<>();

  /** {@code statements} reads what stands in a command substitution. */
  WordParser(Lexer in, Supplier<List<SyntaxNode>> statements) {
    this.in = in;
    this.statements = statements;
  }

  /** Takes the end of a line, and the bodies of its here-documents. */
  boolean takeLineEnd() {
    if (!in.take("\n")) {
      return false;
    }
    if (!pending.isEmpty()) {
      List<PendingHereDocument> documents = pending;
      pending = new ArrayList<>();
      documents.forEach(this::body);
    }
    return true;
  }

  void skipLines() {
    boolean more = true;
    while (more) {
      more = takeLineEnd();
    }
  }

  /** Forgets the here-documents of a statement that could not be read. */
  void reset() {
    pending = new ArrayList<>();
  }

  SyntaxNode word() {
    if (!in.startsWord()) {
      throw in.unexpected();
    }
    int start = in.at;
    List<SyntaxNode> parts = new ArrayList<>();
    int name = endOfTarget();
    if (name > 0) {
      subscript(name, parts);
      in.at += in.sees("+") ? 2 : 1;
    }
    rest(name > 0, parts);
    return joined(start, parts);
  }

  /** Takes an assignment if there is one, and else a word. */
  SyntaxNode assignmentOrWord() {
    int start = in.skipBlanks();
    int end = endOfTarget();
    if (end < 0 || Lexer.isDigit(in.charAt(start))) {
      return word();
    }
    List<SyntaxNode> parts = new ArrayList<>();
    subscript(end, parts);
    SyntaxNode name = in.node(SyntaxNode.Type.NAME, start, parts);
    in.at += in.sees("+") ? 2 : 1;
    int value = in.at;
    parts.clear();
    rest(true, parts);
    return in.node(
        SyntaxNode.Type.ASSIGNMENT,
        start,
        in.at == value ? List.of(name) : List.of(name, joined(value, parts)));
  }

  /** Returns the offset of the {@code =} or {@code +=} after a name, or -1 if there is none. */
  private int endOfTarget() {
    int end = in.endOfName(in.at);
    if (end > in.at && in.charAt(end) == '[') {
      int open = 0;
      int last = Math.min(in.limit, end + LONGEST_SUBSCRIPT);
      do {
        open += in.charAt(end) == '[' ? 1 : in.charAt(end) == ']' ? -1 : 0;
      } while (++end < last && open > 0 && in.charAt(end) != '\n');
      end = open == 0 ? end : in.at;
    }
    return end > in.at && in.charAt(in.charAt(end) == '+' ? end + 1 : end) == '=' ? end : -1;
  }

  private void subscript(int end, List<SyntaxNode> parts) {
    while (in.at < end) {
      piece(false, parts);
    }
  }

  private void rest(boolean assigned, List<SyntaxNode> parts) {
    int start = in.at;
    while (in.hasMore()) {
      char c = in.charAt(in.at);
      if (!Lexer.breaks(c)) {
        piece(false, parts);
      } else if (in.startsProcess()) {
        parts.add(substitution(SyntaxNode.Type.PROCESS));
      } else if (c == '(' && "?*+@!".indexOf(in.charAt(in.at - 1)) >= 0) {
        brackets(false, parts);
      } else if (c == '(' && assigned && in.at == start) {
        parts.add(array());
      } else {
        break;
      }
    }
  }

  private SyntaxNode joined(int start, List<SyntaxNode> parts) {
    return parts.size() == 1 && parts.get(0).start() == start && parts.get(0).end() == in.at
        ? parts.get(0)
        : in.node(SyntaxNode.Type.WORD, start, parts);
  }

  /** Takes what follows {@code =~}, where brackets and bars are part of the word. */
  SyntaxNode regularExpression() {
    int start = in.skipBlanks();
    List<SyntaxNode> parts = new ArrayList<>();
    while (in.hasMore() && " \t\n;&)".indexOf(in.charAt(in.at)) < 0) {
      if (in.sees("(")) {
        brackets(false, parts);
      } else {
        piece(false, parts);
      }
    }
    return joined(start, parts);
  }

  /** Takes a here-document's marker. The body starts on the next line. */
  SyntaxNode hereDocument(int start, boolean stripsTabs) {
    String written = in.since(word().start());
    String marker = written.replace("'", "").replace("\"", "").replace("\\", "");
    SyntaxNode redirection = in.node(SyntaxNode.Type.HERE_DOCUMENT, start, List.of());
    pending.add(new PendingHereDocument(redirection, marker, !marker.equals(written), stripsTabs));
    return redirection;
  }

  private void body(PendingHereDocument document) {
    int start = in.at;
    int end = skipBody(document);
    document
        .redirection()
        .complete(
            document.quoted()
                ? in.node(SyntaxNode.Type.WORD, start, end, List.of())
                : apart(start, end, SyntaxNode.Type.WORD, () -> expansionsIn(start)));
  }

  private SyntaxNode expansionsIn(int start) {
    List<SyntaxNode> parts = new ArrayList<>();
    while (in.hasMore()) {
      if (in.sees("\"")) {
        in.at++;
      } else {
        piece(true, parts);
      }
    }
    return in.node(SyntaxNode.Type.WORD, start, parts);
  }

  /** Moves past the closing marker, and returns where the body has ended. */
  private int skipBody(PendingHereDocument document) {
    while (in.hasMore()) {
      int line = in.at;
      while (document.stripsTabs() && in.sees("\t")) {
        in.at++;
      }
      int end = in.endOfLine();
      int afterMarker = in.sees(document.marker()) ? in.at + document.marker().length() : -1;
      if (afterMarker >= 0 && in.depth > 0 && in.charAt(afterMarker) == ')') {
        in.at = afterMarker;
        return line;
      }
      in.at = Math.min(end + 1, in.limit);
      if (afterMarker == end) {
        return line;
      }
    }
    return in.at;
  }

  /** Reads text that bash parses only when it runs, so that a fault in it is no syntax error. */
  private SyntaxNode apart(
      int start, int end, SyntaxNode.Type ifFaulty, Supplier<SyntaxNode> reader) {
    int after = in.at;
    int limit = in.limit;
    int depth = in.depth;
    List<PendingHereDocument> outer = pending;
    pending = new ArrayList<>();
    in.rewind(start);
    in.limit = end;
    try {
      return reader.get();
    } catch (Lexer.InvalidSyntaxException e) {
      return in.node(ifFaulty, start, end, List.of());
    } finally {
      in.at = after;
      in.limit = limit;
      in.depth = depth;
      pending = outer;
    }
  }

  private SyntaxNode array() {
    in.open();
    int start = in.at++;
    List<SyntaxNode> items = new ArrayList<>();
    for (skipLines(); !in.take(")"); skipLines()) {
      if (!in.hasMore()) {
        throw in.unclosed(start, "(");
      }
      items.add(word());
    }
    in.close();
    return in.node(SyntaxNode.Type.ARRAY, start, items);
  }

  /** Takes one character, or all that it opens. */
  private void piece(boolean quoted, List<SyntaxNode> parts) {
    int start = in.at;
    switch (in.charAt(start)) {
      case '\\' -> in.at = Math.min(start + 2, in.limit);
      case '`' -> parts.add(backquotes());
      case '"' -> parts.add(string());
      case '$' -> dollar(quoted, parts);
      case '\'' -> {
        if (quoted) {
          in.at++;
        } else {
          until('\'', false);
          parts.add(in.node(SyntaxNode.Type.SINGLE_QUOTED, start, List.of()));
        }
      }
      default -> in.at++;
    }
  }

  private void dollar(boolean quoted, List<SyntaxNode> parts) {
    int start = in.at;
    char next = in.charAt(start + 1);
    if (next == '(' && in.charAt(start + 2) == '(') {
      in.at++;
      parts.add(arithmetic(start));
    } else if (next == '(') {
      parts.add(substitution(SyntaxNode.Type.CAPTURE));
    } else if (next == '{') {
      parts.add(expansion());
    } else if (next == '\'' && !quoted) {
      in.at++;
      until('\'', true);
    } else if (in.sees("$$(")) {
      // Kubernetes turns this into "$(", so only here is "$$" not the process id.
      in.at++;
    } else {
      in.at = Lexer.isDigit(next) ? start + 2 : endOfParameter(start + 1);
      if (in.at > start + 1) {
        parts.add(in.node(SyntaxNode.Type.VARIABLE, start, List.of()));
      }
    }
  }

  private int endOfParameter(int start) {
    return "*@?!#-$".indexOf(in.charAt(start)) >= 0 ? start + 1 : in.endOfName(start);
  }

  private SyntaxNode expansion() {
    in.open();
    int start = in.at;
    in.at += 2;
    List<SyntaxNode> inner = new ArrayList<>();
    List<SyntaxNode> parts = new ArrayList<>();
    boolean prefixed = (in.sees("#") || in.sees("!")) && in.charAt(in.at + 1) != '}';
    int name = prefixed ? ++in.at : in.at;
    in.at = in.sees("$") && in.charAt(name + 1) != '}' ? name : endOfParameter(name);
    if (in.sees("[")) {
      while (in.hasMore() && !in.sees("}") && in.charAt(in.at - 1) != ']') {
        piece(false, inner);
      }
    }
    parts.add(in.node(SyntaxNode.Type.NAME, name, inner));
    int operator = in.at;
    for (int i = 0; i < OPERATORS.length && in.at == operator && !in.sees("}"); i++) {
      in.at += in.sees(OPERATORS[i]) ? OPERATORS[i].length() : 0;
    }
    int operand = in.at;
    inner.clear();
    while (in.hasMore() && in.charAt(in.at) != '}') {
      piece(false, inner);
    }
    if (!in.hasMore()) {
      throw in.unclosed(start + 1, "{");
    }
    if (prefixed) {
      parts.add(in.node(SyntaxNode.Type.OPERATOR, name - 1, name, List.of()));
    } else if (in.at > operator) {
      parts.add(in.node(SyntaxNode.Type.OPERATOR, operator, operand, List.of()));
      parts.add(joined(operand, inner));
    }
    in.at++;
    in.close();
    return in.node(SyntaxNode.Type.EXPANSION, start, parts);
  }

  private SyntaxNode substitution(SyntaxNode.Type type) {
    in.open();
    int start = in.at;
    in.at += 2;
    String opener = in.since(start);
    List<PendingHereDocument> outer = pending;
    pending = new ArrayList<>();
    List<SyntaxNode> inner = statements.get();
    if (!in.take(")")) {
      throw in.notClosing(start, opener);
    }
    outer.addAll(pending);
    pending = outer;
    in.close();
    return in.node(type, start, inner);
  }

  private SyntaxNode backquotes() {
    int start = in.at;
    until('`', true);
    int end = in.at;
    return apart(
        start + 1,
        end - 1,
        SyntaxNode.Type.UNREAD,
        () -> {
          in.open();
          List<SyntaxNode> inner = statements.get();
          if (in.hasMore()) {
            throw in.unexpected();
          }
          return in.node(SyntaxNode.Type.CAPTURE, start, end, inner);
        });
  }

  private SyntaxNode string() {
    in.open();
    int start = in.at++;
    List<SyntaxNode> parts = new ArrayList<>();
    while (in.charAt(in.at) != '"') {
      if (!in.hasMore()) {
        throw in.unclosed(start, "\"");
      }
      piece(true, parts);
    }
    in.at++;
    in.close();
    return in.node(SyntaxNode.Type.DOUBLE_QUOTED, start, parts);
  }

  private void until(char quote, boolean escapes) {
    int start = in.at++;
    while (in.hasMore() && in.charAt(in.at) != quote) {
      in.at += escapes && in.charAt(in.at) == '\\' ? 2 : 1;
    }
    if (!in.hasMore()) {
      in.at = in.limit;
      throw in.unclosed(start, String.valueOf(quote));
    }
    in.at++;
  }

  /** Takes an opening bracket and all up to its partner, as arithmetic that starts at an offset. */
  SyntaxNode arithmetic(int start) {
    List<SyntaxNode> parts = new ArrayList<>();
    brackets(true, parts);
    return in.node(SyntaxNode.Type.ARITHMETIC, start, parts);
  }

  private void brackets(boolean arithmetic, List<SyntaxNode> parts) {
    in.open();
    int start = in.at++;
    while (in.charAt(in.at) != ')') {
      int from = in.at;
      if (!in.hasMore()) {
        throw in.unclosed(start, "(");
      } else if (in.sees("(")) {
        brackets(arithmetic, parts);
      } else if (arithmetic && in.endOfName(from) > from) {
        in.at = in.endOfName(from);
        if (!Lexer.isDigit(in.charAt(from))) {
          parts.add(in.node(SyntaxNode.Type.NAME, from, List.of()));
        }
      } else {
        piece(false, parts);
      }
    }
    in.at++;
    in.close();
  }
}
