package io.kbguard.linter.fix;

import io.kbguard.linter.fix.SourceLines.Replacement;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The edits within one line. Each is made only where the source spells out what the fix names. */
final class WordEdits {
  private static final String END_OF_TOKEN = "(?=\\s*(?:$|[,\\]}]|:(?:\\s|$))|\\s+#)";

  private final SourceLines source;

  WordEdits(SourceLines source) {
    this.source = source;
  }

  /** Replaces the key or the scalar at the place. The function is given its quote, if any. */
  Optional<Replacement> token(String from, UnaryOperator<String> replacement) {
    String text = source.text();
    int column = source.column();
    boolean afterQuote = column > 0 && "\"'".indexOf(text.charAt(column - 1)) >= 0;
    Matcher token =
        Pattern.compile("(?<=^|[\\s\\[{,:])([\"']?)" + Pattern.quote(from) + "\\1" + END_OF_TOKEN)
            .matcher(text)
            .useTransparentBounds(true)
            .useAnchoringBounds(false)
            .region(afterQuote ? column - 1 : column, text.length());
    return token.lookingAt()
        ? Optional.of(source.spliced(token.start(), token.end(), replacement.apply(token.group(1))))
        : Optional.empty();
  }

  /** Replaces the first such word from the place on, or else the only one in the line. */
  Optional<Replacement> word(String from, String to) {
    List<MatchResult> words = find("(?<![\\w.-])" + Pattern.quote(from) + "(?![\\w./-])");
    return words.stream()
        .filter(word -> words.size() == 1 || word.start() >= source.column())
        .findFirst()
        .map(word -> source.spliced(word.start(), word.end(), to));
  }

  /** Replaces a field's plain scalar, in a block or between braces. */
  Optional<Replacement> value(String key, String to) {
    return only("(?<![\\w-])" + Pattern.quote(key) + ":\\s+(\\w+)" + END_OF_TOKEN)
        .map(field -> source.spliced(field.start(1), field.end(1), to));
  }

  /** Adds an entry before a field that stands between braces. */
  Optional<Replacement> addInBraces(String key, String entry) {
    return only("[{,]\\s*(" + Pattern.quote(key) + "):\\s")
        .filter(field -> !entry.contains("\n"))
        .map(field -> source.spliced(field.start(1), field.start(1), entry + ", "));
  }

  /** Removes a field with a plain scalar that stands between braces, and one of its commas. */
  Optional<Replacement> removeInBraces(String key) {
    String entry = Pattern.quote(key) + ":\\s+([\"']?)[\\w~]+\\1\\s*";
    return only(",\\s*" + entry + "(?=[,}])")
        .or(() -> only("(?<=\\{)\\s*" + entry + "(?:,\\s*|(?=}))"))
        .map(field -> source.spliced(field.start(), field.end(), ""));
  }

  private Optional<MatchResult> only(String regex) {
    List<MatchResult> found = find(regex);
    return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
  }

  private List<MatchResult> find(String regex) {
    return Pattern.compile(regex).matcher(source.text()).results().toList();
  }
}
