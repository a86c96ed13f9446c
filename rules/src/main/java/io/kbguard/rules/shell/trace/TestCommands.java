package io.kbguard.rules.shell.trace;

import java.util.List;
import java.util.Set;

/** Reads the sense of a test. */
public final class TestCommands {
  private static final String STATUS = "$(status: ";
  private static final Set<String> NOTHING = Set.of("0", "false", "no");
  private static final Set<String> AT_MOST = Set.of("=", "==", "-eq", "-le");

  private TestCommands() {}

  static boolean isTest(String program) {
    return program.equals("[") || program.equals("[[") || program.equals("test");
  }

  /** Returns what stands for {@code $?} after a command. */
  public static String statusOf(String command) {
    return String.join("", STATUS, command, ")");
  }

  /** Whether a step tests the status of an earlier command, or ends its script with it. */
  public static boolean readsStatus(TraceStep step) {
    return !step.isLogging() && step.text().contains(STATUS.strip());
  }

  /** Whether the command succeeds when what it looks for is not there, as {@code [ -z "$x" ]}. */
  public static boolean looksForAbsence(List<String> words) {
    if (words.size() < 2 || !isTest(words.get(0))) {
      return false;
    }
    boolean negated = words.get(1).equals("!");
    int first = negated ? 2 : 1;
    int end = words.size();
    while (end > first && isBlankOrBracket(words.get(end - 1))) {
      end--;
    }
    if (end == first) {
      return negated;
    }
    // An operand that is empty leaves no word.
    String operand = words.get(end - 1);
    boolean bare = !NOTHING.contains(operand) && !operand.equals("1");
    int last = bare ? end - 1 : end - 2;
    String operator = last > first ? words.get(last) : "";
    boolean withOne = operand.equals("1");
    boolean empty =
        words.get(first).equals("-z")
            || (withOne ? operator.equals("-lt") : AT_MOST.contains(operator));
    boolean differs = false;
    for (int i = first + 1; i < end; i++) {
      differs |= PackedWords.has(words, i, "!=") || PackedWords.has(words, i, "-ne");
    }
    boolean full = !withOne && isUnequal(operator);
    boolean absence = negated != ((differs && !full) || empty);
    // Unlike a count, a status of zero means that something was found.
    return absence != words.get(first).startsWith(STATUS.strip());
  }

  private static boolean isBlankOrBracket(String word) {
    return word.isEmpty() || word.equals("]") || word.equals("]]");
  }

  private static boolean isUnequal(String operator) {
    return operator.equals("!=") || operator.equals("-ne");
  }

  /** Whether an {@code exit} or a {@code return} gives a status other than 0. */
  public static boolean isFailure(List<String> exit) {
    return exit.size() > 1 && !exit.get(1).equals("0");
  }
}
