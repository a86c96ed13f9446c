package io.kbguard.rules.shell.trace;

import io.kbguard.rules.shell.syntax.Script;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What a command line starts, once wrappers such as {@code exec} and {@code timeout} are removed.
 *
 * @param words the program or script, and its arguments
 * @param inline the index in the original words of a shell's {@code -c} text, or -1
 * @param shell the name of the shell that is started, or the empty string
 * @param flags the options of that shell
 */
public record Invocation(List<String> words, int inline, String shell, String flags) {
  private static final Set<String> INTERPRETERS = Set.of("perl", "ruby", "node");
  private static final Set<String> WRAPPERS =
      Set.of(
          "exec",
          "env",
          "nohup",
          "time",
          "timeout",
          "tini",
          "dumb-init",
          "gosu",
          "su-exec",
          "sudo");
  private static final Pattern WRAPPER_ARGUMENT = Pattern.compile("(?s)-.*|[0-9.]+[smh]?|\\w+=.*");

  public static Invocation of(List<String> all) {
    int at = 0;
    while (at < all.size() && WRAPPERS.contains(nameOf(all.get(at)))) {
      at += all.get(at).endsWith("gosu") || all.get(at).endsWith("su-exec") ? 2 : 1;
      while (at < all.size() && WRAPPER_ARGUMENT.matcher(all.get(at)).matches()) {
        at++;
      }
    }
    if (at >= all.size() || !Script.isShell(nameOf(all.get(at)))) {
      return new Invocation(
          at == 0 ? all : all.subList(Math.min(at, all.size()), all.size()), -1, "", "");
    }
    String shell = nameOf(all.get(at));
    int first = ++at;
    boolean hasText = false;
    for (; at < all.size() && all.get(at).startsWith("-"); at++) {
      if (!all.get(at).startsWith("--")) {
        hasText |= all.get(at).contains("c");
        at += all.get(at).endsWith("o") ? 1 : 0;
      }
    }
    at = Math.min(at, all.size());
    String flags = String.join(" ", all.subList(first, at));
    return new Invocation(
        all.subList(at, all.size()), hasText && at < all.size() ? at : -1, shell, flags);
  }

  /** Returns a program's name without its folder. */
  static String nameOf(String program) {
    return program.substring(program.lastIndexOf('/') + 1);
  }

  public String program() {
    return words.isEmpty() ? "" : words.get(0);
  }

  /** Whether it hands a file to the interpreter of a language that is not shell. */
  public boolean handsToAnotherLanguage() {
    String name = nameOf(program());
    return words.size() > 1
        && (INTERPRETERS.contains(name)
            || (name.startsWith("python") && name.matches("python[0-9.]*+")));
  }
}
