package io.kbguard.rules.shell.syntax;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Parses a script, and decides as {@code bash -n} does whether it is valid. In doubt, it accepts.
 *
 * <p>tree-sitter's grammar could do neither job. It rejects valid scripts, takes a stray {@code fi}
 * for a command, and groups pipelines and redirections wrongly; and its tree takes longer to cross
 * JNI than Helm takes to render the chart.
 */
final class ShellParser {
  /** Why, and where, a script is rejected. */
  record SyntaxError(String reason, int start, int end) {}

  /** What was read. A statement with a fault stands in the tree as UNREAD. */
  record ParseResult(Optional<SyntaxError> fault, SyntaxNode tree) {}

  private static final Set<String> CLOSERS =
      Set.of(
          Lexer.END, ")", ";;", ";&", ";;&", "}", "then", "elif", "else", "fi", "do", "done",
          "esac");
  private static final Set<String> DECLARATIONS =
      Set.of("local", "declare", "typeset", "export", "readonly");

  private final Lexer in;
  private final WordParser words;

  private ShellParser(String source, char[] text) {
    in = new Lexer(source, text);
    words = new WordParser(in, this::statements);
  }

  static ParseResult judge(String script) {
    return judge(script, script.toCharArray());
  }

  /** Reads a stand-in for a script, of the same length. */
  static ParseResult judge(String script, char[] text) {
    return new ShellParser(script, text).script();
  }

  private ParseResult script() {
    List<SyntaxNode> all = new ArrayList<>();
    Optional<SyntaxError> fault = Optional.empty();
    boolean whole = true;
    for (int start = 0; in.hasMore(); start = in.at) {
      try {
        words.skipLines();
        start = in.at;
        if (in.hasMore() && !statement(all) && in.hasMore()) {
          throw in.unexpected();
        }
      } catch (Lexer.InvalidSyntaxException | Lexer.TooComplexException e) {
        if (whole && e instanceof Lexer.InvalidSyntaxException why) {
          fault =
              Optional.of(new SyntaxError(requireNonNull(why.getMessage()), why.start, why.end));
        }
        whole = false;
        int unread = start;
        all.removeIf(statement -> statement.start() >= unread);
        all.add(skipStatement(start));
      }
    }
    return new ParseResult(fault, in.node(SyntaxNode.Type.BLOCK, 0, all));
  }

  /** Goes on at the next line that is not indented and closes nothing. */
  private SyntaxNode skipStatement(int start) {
    in.depth = 0;
    words.reset();
    do {
      in.at = Math.min(in.endOfLine() + 1, in.limit);
    } while (in.hasMore()
        && (in.charAt(in.at) <= ' ' || in.sees("#") || CLOSERS.contains(in.peek())));
    return in.node(SyntaxNode.Type.UNREAD, start, List.of());
  }

  /** Reads statements up to a closing token. */
  private List<SyntaxNode> statements() {
    List<SyntaxNode> all = new ArrayList<>();
    words.skipLines();
    while (!CLOSERS.contains(in.peek()) && statement(all)) {
      words.skipLines();
    }
    return all;
  }

  /** Adds a statement, and returns whether it ends in a way that lets another follow. */
  private boolean statement(List<SyntaxNode> all) {
    SyntaxNode left = pipeline();
    for (SyntaxNode.Type type = joiner(); type != null; type = joiner()) {
      words.skipLines();
      left = in.around(type, List.of(left, pipeline()));
    }
    boolean detached = in.take("&");
    all.add(detached ? in.around(SyntaxNode.Type.BACKGROUND, List.of(left)) : left);
    return detached || in.take(";") || words.takeLineEnd();
  }

  private SyntaxNode.@Nullable Type joiner() {
    return in.take("&&") ? SyntaxNode.Type.AND : in.take("||") ? SyntaxNode.Type.OR : null;
  }

  private SyntaxNode pipeline() {
    int start = in.skipBlanks();
    boolean negated = false;
    for (boolean more = true; more; ) {
      boolean not = in.take("!");
      negated ^= not;
      more = not || in.take("time") || (in.at > start && in.take("-p"));
    }
    if (in.at > start && Set.of(";", "\n", Lexer.END).contains(in.peek())) {
      return in.node(SyntaxNode.Type.BLOCK, start, List.of());
    }
    SyntaxNode whole = command();
    if (in.peek().equals("|") || in.peek().equals("|&")) {
      List<SyntaxNode> commands = new ArrayList<>(List.of(whole));
      while (in.take("|") || in.take("|&")) {
        words.skipLines();
        commands.add(command());
      }
      whole = in.around(SyntaxNode.Type.PIPELINE, commands);
    }
    return negated ? in.node(SyntaxNode.Type.NOT, start, whole.end(), List.of(whole)) : whole;
  }

  private SyntaxNode command() {
    in.open();
    int start = in.skipBlanks();
    SyntaxNode command;
    if (in.take("function")) {
      SyntaxNode name = words.word();
      int afterName = in.at;
      if (!(in.take("(") && in.take(")"))) {
        in.rewind(afterName);
      }
      command = function(start, name);
    } else {
      SyntaxNode compound = compound();
      command = compound == null ? simple() : compound;
    }
    in.close();
    return command;
  }

  private SyntaxNode function(int start, SyntaxNode name) {
    words.skipLines();
    SyntaxNode body = compound();
    if (body == null) {
      throw in.unexpected();
    }
    return in.node(SyntaxNode.Type.FUNCTION, start, body.end(), List.of(name, body));
  }

  private @Nullable SyntaxNode compound() {
    String opener = in.peek();
    int start = in.at;
    in.at += opener.length();
    SyntaxNode body =
        switch (opener) {
          case "if" -> conditional(start);
          case "while", "until" -> {
            List<SyntaxNode> blocks =
                List.of(block(start, opener, "do"), block(start, opener, "done"));
            yield in.node(
                opener.equals("while") ? SyntaxNode.Type.WHILE : SyntaxNode.Type.UNTIL,
                start,
                blocks);
          }
          case "for", "select" -> iteration(start, opener);
          case "case" -> choice(start);
          case "{" -> block(start, opener, "}");
          case "(" -> parentheses(start);
          case "[[" -> test(start);
          default -> null;
        };
    if (body == null) {
      in.at = start;
      return null;
    }
    List<SyntaxNode> parts = new ArrayList<>(List.of(body));
    for (SyntaxNode next = redirection(); next != null; next = redirection()) {
      parts.add(next);
    }
    // After a file's name, a keyword is a word like any other.
    if (parts.size() > 1 && in.startsWord()) {
      throw in.unexpected();
    }
    return parts.size() == 1 ? body : in.around(SyntaxNode.Type.REDIRECTED, parts);
  }

  /** Reads statements, and the token that must end them. */
  private SyntaxNode block(int start, String opener, String closer) {
    SyntaxNode block = block(start, opener);
    if (!in.take(closer)) {
      throw in.notClosing(start, opener);
    }
    return block;
  }

  private SyntaxNode block(int start, String opener) {
    List<SyntaxNode> all = statements();
    if (all.isEmpty()) {
      throw in.notClosing(start, opener);
    }
    return in.around(SyntaxNode.Type.BLOCK, all);
  }

  private SyntaxNode conditional(int start) {
    List<SyntaxNode> blocks = new ArrayList<>();
    do {
      blocks.add(block(start, "if", "then"));
      blocks.add(block(start, "if"));
    } while (in.take("elif"));
    if (in.take("else")) {
      blocks.add(block(start, "if"));
    }
    if (!in.take("fi")) {
      throw in.notClosing(start, "if");
    }
    return in.node(SyntaxNode.Type.IF, start, blocks);
  }

  private SyntaxNode iteration(int start, String opener) {
    List<SyntaxNode> parts = new ArrayList<>();
    boolean counts = in.peek().equals("(");
    if (counts) {
      parts.add(words.arithmetic(in.at));
    } else {
      parts.add(in.node(SyntaxNode.Type.NAME, words.word().start(), List.of()));
      words.skipLines();
      boolean listed = in.take("in");
      while (listed && in.startsWord()) {
        parts.add(words.word());
      }
    }
    in.take(";");
    words.skipLines();
    boolean braces = in.take("{");
    if (!braces && !in.take("do")) {
      throw in.notClosing(start, opener);
    }
    parts.add(block(start, opener, braces ? "}" : "done"));
    return in.node(counts ? SyntaxNode.Type.COUNTING_FOR : SyntaxNode.Type.FOR, start, parts);
  }

  private SyntaxNode choice(int start) {
    List<SyntaxNode> parts = new ArrayList<>(List.of(words.word()));
    words.skipLines();
    if (!in.take("in")) {
      throw in.notClosing(start, "case");
    }
    for (words.skipLines(); !in.take("esac"); words.skipLines()) {
      if (!in.hasMore()) {
        throw in.notClosing(start, "case");
      }
      in.take("(");
      List<SyntaxNode> item = new ArrayList<>();
      do {
        item.add(words.word());
      } while (in.take("|"));
      if (!in.take(")")) {
        throw in.notClosing(start, "case");
      }
      item.add(in.around(SyntaxNode.Type.BLOCK, statements()));
      parts.add(in.around(SyntaxNode.Type.CASE_ITEM, item));
      if (!(in.take(";;") || in.take(";&") || in.take(";;&") || in.peek().equals("esac"))) {
        throw in.notClosing(start, "case");
      }
    }
    return in.node(SyntaxNode.Type.CASE, start, parts);
  }

  /** Two opening brackets are arithmetic if they also close together, and else two subshells. */
  private SyntaxNode parentheses(int start) {
    if (in.sees("(")) {
      SyntaxNode arithmetic = words.arithmetic(in.at);
      if (in.sees(")")) {
        in.at++;
        return in.node(SyntaxNode.Type.TEST, start, List.of(arithmetic));
      }
      in.rewind(start + 1);
    }
    List<SyntaxNode> inner = block(start, "(", ")").parts();
    return in.node(SyntaxNode.Type.SUBSHELL, start, inner);
  }

  private SyntaxNode test(int start) {
    List<SyntaxNode> tokens = new ArrayList<>();
    for (words.skipLines(); !in.take("]]"); words.skipLines()) {
      String token = in.peek();
      if (!in.hasMore() || token.equals(";")) {
        throw in.unclosed(start, "[[");
      }
      if (in.startsWord()) {
        tokens.add(words.word());
      } else {
        in.at += token.length();
        tokens.add(in.node(SyntaxNode.Type.WORD, in.at - token.length(), List.of()));
      }
      if (token.equals("=~")) {
        tokens.add(words.regularExpression());
      }
    }
    int end = in.at;
    return in.node(
        SyntaxNode.Type.TEST,
        start,
        end,
        tokens.isEmpty() ? tokens : List.of(ConditionParser.group(in, tokens, false)));
  }

  private SyntaxNode simple() {
    if (CLOSERS.contains(in.peek())) {
      throw in.unexpected();
    }
    int start = in.at;
    boolean coprocess = in.take("coproc");
    List<SyntaxNode> parts = new ArrayList<>();
    String name = "";
    while (true) {
      SyntaxNode compound = coprocess && parts.size() < 2 ? compound() : null;
      if (compound != null) {
        return in.around(SyntaxNode.Type.BACKGROUND, List.of(compound));
      }
      if (parts.size() == 1 && in.charAt(in.skipBlanks()) == '(') {
        return definition(start, parts.get(0));
      }
      SyntaxNode next = redirection();
      if (next == null) {
        if (!parts.isEmpty() && !in.startsWord()) {
          return classified(name, parts);
        }
        next =
            name.isEmpty() || DECLARATIONS.contains(name) ? words.assignmentOrWord() : words.word();
        name = name.isEmpty() && !next.is(SyntaxNode.Type.ASSIGNMENT) ? next.text() : name;
      }
      parts.add(next);
    }
  }

  /** Sets the redirections at a command's end apart, so that a finding marks the command alone. */
  private SyntaxNode classified(String name, List<SyntaxNode> parts) {
    int length = parts.size();
    while (length > 0
        && parts.get(length - 1).isRedirection()
        && !parts.get(length - 1).is(SyntaxNode.Type.HERE_STRING)) {
      length--;
    }
    List<SyntaxNode> own = length == parts.size() ? parts : parts.subList(0, length);
    SyntaxNode command;
    if (name.isEmpty()) {
      command = length == 1 ? own.get(0) : in.around(SyntaxNode.Type.ASSIGNMENTS, own);
    } else if (name.equals("[")
        && length > 2
        && own.get(0).startsWith("[")
        && own.get(length - 1).text().equals("]")) {
      SyntaxNode condition = ConditionParser.group(in, own.subList(1, length - 1), true);
      command =
          in.node(
              SyntaxNode.Type.TEST,
              own.get(0).start(),
              own.get(length - 1).end(),
              List.of(condition));
    } else {
      SyntaxNode.Type other =
          name.equals("unset") ? SyntaxNode.Type.UNSET : SyntaxNode.Type.COMMAND;
      command = in.around(DECLARATIONS.contains(name) ? SyntaxNode.Type.DECLARATION : other, own);
    }
    if (length == parts.size()) {
      return command;
    }
    List<SyntaxNode> all = new ArrayList<>(parts.subList(length, parts.size()));
    all.add(
        0,
        length > 0
            ? command
            : in.node(SyntaxNode.Type.BLOCK, all.get(0).start(), all.get(0).start(), own));
    return in.around(SyntaxNode.Type.REDIRECTED, all);
  }

  private SyntaxNode definition(int start, SyntaxNode name) {
    Lexer.InvalidSyntaxException stray = in.unexpected();
    if (in.since(start).contains("=") || !(in.take("(") && in.take(")"))) {
      throw stray;
    }
    return function(start, name);
  }

  private @Nullable SyntaxNode redirection() {
    int start = in.skipBlanks();
    int end = endOfDescriptor(start);
    char c = in.charAt(end);
    if (c != '<' && c != '>' && (end > start || c != '&')) {
      return null;
    }
    in.at = end;
    String operator = in.peek();
    if (in.startsWord() || operator.equals("&") || operator.equals("&&")) {
      in.at = start;
      return null;
    }
    in.at += operator.length();
    return switch (operator) {
      case "<<", "<<-" -> words.hereDocument(start, operator.endsWith("-"));
      case "<<<" -> target(SyntaxNode.Type.HERE_STRING, start);
      case ">", ">>", ">|", "&>", "&>>" -> target(SyntaxNode.Type.OUTPUT, start);
      default -> target(SyntaxNode.Type.DESCRIPTOR, start);
    };
  }

  /** Returns the end of a number, or of a name in braces. */
  private int endOfDescriptor(int start) {
    int end = start;
    while (Lexer.isDigit(in.charAt(end))) {
      end++;
    }
    int name = in.charAt(start) == '{' ? in.endOfName(start + 1) : start;
    return name > start + 1 && in.charAt(name) == '}' ? name + 1 : end;
  }

  private SyntaxNode target(SyntaxNode.Type type, int start) {
    List<SyntaxNode> word = List.of(words.word());
    return in.node(type, start, word);
  }
}
