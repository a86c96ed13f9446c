package io.kbguard.rules.shell;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides whether bash would accept a script, as {@code bash -n} does. tree-sitter cannot tell: it
 * rejects valid scripts, and takes a stray {@code fi} for a command. In doubt, this accepts.
 */
final class Grammar {
  /** Why, and where, a script is rejected. */
  record Fault(String reason, int start, int end) {}

  /** A stretch of a script. */
  record Range(int start, int end) {}

  /**
   * What was read.
   *
   * @param leaves the simple commands and tests, inner ones first
   */
  record Verdict(Optional<Fault> fault, List<Range> leaves) {}

  private static final Set<String> CLOSERS =
      Set.of(
          Scanner.END,
          ")",
          ";;",
          ";&",
          ";;&",
          "}",
          "then",
          "elif",
          "else",
          "fi",
          "do",
          "done",
          "esac");
  private static final Set<String> REDIRECTIONS =
      Set.of("<", ">", ">>", "<&", ">&", "<>", ">|", "&>", "&>>", "<<<", "<<", "<<-");
  private static final Pattern DESCRIPTOR = Pattern.compile("([0-9]++|\\{\\w++})(?=[<>][^(])");

  private final Scanner in;
  private final List<Range> leaves = new ArrayList<>();

  private Grammar(String script) {
    in = new Scanner(script, this::list);
  }

  static Verdict judge(String script) {
    Grammar grammar = new Grammar(script);
    try {
      grammar.list();
      if (!grammar.in.peek().equals(Scanner.END)) {
        throw grammar.in.unexpected();
      }
      return new Verdict(Optional.empty(), grammar.leaves);
    } catch (Scanner.Rejected e) {
      Fault fault = new Fault(requireNonNull(e.getMessage()), e.start, e.end);
      return new Verdict(Optional.of(fault), List.of());
    } catch (Scanner.Exhausted e) {
      return new Verdict(Optional.empty(), List.of());
    }
  }

  /** Reads statements up to a closing token, and returns whether there were any. */
  private boolean list() {
    boolean any = false;
    for (in.skipLines(); !CLOSERS.contains(in.peek()); in.skipLines()) {
      any = true;
      pipeline();
      while (in.take("&&") || in.take("||")) {
        in.skipLines();
        pipeline();
      }
      if (!(in.take(";") || in.take("&") || in.take("\n"))) {
        break;
      }
    }
    return any;
  }

  private void pipeline() {
    boolean prefixed = false;
    while (in.take("!") || in.take("time") || (prefixed && in.take("-p"))) {
      prefixed = true;
    }
    if (prefixed && Set.of(";", "\n", Scanner.END).contains(in.peek())) {
      return;
    }
    in.nested(this::command);
    while (in.take("|") || in.take("|&")) {
      in.skipLines();
      in.nested(this::command);
    }
  }

  private void command() {
    if (in.take("function")) {
      in.word();
      int afterName = in.at;
      if (!(in.take("(") && in.take(")"))) {
        in.rewind(afterName);
      }
      functionBody();
    } else if (!compound()) {
      simple();
    }
  }

  private void functionBody() {
    in.skipLines();
    if (!compound()) {
      throw in.unexpected();
    }
  }

  private boolean compound() {
    String opener = in.peek();
    int start = in.at;
    Runnable reader =
        switch (opener) {
          case "if" -> () -> conditional(start);
          case "while", "until" ->
              () -> {
                block(start, opener, "do");
                block(start, opener, "done");
              };
          case "for", "select" -> () -> iteration(start, opener);
          case "case" -> () -> choice(start);
          case "{" -> () -> block(start, opener, "}");
          case "(" -> () -> parentheses(start);
          case "[[" -> () -> test(start);
          default -> null;
        };
    if (reader == null) {
      return false;
    }
    in.take(opener);
    reader.run();
    boolean redirected = false;
    while (redirection()) {
      redirected = true;
    }
    // After a file's name, a keyword is a word like any other.
    if (redirected && in.startsWord()) {
      throw in.unexpected();
    }
    return true;
  }

  /** Reads statements, and returns the one of the tokens that ends them. */
  private String block(int start, String opener, String... closers) {
    boolean any = list();
    for (String closer : closers) {
      if (any && in.take(closer)) {
        return closer;
      }
    }
    throw failure(start, opener);
  }

  private Scanner.Rejected failure(int start, String opener) {
    return in.peek().equals(Scanner.END) ? in.unclosed(start, opener) : in.unexpected();
  }

  private void conditional(int start) {
    String next = "elif";
    while (next.equals("elif")) {
      block(start, "if", "then");
      next = block(start, "if", "elif", "else", "fi");
    }
    if (next.equals("else")) {
      block(start, "if", "fi");
    }
  }

  private void iteration(int start, String opener) {
    if (in.peek().equals("(")) {
      in.enclosed('(', ')');
    } else {
      in.word();
      in.skipLines();
      boolean listed = in.take("in");
      while (listed && in.startsWord()) {
        in.word();
      }
    }
    in.take(";");
    in.skipLines();
    if (in.take("{")) {
      block(start, opener, "}");
    } else if (in.take("do")) {
      block(start, opener, "done");
    } else {
      throw failure(start, opener);
    }
  }

  private void choice(int start) {
    in.word();
    in.skipLines();
    if (!in.take("in")) {
      throw failure(start, "case");
    }
    for (in.skipLines(); !in.take("esac"); in.skipLines()) {
      if (in.peek().equals(Scanner.END)) {
        throw failure(start, "case");
      }
      in.take("(");
      do {
        in.word();
      } while (in.take("|"));
      if (!in.take(")")) {
        throw failure(start, "case");
      }
      list();
      if (!(in.take(";;") || in.take(";&") || in.take(";;&") || in.peek().equals("esac"))) {
        throw failure(start, "case");
      }
    }
  }

  /** Two opening brackets are arithmetic if they also close together, and else two subshells. */
  private void parentheses(int start) {
    if (in.text.startsWith("(", in.at)) {
      in.enclosed('(', ')');
      if (in.text.startsWith(")", in.at)) {
        leaves.add(new Range(start, ++in.at));
        return;
      }
      in.rewind(start + 1);
    }
    block(start, "(", ")");
  }

  private void test(int start) {
    while (!in.take("]]")) {
      String token = in.peek();
      if (token.equals(Scanner.END) || token.equals(";")) {
        throw in.unclosed(start, "[[");
      }
      if (!in.startsWord()) {
        in.take(token);
      } else if (in.word().equals("=~")) {
        in.regularExpression();
      }
    }
    leaves.add(new Range(start, in.at));
  }

  private void simple() {
    if (CLOSERS.contains(in.peek())) {
      throw in.unexpected();
    }
    int start = in.at;
    int end = start;
    boolean coprocess = in.take("coproc");
    for (int count = 0; ; count++) {
      if (coprocess && count < 2 && compound()) {
        return;
      }
      if (count == 1 && in.peek().equals("(")) {
        definition(start);
        return;
      }
      if (!redirection()) {
        if (count > 0 && !in.startsWord()) {
          break;
        }
        in.word();
      }
      end = in.at;
    }
    leaves.add(new Range(start, end));
  }

  private void definition(int start) {
    Scanner.Rejected stray = in.unexpected();
    if (in.text.substring(start, in.at).contains("=") || !(in.take("(") && in.take(")"))) {
      throw stray;
    }
    functionBody();
  }

  private boolean redirection() {
    in.peek();
    Matcher descriptor = DESCRIPTOR.matcher(in.text).region(in.at, in.text.length());
    in.at = descriptor.lookingAt() ? descriptor.end() : in.at;
    String operator = in.peek();
    if (in.startsWord() || !REDIRECTIONS.contains(operator)) {
      return false;
    }
    in.take(operator);
    if (operator.equals("<<") || operator.equals("<<-")) {
      in.hereDocument(operator.endsWith("-"));
    } else {
      in.word();
    }
    return true;
  }
}
