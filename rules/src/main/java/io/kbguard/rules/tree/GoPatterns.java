package io.kbguard.rules.tree;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;

/**
 * Compiles a user's RE2 expression. RE2/J matches in linear time, but it writes counted repetitions
 * out first, and nested ones take exponential time and memory.
 */
public final class GoPatterns {
  // Go's own limit on the product of nested counts.
  private static final int MOST_COPIES = 1000;
  private static final int LARGEST = 20_000;
  private static final java.util.regex.Pattern COUNT =
      java.util.regex.Pattern.compile("\\{([0-9]{1,9})(?:,([0-9]{1,9})?)?}");
  private static final java.util.regex.Pattern IGNORES_CASE =
      java.util.regex.Pattern.compile("\\(\\?[msU]*+i");

  /** How long a part is when it is written out, and how often its most repeated atom stands. */
  private record ExpandedSize(long atoms, long copies) {
    static final ExpandedSize NONE = new ExpandedSize(0, 1);
    static final ExpandedSize ATOM = new ExpandedSize(1, 1);

    ExpandedSize and(ExpandedSize other) {
      return new ExpandedSize(atoms + other.atoms, Math.max(copies, other.copies));
    }
  }

  private GoPatterns() {}

  /** Throws {@link PatternSyntaxException} for an expression that is invalid or too large. */
  public static Pattern compile(String expression) {
    requireSmall(expression);
    return Pattern.compile(expression);
  }

  /** The same refusal, for an expression that a library is about to compile. */
  public static void requireSmall(String expression) {
    // RE2/J goes round a letter's cases until it is back, and for some, such as U+1C80, never is.
    if (IGNORES_CASE.matcher(expression).find()
        && (expression.contains("\\x{") || expression.chars().anyMatch(c -> c > '~'))) {
      throw new PatternSyntaxException("with the flag i, it may hold only ASCII", expression);
    }
    Deque<ExpandedSize> open = new ArrayDeque<>();
    Matcher count = COUNT.matcher(expression);
    ExpandedSize before = ExpandedSize.NONE;
    ExpandedSize last = ExpandedSize.NONE;
    for (int at = 0; at < expression.length(); ) {
      char c = expression.charAt(at);
      int end = endOfToken(expression, at);
      if (c == '{' && count.region(at, expression.length()).lookingAt()) {
        int times = Math.max(1, Integer.parseInt(count.group(count.group(2) == null ? 1 : 2)));
        last = new ExpandedSize(last.atoms * times, last.copies * times);
        end = count.end();
      } else if (c == '(' && expression.charAt(end - 1) != ')') {
        open.push(before.and(last));
        before = ExpandedSize.NONE;
        last = ExpandedSize.ATOM;
      } else if (c == ')' && !open.isEmpty()) {
        last = before.and(last);
        before = open.pop();
      } else if ("(*+?".indexOf(c) < 0 && !expression.startsWith("\\Q\\E", at)) {
        before = before.and(last);
        last = expression.startsWith("\\Q", at) ? new ExpandedSize(end - at, 1) : ExpandedSize.ATOM;
      }
      if (last.copies > MOST_COPIES || before.and(last).atoms > LARGEST) {
        throw new PatternSyntaxException("its repetitions make it too large", expression);
      }
      at = end;
    }
  }

  /** A token is a character, an escape, a quotation, a class, or a group that only sets flags. */
  private static int endOfToken(String text, int at) {
    if (text.startsWith("\\Q", at)) {
      return after(text, "\\E", at + 2);
    }
    if (text.startsWith("(?", at)) {
      int next = at + 2;
      while (next < text.length() && "imsU-".indexOf(text.charAt(next)) >= 0) {
        next++;
      }
      return text.startsWith(")", next) ? next + 1 : at + 1;
    }
    return text.charAt(at) == '[' ? endOfClass(text, at) : endOfCharacter(text, at);
  }

  private static int endOfCharacter(String text, int at) {
    if (text.charAt(at) != '\\') {
      return at + 1;
    }
    boolean braced = text.startsWith("{", at + 2) && "xpP".indexOf(text.charAt(at + 1)) >= 0;
    return braced ? after(text, "}", at) : Math.min(text.length(), at + 2);
  }

  private static int endOfClass(String text, int start) {
    int first = start + (text.startsWith("[^", start) ? 2 : 1);
    int at = first;
    while (at < text.length() && (at == first || text.charAt(at) != ']')) {
      if (text.startsWith("[:", at) && text.indexOf(":]", at) >= 0) {
        at = after(text, ":]", at);
      } else {
        at = endOfCharacter(text, at);
        boolean range = text.startsWith("-", at) && at + 1 < text.length();
        at = range && text.charAt(at + 1) != ']' ? endOfCharacter(text, at + 1) : at;
      }
    }
    return Math.min(text.length(), at + 1);
  }

  private static int after(String text, String closing, int from) {
    int at = text.indexOf(closing, from);
    return at < 0 ? text.length() : at + closing.length();
  }
}
