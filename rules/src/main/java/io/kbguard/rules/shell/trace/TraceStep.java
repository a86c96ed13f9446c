package io.kbguard.rules.shell.trace;

import io.kbguard.rules.tree.Place;
import java.util.List;
import java.util.stream.Stream;

/**
 * One command that a container, a probe or an action may run.
 *
 * @param followed whether it is a script or a function whose own steps are in the trace
 * @param fails whether it is an {@code exit} or a {@code return} that can make the whole entry
 *     point fail
 */
public record TraceStep(
    Command command,
    FailureEffect failureEffect,
    boolean followed,
    Place place,
    Reachability reachability,
    boolean fails) {

  /** What happens while a command does not find what it looks for. */
  public enum FailureEffect {
    /** The script goes on. */
    NONE,
    /** The script fails. */
    FAILS,
    /** The script tries again. */
    WAITS,
    /** The script has gone on already: the command runs in the background. */
    DETACHED,
    /** A pod that a scale-out adds does not run the command: it is in another branch. */
    SKIPPED;

    /** Whether the script cannot get on without the command. */
    public boolean blocks() {
      return this == FAILS || this == WAITS;
    }
  }

  /**
   * Returns the command's words, with constants filled in. An unknown variable stays {@code
   * ${NAME}}, and captured output becomes {@code $(the commands)}.
   */
  public List<String> words() {
    return command.words();
  }

  /** Returns the commands that are piped into it, and its here-documents. */
  public String input() {
    return command.input();
  }

  /** Returns the files that its output is redirected to. */
  public List<String> writes() {
    return command.writes();
  }

  /** Returns the name of the program, without its folder. */
  public String program() {
    return command.program();
  }

  /** Returns the command as one line, after whatever feeds it. A very long one loses its middle. */
  public String text() {
    return command.text();
  }

  /** Whether the command is a test in brackets. */
  public boolean isTest() {
    return command.isTest();
  }

  /** Whether the command only prints a message. */
  public boolean isLogging() {
    return command.isLogging();
  }

  /** Returns the files and folders that the command is known to create or change. */
  public List<String> outputs() {
    return switch (program()) {
      case "touch", "tee", "mkdir" -> Stream.concat(writes().stream(), operands()).toList();
      case "cp", "mv", "ln", "install", "rsync" ->
          Stream.concat(writes().stream(), operands().reduce((first, last) -> last).stream())
              .toList();
      default -> writes();
    };
  }

  private Stream<String> operands() {
    return words().stream().skip(1).filter(word -> !word.startsWith("-"));
  }
}
