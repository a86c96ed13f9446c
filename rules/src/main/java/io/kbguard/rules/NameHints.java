package io.kbguard.rules;

import com.google.common.base.CharMatcher;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Words for a name that matches nothing. */
public final class NameHints {
  private static final int LISTED = 8;
  private static final int SHORTEST_WITH_A_SLIP = 6;
  private static final CharMatcher LETTER =
      CharMatcher.inRange('a', 'z').or(CharMatcher.inRange('0', '9'));
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');

  private NameHints() {}

  /** Returns the candidate of which the name is likely a misspelling. */
  public static Optional<String> closest(String name, Collection<String> candidates) {
    int allowed = Math.min(2, name.length() / 4);
    LevenshteinDistance within = new LevenshteinDistance(allowed);
    String typed = letters(name);
    String best = null;
    for (String candidate : candidates) {
      int distance = within.apply(typed, letters(candidate));
      if (distance >= 0 && (best == null || distance < allowed)) {
        best = candidate;
        allowed = distance;
      }
    }
    return Optional.ofNullable(best);
  }

  /** Returns the one word of which this is a slip, if there is just one. */
  public static Optional<String> slipFor(String word, Collection<String> words) {
    return only(words.stream().filter(each -> isSlip(word, each)));
  }

  /** Returns the candidate that is near to a name, if just one is. Other digits are no mistake. */
  public static Optional<String> onlyNear(String name, Collection<String> candidates) {
    String digits = DIGIT.retainFrom(name);
    return only(candidates.stream()
            .filter(each -> isSlip(name, each) || closest(name, List.of(each)).isPresent()))
        .filter(near -> DIGIT.retainFrom(near).equals(digits));
  }

  private static Optional<String> only(Stream<String> names) {
    List<String> distinct = names.distinct().limit(2).toList();
    return distinct.size() == 1 ? Optional.of(distinct.get(0)) : Optional.empty();
  }

  /** Whether two words differ only in case and separators, or long ones by one slip more. */
  private static boolean isSlip(String word, String meant) {
    String typed = letters(word);
    String right = letters(meant);
    int allowed = right.length() < SHORTEST_WITH_A_SLIP ? 0 : 1;
    return new DamerauLevenshteinDistance(allowed).apply(typed, right) >= 0;
  }

  private static String letters(String name) {
    return LETTER.retainFrom(name.toLowerCase(Locale.ROOT));
  }

  /** Suggests the closest candidate, or lists them all, or else gives the other way out. */
  public static String suggest(String name, Collection<String> candidates, String otherwise) {
    List<String> distinct = candidates.stream().filter(each -> !each.isEmpty()).distinct().toList();
    return closest(name, distinct)
        .map(close -> "did you mean `" + close + "`?")
        .orElse(
            distinct.isEmpty()
                ? otherwise
                : "use one of " + quoted(distinct) + ", or " + otherwise);
  }

  /** Says that an id is no rule's. */
  public static String noRule(String id, Collection<String> ids) {
    return "there is no rule `"
        + id
        + "`; "
        + closest(id, ids)
            .map(close -> "did you mean `" + close + "`?")
            .orElse("`kbguard rules` lists them");
  }

  /** Lists names in backquotes, and only counts those beyond the first few. */
  public static String quoted(List<String> names) {
    String listed =
        names.stream()
            .limit(LISTED)
            .map(name -> "`" + name + "`")
            .collect(Collectors.joining(", "));
    return names.size() > LISTED ? listed + " and " + (names.size() - LISTED) + " more" : listed;
  }
}
