package io.kbguard.rules.model;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A reference such as {@code compDef}: a prefix, or an unanchored RE2 expression. */
public final class NamePattern {
  private static final Pattern METACHARACTER = Pattern.compile("[\\\\.+*?()|\\[\\]{}^$]");
  private static final int LONGEST = 512;

  private final String text;
  private final @Nullable Pattern regex;
  private final boolean valid;

  public NamePattern(String text) {
    this.text = text;
    boolean isRegex = METACHARACTER.matcher(text).find();
    regex = isRegex ? compile(text) : null;
    valid = !isRegex || regex != null;
  }

  private static @Nullable Pattern compile(String text) {
    try {
      return text.length() > LONGEST ? null : Pattern.compile(text);
    } catch (PatternSyntaxException e) {
      return null;
    }
  }

  public boolean isValid() {
    return valid;
  }

  public boolean matches(String name) {
    return !text.isEmpty()
        && (name.startsWith(text) || (regex != null && regex.matcher(name).find()));
  }

  /** Returns what the pattern selects. A name that equals it excludes all others. */
  public <T> List<T> select(List<T> candidates, Function<T, String> nameOf) {
    List<T> exact = candidates.stream().filter(each -> nameOf.apply(each).equals(text)).toList();
    return exact.isEmpty()
        ? candidates.stream().filter(each -> matches(nameOf.apply(each))).toList()
        : exact;
  }
}
