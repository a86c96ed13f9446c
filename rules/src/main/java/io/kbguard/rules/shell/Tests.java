package io.kbguard.rules.shell;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads the sense of a test. */
final class Tests {
  private static final String STATUS = "$(status: ";
  private static final Set<String> TESTS = Set.of("[", "[[", "test");
  private static final Pattern EMPTINESS =
      Pattern.compile("(?s)(^| )-z .*|.* (==?|-eq|-le) ((0|false|no) ?)?]*|.* -lt 1 ?]*");
  private static final Pattern FULLNESS = Pattern.compile("(?s).* (!=|-ne) ((0|false|no) ?)?]*");

  private Tests() {}

  static boolean isTest(String program) {
    return TESTS.contains(program);
  }

  /** Returns what stands for {@code $?} after a command. */
  static String statusOf(String command) {
    return STATUS + command + ")";
  }

  /** Whether the command succeeds when what it looks for is not there, as {@code [ -z "$x" ]}. */
  static boolean looksForAbsence(List<String> words) {
    if (words.size() < 2 || !TESTS.contains(words.get(0))) {
      return false;
    }
    boolean negated = words.get(1).equals("!");
    String test = String.join(" ", words.subList(negated ? 2 : 1, words.size()));
    boolean differs =
        (test.contains(" != ") || test.contains(" -ne ")) && !FULLNESS.matcher(test).matches();
    boolean absence = negated != (differs || EMPTINESS.matcher(test).matches());
    // Unlike a count, a status of zero means that something was found.
    return absence != test.startsWith(STATUS);
  }
}
