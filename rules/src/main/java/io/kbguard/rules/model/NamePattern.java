package io.kbguard.rules.model;

import com.google.common.base.CharMatcher;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.kbguard.rules.tree.GoPatterns;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A reference such as {@code compDef}: a prefix, or an unanchored RE2 expression. */
public final class NamePattern {
  private static final CharMatcher METACHARACTERS = CharMatcher.anyOf("\\.+*?()|[]{}^$");
  private static final int LONGEST = 512;
  // Every review meets the patterns of all stored objects again. One may compile to a megabyte.
  private static final Cache<String, Pattern> COMPILED =
      CacheBuilder.newBuilder().maximumSize(1024).softValues().build();

  // Each review also tries them on the same names again, and RE2/J is slow to start a search.
  private static final Cache<Search, Boolean> FOUND =
      CacheBuilder.newBuilder().maximumSize(50_000).build();

  private record Search(String pattern, String name) {}

  private final String text;
  private final Optional<Pattern> regex;
  private final String prefix;

  public NamePattern(String text) {
    this.text = text;
    regex = METACHARACTERS.matchesAnyOf(text) ? compile(text) : Optional.empty();
    prefix = literalStart(text);
  }

  private static String literalStart(String text) {
    if (METACHARACTERS.matchesNoneOf(text)) {
      return text;
    }
    if (!text.startsWith("^") || text.contains("|")) {
      return "";
    }
    int end = METACHARACTERS.indexIn(text, 1);
    // The character before a metacharacter may be optional.
    return text.substring(1, end < 0 ? text.length() : Math.max(1, end - 1));
  }

  /** Returns how each name that it matches starts, apart from a leading {@code ^}. */
  String prefix() {
    return prefix;
  }

  private static Optional<Pattern> compile(String text) {
    try {
      return text.length() > LONGEST
          ? Optional.empty()
          : Optional.of(COMPILED.asMap().computeIfAbsent(text, GoPatterns::compile));
    } catch (PatternSyntaxException e) {
      return Optional.empty();
    }
  }

  String text() {
    return text;
  }

  public boolean isValid() {
    return regex.isPresent() || METACHARACTERS.matchesNoneOf(text);
  }

  public boolean matches(String name) {
    return !text.isEmpty()
        && (name.startsWith(text)
            || (name.startsWith(prefix) && regex.filter(each -> isFound(each, name)).isPresent()));
  }

  private boolean isFound(Pattern pattern, String name) {
    return name.length() > LONGEST
        ? pattern.matcher(name).find()
        : FOUND
            .asMap()
            .computeIfAbsent(new Search(text, name), key -> pattern.matcher(name).find());
  }

  /** Returns what the pattern selects. A name that equals it excludes all others. */
  public <T> List<T> select(List<T> candidates, Function<T, String> nameOf) {
    List<T> exact = candidates.stream().filter(each -> nameOf.apply(each).equals(text)).toList();
    return exact.isEmpty()
        ? candidates.stream().filter(each -> matches(nameOf.apply(each))).toList()
        : exact;
  }
}
