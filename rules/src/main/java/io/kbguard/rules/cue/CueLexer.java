package io.kbguard.rules.cue;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;

/** Cuts a CUE text into tokens. As in CUE, a line that could end a value ends in a comma. */
final class CueLexer {
  enum Type {
    NAME,
    STRING,
    NUMBER,
    ATTRIBUTE,
    SIGN,
    END
  }

  /** {@code text} is a string's content, without its quotes. */
  record Token(Type type, String text, int start, int end) {
    boolean is(String sign) {
      return type == Type.SIGN && text.equals(sign);
    }
  }

  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "(#*+(?:\"\"\"|'''|\"|'))",
              "(0[xob][\\p{XDigit}_]++|(?:[0-9][0-9_]*+(?:\\.(?!\\.)[0-9_]*+)?|\\.[0-9][0-9_]*+)"
                  + "(?:[eE][-+]?[0-9]++|[KMGTP]i?)?)",
              "(_\\|_|\\.\\.\\.|[=!]~|[<>=!]=|&&|\\|\\||[-+*/&|<>=!?:,.(){}\\[\\]])",
              "((?:_?#)?[\\p{L}_$][\\p{L}\\p{N}_$]*+)",
              "@\\w++\\((?:[^()\\n]++|\\([^()\\n]*+\\))*+\\)"));
  // The groups of TOKEN. Its last alternative is an attribute.
  private static final int QUOTE = 1;
  private static final int NUMBER = 2;
  private static final int SIGN = 3;
  private static final int NAME = 4;
  private static final Set<String> ENDS_A_VALUE = Set.of(")", "]", "}", "?", "...", "_|_");

  private final String text;
  private final List<Token> tokens = new ArrayList<>();

  private CueLexer(String text) {
    this.text = text;
  }

  static List<Token> tokens(String text) throws CueException {
    CueLexer lexer = new CueLexer(text);
    Matcher match = TOKEN.matcher(text);
    for (int at = 0; at < text.length(); ) {
      at = lexer.next(match, at);
    }
    lexer.tokens.add(
        new Token(
            Type.END, "the end", Math.max(0, text.stripTrailing().length() - 1), text.length()));
    return lexer.tokens;
  }

  private int next(Matcher match, int at) throws CueException {
    if (text.charAt(at) == '\n') {
      Token last = Iterables.getLast(tokens, null);
      if (last != null && (last.type != Type.SIGN || ENDS_A_VALUE.contains(last.text))) {
        tokens.add(new Token(Type.SIGN, ",", at, at));
      }
      return at + 1;
    }
    if (" \t\r\uFEFF".indexOf(text.charAt(at)) >= 0) {
      return at + 1;
    }
    if (text.startsWith("//", at)) {
      int end = text.indexOf('\n', at);
      return end < 0 ? text.length() : end;
    }
    if (!match.region(at, text.length()).lookingAt()) {
      throw text.charAt(at) == '@'
          ? CueException.unsupported("this attribute", at, at + 1)
          : CueException.invalid(
              "`" + Character.toString(text.codePointAt(at)) + "` cannot stand here", at, at + 1);
    }
    if (match.start(QUOTE) >= 0) {
      return string(match.group(), at);
    }
    Type type =
        match.start(NUMBER) >= 0
            ? Type.NUMBER
            : match.start(SIGN) >= 0
                ? Type.SIGN
                : match.start(NAME) >= 0 ? Type.NAME : Type.ATTRIBUTE;
    tokens.add(new Token(type, match.group(), at, match.end()));
    return match.end();
  }

  private int string(String opening, int start) throws CueException {
    String quote = opening.replace("#", "");
    String hashes = opening.substring(0, opening.length() - quote.length());
    String escape = "\\" + hashes;
    String closing = quote + hashes;
    int at = start + opening.length();
    while (!text.startsWith(closing, at)) {
      if (at >= text.length() || (text.charAt(at) == '\n' && quote.length() == 1)) {
        throw CueException.invalid("a string is not closed", start, start + 1);
      }
      if (text.startsWith(escape, at)) {
        at += escape.length();
        requireEscape(at);
      }
      at++;
    }
    String content = text.substring(start + opening.length(), at);
    tokens.add(
        new Token(
            Type.STRING,
            hashes.isEmpty() && content.contains("\\")
                ? StringEscapeUtils.unescapeJson(content.replace("\\u", "\\\\u"))
                : content,
            start,
            at + closing.length()));
    return at + closing.length();
  }

  private void requireEscape(int at) throws CueException {
    if (text.startsWith("(", at)) {
      throw CueException.unsupported("an interpolation", at - 1, at + 1);
    }
    if (at < text.length() && "abfnrtvuUx01234567/\\\"'\n".indexOf(text.charAt(at)) < 0) {
      throw CueException.invalid(
          "`\\" + text.charAt(at) + "` is no escape sequence", at - 1, at + 1);
    }
  }
}
