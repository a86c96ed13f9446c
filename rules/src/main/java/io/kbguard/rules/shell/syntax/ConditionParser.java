package io.kbguard.rules.shell.syntax;

import java.util.ArrayList;
import java.util.List;

/** Groups the words between a test's brackets into conditions. It rejects nothing. */
final class ConditionParser {
  private static final int MAX_NESTING = 50;

  private final Lexer in;
  private final List<SyntaxNode> tokens;
  private final boolean single;
  private int at;

  private ConditionParser(Lexer in, List<SyntaxNode> tokens, boolean single) {
    this.in = in;
    this.tokens = tokens;
    this.single = single;
  }

  /** {@code single} says that the brackets are those of the command {@code [}. */
  static SyntaxNode group(Lexer in, List<SyntaxNode> tokens, boolean single) {
    if (tokens.size() > MAX_NESTING * 4) {
      return in.around(SyntaxNode.Type.WORD, tokens);
    }
    ConditionParser grammar = new ConditionParser(in, tokens, single);
    SyntaxNode condition = grammar.chain(SyntaxNode.Type.OR, 0);
    return grammar.at == tokens.size() ? condition : in.around(SyntaxNode.Type.WORD, tokens);
  }

  private SyntaxNode chain(SyntaxNode.Type type, int depth) {
    SyntaxNode left =
        type == SyntaxNode.Type.OR ? chain(SyntaxNode.Type.AND, depth) : operand(depth);
    while (joins(type) && at + 1 < tokens.size()) {
      at++;
      left =
          in.around(
              type,
              List.of(
                  left,
                  type == SyntaxNode.Type.OR ? chain(SyntaxNode.Type.AND, depth) : operand(depth)));
    }
    return left;
  }

  private boolean joins(SyntaxNode.Type type) {
    return type == SyntaxNode.Type.OR ? sees(single ? "-o" : "||") : sees(single ? "-a" : "&&");
  }

  private boolean sees(String token) {
    return at < tokens.size()
        && tokens.get(at).end() - tokens.get(at).start() == token.length()
        && tokens.get(at).startsWith(token);
  }

  private SyntaxNode operand(int depth) {
    String closer = single ? "\\)" : ")";
    boolean nests = depth < MAX_NESTING && at + 1 < tokens.size();
    if (nests && sees("!")) {
      int start = tokens.get(at++).start();
      SyntaxNode inner = operand(depth + 1);
      return in.node(SyntaxNode.Type.NOT, start, inner.end(), List.of(inner));
    }
    if (nests && sees(single ? "\\(" : "(")) {
      int start = tokens.get(at++).start();
      SyntaxNode inner = chain(SyntaxNode.Type.OR, depth + 1);
      int end = sees(closer) ? tokens.get(at++).end() : inner.end();
      return in.node(SyntaxNode.Type.TEST, start, end, List.of(inner));
    }
    List<SyntaxNode> words = new ArrayList<>();
    while (at < tokens.size()
        && (words.isEmpty()
            || !(joins(SyntaxNode.Type.OR) || joins(SyntaxNode.Type.AND) || sees(closer)))) {
      words.add(tokens.get(at++));
    }
    return words.size() == 1 ? words.get(0) : in.around(SyntaxNode.Type.COMPARISON, words);
  }
}
