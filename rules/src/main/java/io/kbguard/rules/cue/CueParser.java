package io.kbguard.rules.cue;

import io.kbguard.rules.cue.CueLexer.Token;
import io.kbguard.rules.cue.CueValue.Form;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Parses the part of CUE in which parameter schemas are written: fields and their constraints. */
final class CueParser {
  private static final int MAX_DEPTH = 100;
  private static final Set<String> CLAUSES = Set.of("import", "let", "for", "if");
  private static final Set<String> BOUNDS = Set.of("<", "<=", ">", ">=", "!=", "=~", "!~");
  private static final Set<String> OPERATORS = Set.of("+", "-", "*", "/", "&&", "||", "==");

  private final List<Token> tokens;
  private int at;
  private int depth;

  private CueParser(List<Token> tokens) {
    this.tokens = tokens;
  }

  static CueValue parse(String text) throws CueException {
    CueParser parser = new CueParser(CueLexer.tokens(text));
    CueValue root = parser.declarations(parser.peek(0));
    if (parser.peek(0).type() != CueLexer.Type.END) {
      throw parser.unexpected();
    }
    return root;
  }

  private Token peek(int ahead) {
    return tokens.get(Math.min(at + ahead, tokens.size() - 1));
  }

  private boolean take(String sign) {
    boolean found = peek(0).is(sign);
    at += found ? 1 : 0;
    return found;
  }

  private CueException unexpected() {
    Token token = peek(0);
    String what =
        token.start() == token.end()
            ? "the end of the line"
            : token.type() == CueLexer.Type.STRING ? "a string" : "`" + token.text() + "`";
    return CueException.invalid(what + " is not expected here", token.start(), token.end());
  }

  private void close(String sign, Token opening) throws CueException {
    if (peek(0).type() == CueLexer.Type.END) {
      throw CueException.invalid(
          "`" + opening.text() + "` is not closed", opening.start(), opening.end());
    }
    if (!take(sign)) {
      throw unexpected();
    }
  }

  private static CueValue node(Form form, String text, List<CueValue> parts, Token first) {
    return new CueValue(form, text, List.copyOf(parts), first.start(), first.end());
  }

  private boolean atEndOfStruct() {
    return peek(0).is("}") || peek(0).type() == CueLexer.Type.END;
  }

  private CueValue declarations(Token first) throws CueException {
    List<CueValue> parts = new ArrayList<>();
    while (!atEndOfStruct()) {
      if (peek(0).type() == CueLexer.Type.ATTRIBUTE || peek(0).is("...")) {
        at++;
      } else if (peek(0).text().equals("package") && peek(1).type() == CueLexer.Type.NAME) {
        at += 2;
      } else {
        parts.add(fieldOrValue());
      }
      if (!take(",") && !atEndOfStruct()) {
        throw unexpected();
      }
    }
    return node(Form.STRUCT, "", parts, first);
  }

  private CueValue fieldOrValue() throws CueException {
    Token first = peek(0);
    descend();
    boolean named = first.type() == CueLexer.Type.NAME || first.type() == CueLexer.Type.STRING;
    int colon = peek(1).is("?") || peek(1).is("!") ? 2 : 1;
    CueValue result;
    if (named && peek(colon).is(":")) {
      at += colon + 1;
      result = node(Form.FIELD, first.text(), List.of(fieldValue()), first);
    } else if (named && peek(1).is("=") && startsAField(2)) {
      throw CueException.unsupported("an alias", first.start(), first.end());
    } else {
      result = alternatives();
      if (peek(0).is(":") || (peek(0).is("?") && peek(1).is(":"))) {
        result = pattern(first, result);
      }
    }
    depth--;
    return result;
  }

  private boolean startsAField(int ahead) {
    return peek(ahead).is("{")
        || peek(ahead).is("[")
        || peek(ahead + 1).is(":")
        || peek(ahead + 1).is("?");
  }

  private CueValue pattern(Token first, CueValue label) throws CueException {
    if (!first.is("[") && !first.is("(")) {
      throw CueException.invalid(
          "a label with other signs than `_` must be in quotes", first.start(), peek(0).start());
    }
    take("?");
    at++;
    return node(Form.PATTERN, label.text(), List.of(label, fieldValue()), first);
  }

  /** An attribute gives a number a unit, which KubeBlocks converts before it compares. */
  private CueValue fieldValue() throws CueException {
    Token first = peek(0);
    CueValue value = fieldOrValue();
    if (value.is(Form.FIELD) || value.is(Form.PATTERN)) {
      return node(Form.STRUCT, "", List.of(value), first);
    }
    while (peek(0).type() == CueLexer.Type.ATTRIBUTE) {
      at++;
      value = value.is(Form.OTHER) ? value : node(Form.OTHER, "", List.of(value), first);
    }
    return value;
  }

  private void descend() throws CueException {
    if (++depth > MAX_DEPTH) {
      throw CueException.unsupported("values that nest this deep", peek(0).start(), peek(0).end());
    }
  }

  private CueValue alternatives() throws CueException {
    Token first = peek(0);
    List<CueValue> options = new ArrayList<>();
    do {
      List<CueValue> constraints = new ArrayList<>();
      do {
        constraints.add(operation());
      } while (take("&"));
      options.add(
          constraints.size() == 1 ? constraints.get(0) : node(Form.AND, "", constraints, first));
    } while (take("|"));
    return options.size() == 1 ? options.get(0) : node(Form.OR, "", options, first);
  }

  private CueValue operation() throws CueException {
    Token first = peek(0);
    List<CueValue> operands = new ArrayList<>(List.of(unary()));
    while (peek(0).type() == CueLexer.Type.SIGN
        && (OPERATORS.contains(peek(0).text()) || BOUNDS.contains(peek(0).text()))) {
      at++;
      operands.add(unary());
    }
    return operands.size() == 1 ? operands.get(0) : node(Form.OTHER, "", operands, first);
  }

  private CueValue unary() throws CueException {
    Token first = peek(0);
    descend();
    CueValue result;
    if (take("*") || take("+")) {
      result = unary();
    } else if (take("-") || take("!")) {
      CueValue operand = unary();
      result =
          first.is("-") && operand.is(Form.NUMBER)
              ? node(Form.NUMBER, "-" + operand.text(), List.of(), first)
              : node(Form.OTHER, "", List.of(operand), first);
    } else if (first.type() == CueLexer.Type.SIGN && BOUNDS.contains(first.text())) {
      at++;
      result = node(Form.BOUND, first.text(), List.of(unary()), first);
    } else {
      result = selected(primary(), first);
    }
    depth--;
    return result;
  }

  /** Reads the selectors, calls and indexes after a value. */
  private CueValue selected(CueValue operand, Token first) throws CueException {
    List<CueValue> parts = new ArrayList<>(List.of(operand));
    int before = at;
    while (peek(0).is(".") || peek(0).is("(") || peek(0).is("[")) {
      if (take(".")) {
        at++;
      } else {
        parts.add(list(peek(0).is("(") ? ")" : "]"));
      }
    }
    return at == before ? operand : node(Form.OTHER, "", parts, first);
  }

  private CueValue primary() throws CueException {
    Token token = peek(0);
    if (token.type() == CueLexer.Type.NAME && CLAUSES.contains(token.text())) {
      throw CueException.unsupported("`" + token.text() + "`", token.start(), token.end());
    }
    if (token.is("[")) {
      return list("]");
    }
    if (take("{") || take("(")) {
      CueValue inner = token.is("{") ? declarations(token) : alternatives();
      if (token.is("(")) {
        take(",");
      }
      close(token.is("{") ? "}" : ")", token);
      return inner;
    }
    Form form =
        switch (token.type()) {
          case NAME -> Form.NAME;
          case STRING -> Form.STRING;
          case NUMBER -> Form.NUMBER;
          default -> Form.OTHER;
        };
    if (form == Form.OTHER && !token.is("_|_")) {
      throw unexpected();
    }
    at++;
    return node(form, token.text(), List.of(), token);
  }

  /** Reads a list, the arguments of a call, or the label of a pattern with its alias. */
  private CueValue list(String closing) throws CueException {
    Token opening = peek(0);
    String alias = peek(2).is("=") ? peek(1).text() : "";
    at += alias.isEmpty() ? 1 : 3;
    List<CueValue> items = new ArrayList<>();
    while (!peek(0).is(closing) && peek(0).type() != CueLexer.Type.END) {
      boolean open = take("...");
      if (!open || !(peek(0).is(closing) || peek(0).is(","))) {
        items.add(alternatives());
      }
      if (!take(",")) {
        break;
      }
    }
    close(closing, opening);
    return node(Form.OTHER, alias, items, opening);
  }
}
