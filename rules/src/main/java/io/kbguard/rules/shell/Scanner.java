package io.kbguard.rules.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the tokens of a script as bash does: operators, words, quotes and here-documents. */
final class Scanner {
  /** The script breaks bash's grammar. */
  static final class Rejected extends RuntimeException {
    private static final long serialVersionUID = 1;
    final int start;
    final int end;

    Rejected(String reason, int start, int end) {
      super(reason, null, false, false);
      this.start = start;
      this.end = end;
    }
  }

  /** The script is nested too deeply for a verdict. */
  static final class Exhausted extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private record HereDocument(String marker, boolean stripsTabs) {}

  static final String END = "the end";
  private static final int MAX_DEPTH = 150;
  private static final String BREAKS = " \t\n;&|()<>";
  private static final List<String> OPERATORS =
      List.of("\n ;;& ;; ;& ; && &>> &> & || |& | ( ) <<< <<- << <& <> < >> >& >| >".split(" "));
  private static final Pattern ELEMENT = Pattern.compile("\\w++\\[[^\\]\\[\n'\"`]{1,200}+]\\+?=");
  private static final Pattern ASSIGNED = Pattern.compile("\\w++(\\[.*])?\\+?=");

  final String text;
  int at;
  private final Runnable commands;
  private List<HereDocument> pending = new ArrayList<>();
  private int depth;
  private long fuel;

  /** {@code commands} reads what stands in a command substitution. */
  Scanner(String text, Runnable commands) {
    this.text = text;
    this.commands = commands;
    this.fuel = 1_000 + 8L * text.length();
  }

  /** Runs the reader of a nested construct, within the limits. */
  void nested(Runnable reader) {

    if (++depth > MAX_DEPTH || --fuel < 0) {
      throw new Exhausted();
    }
    reader.run();
    depth--;
  }

  /** Goes back, to read the text in another way. */
  void rewind(int to) {
    fuel -= at - to;
    at = to;
  }

  /** Returns the next operator, or the next word as far as it is plain, without taking it. */
  String peek() {
    skipBlanks();
    if (at >= text.length()) {
      return END;
    }
    if (!startsWord()) {
      return OPERATORS.stream().filter(each -> text.startsWith(each, at)).findFirst().orElseThrow();
    }
    int end = at + 1;
    while (end < text.length() && end < at + 40 && BREAKS.indexOf(text.charAt(end)) < 0) {
      if (text.startsWith("\\\n", end)) {
        break;
      }
      end++;
    }
    return text.substring(at, end);
  }

  /** Takes the next token if it is this keyword or operator. */
  boolean take(String token) {
    if (!peek().equals(token)) {
      return false;
    }
    at += token.length();
    if (token.equals("\n")) {
      pending.forEach(this::skipBody);
      pending.clear();
    }
    return true;
  }

  void skipLines() {
    boolean more = true;
    while (more) {
      more = take("\n");
    }
  }

  boolean startsWord() {
    skipBlanks();
    return at < text.length() && (BREAKS.indexOf(text.charAt(at)) < 0 || startsProcess());
  }

  private boolean startsProcess() {
    return text.startsWith("<(", at) || text.startsWith(">(", at);
  }

  private void skipBlanks() {
    while (at < text.length()) {
      char c = text.charAt(at);
      if (c == '#') {
        at = endOfLine();
      } else if (c == ' ' || c == '\t') {
        at++;
      } else if (text.startsWith("\\\n", at)) {
        at += 2;
      } else {
        return;
      }
    }
  }

  private int endOfLine() {
    int end = text.indexOf('\n', at);
    return end < 0 ? text.length() : end;
  }

  /** Takes a word, and returns it as it is written. */
  String word() {
    if (!startsWord()) {
      throw unexpected();
    }
    int start = at;
    Matcher element = ELEMENT.matcher(text).region(at, text.length());
    at = element.lookingAt() ? element.end() : at;
    while (at < text.length()) {
      char c = text.charAt(at);
      if (startsProcess()) {
        substitution();
      } else if (c == '(' && "?*+@!".indexOf(text.charAt(at - 1)) >= 0) {
        enclosed('(', ')');
      } else if (c == '(' && ASSIGNED.matcher(text).region(start, at).matches()) {
        nested(this::array);
      } else if (BREAKS.indexOf(c) >= 0) {
        break;
      } else {
        piece(false);
      }
    }
    return text.substring(start, at);
  }

  /** Takes what follows {@code =~}, where brackets and bars are part of the word. */
  void regularExpression() {
    skipBlanks();
    while (at < text.length() && " \t\n;&)".indexOf(text.charAt(at)) < 0) {
      if (text.charAt(at) == '(') {
        enclosed('(', ')');
      } else {
        piece(false);
      }
    }
  }

  /** Notes a here-document, whose body starts on the next line. */
  void hereDocument(boolean stripsTabs) {
    pending.add(new HereDocument(word().replaceAll("['\"\\\\]", ""), stripsTabs));
  }

  private void skipBody(HereDocument document) {
    while (at < text.length()) {
      while (document.stripsTabs() && text.startsWith("\t", at)) {
        at++;
      }
      int end = endOfLine();
      int afterMarker =
          text.startsWith(document.marker(), at) ? at + document.marker().length() : -1;
      if (afterMarker >= 0 && depth > 0 && text.startsWith(")", afterMarker)) {
        at = afterMarker;
        return;
      }
      at = Math.min(end + 1, text.length());
      if (afterMarker == end) {
        return;
      }
    }
  }

  private void array() {
    int start = at++;
    for (skipLines(); !take(")"); skipLines()) {
      if (peek().equals(END)) {
        throw unclosed(start, "(");
      }
      word();
    }
  }

  /** Takes one character, or all that it opens. */
  private void piece(boolean quoted) {
    char c = text.charAt(at);
    if (c == '\\') {
      at = Math.min(at + 2, text.length());
    } else if (c == '`' || (c == '\'' && !quoted)) {
      until(c, c == '`');
    } else if (c == '"') {
      nested(this::string);
    } else if (c == '$') {
      dollar(quoted);
    } else {
      at++;
    }
  }

  private void dollar(boolean quoted) {
    if (text.startsWith("$((", at) || text.startsWith("${", at)) {
      at++;
      enclosed(text.charAt(at), text.charAt(at) == '(' ? ')' : '}');
    } else if (text.startsWith("$(", at)) {
      substitution();
    } else if (text.startsWith("$'", at) && !quoted) {
      at++;
      until('\'', true);
    } else {
      // Kubernetes turns "$$(" into "$(", so only there is "$$" not the process id.
      at += text.startsWith("$$", at) && !text.startsWith("$$(", at) ? 2 : 1;
    }
  }

  private void substitution() {
    int start = at;
    List<HereDocument> outer = pending;
    pending = new ArrayList<>();
    at += 2;
    nested(commands);
    if (!take(")")) {
      throw peek().equals(END) ? unclosed(start, text.substring(start, start + 2)) : unexpected();
    }
    outer.addAll(pending);
    pending = outer;
  }

  private void string() {
    int start = at++;
    while (!text.startsWith("\"", at)) {
      if (at >= text.length()) {
        throw unclosed(start, "\"");
      }
      piece(true);
    }
    at++;
  }

  private void until(char quote, boolean escapes) {
    int start = at++;
    while (at < text.length() && text.charAt(at) != quote) {
      at += escapes && text.charAt(at) == '\\' ? 2 : 1;
    }
    if (at++ >= text.length()) {
      throw unclosed(start, String.valueOf(quote));
    }
  }

  /** Takes an opening bracket, and everything up to its partner. Only round ones nest. */
  void enclosed(char open, char close) {
    nested(
        () -> {
          int start = at++;
          while (at < text.length() && text.charAt(at) != close) {
            if (open == '(' && text.charAt(at) == open) {
              enclosed(open, close);
            } else {
              piece(false);
            }
          }
          if (at++ >= text.length()) {
            throw unclosed(start, String.valueOf(open));
          }
        });
  }

  Rejected unclosed(int start, String opener) {
    return new Rejected("`" + opener + "` is never closed", start, start + opener.length());
  }

  Rejected unexpected() {
    String token = peek();
    if (token.equals(END) || token.equals("\n")) {
      int last = text.substring(0, at).stripTrailing().length();
      return new Rejected("the line ends too early", Math.max(0, last - 1), last);
    }
    return new Rejected("`" + token + "` is unexpected here", at, at + token.length());
  }
}
