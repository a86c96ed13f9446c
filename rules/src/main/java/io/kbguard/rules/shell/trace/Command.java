package io.kbguard.rules.shell.trace;

import io.kbguard.rules.shell.interpreter.WordExpansion;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link TraceStep} runs, wherever it stands. Many rules ask each command the same few
 * questions, so it keeps the answers. Threads may share it.
 */
public final class Command {
  private static final int LONGEST_TEXT = 6_000;
  private static final int LONGEST_KEPT_TEXT = 500;
  private static final Set<String> LOGGING = Set.of("echo", "printf", ":", "log", "logger");
  private static final Pattern LOG_HELPER = Pattern.compile("log_\\w++");

  private final List<String> words;
  private final String input;
  private final List<String> writes;
  private final String program;
  private final boolean test;
  private final boolean logging;
  private @Nullable String text;

  /** The methods of {@link TraceStep} describe the parts. */
  public Command(List<String> words, String input, List<String> writes) {
    this.words = words;
    this.input = input;
    this.writes = writes;
    String first = words.isEmpty() ? "" : words.get(0);
    program = Invocation.nameOf(first);
    test = TestCommands.isTest(first);
    logging =
        writes.isEmpty()
            && (LOGGING.contains(program)
                || (program.startsWith("log_") && LOG_HELPER.matcher(program).matches()));
  }

  List<String> words() {
    return words;
  }

  String input() {
    return input;
  }

  List<String> writes() {
    return writes;
  }

  String program() {
    return program;
  }

  boolean isTest() {
    return test;
  }

  boolean isLogging() {
    return logging;
  }

  String text() {
    String known = text;
    if (known == null) {
      String own = PackedWords.join(words);
      known =
          WordExpansion.bounded(
              input.isEmpty() ? own : String.join(" | ", input, own), LONGEST_TEXT);
      // Long words are the values of variables, which many commands share. Their texts are copies.
      text = known.length() <= LONGEST_KEPT_TEXT ? known : null;
    }
    return known;
  }

  /** Estimates the memory that it shares with no other command. */
  public int ownBytes() {
    return Integer.BYTES * words.size()
        + (words instanceof PackedWords
            ? PackedWords.join(words).length()
            : Math.min(text().length(), LONGEST_KEPT_TEXT));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Command that
        && words.equals(that.words)
        && input.equals(that.input)
        && writes.equals(that.writes);
  }

  @Override
  public int hashCode() {
    return Objects.hash(words, input, writes);
  }
}
