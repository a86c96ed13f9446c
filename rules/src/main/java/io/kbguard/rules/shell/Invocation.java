package io.kbguard.rules.shell;

import java.util.List;
import java.util.regex.Pattern;

/**
 * What a command line starts, once wrappers such as {@code exec} and {@code timeout} are removed.
 *
 * @param words the program or script, and its arguments
 * @param inline the index in the original words of a shell's {@code -c} text, or -1
 * @param shell the name of the shell that is started, or the empty string
 * @param flags the options of that shell
 */
record Invocation(List<String> words, int inline, String shell, String flags) {
  private static final Pattern WRAPPER =
      Pattern.compile("(.*/)?(exec|env|nohup|time|timeout|tini|dumb-init|gosu|su-exec|sudo)");
  private static final Pattern WRAPPER_ARGUMENT = Pattern.compile("(?s)-.*|[0-9.]+[smh]?|\\w+=.*");
  private static final Pattern SHELL = Pattern.compile("(.*/)?(ba|da|a|k|z)?sh");

  static Invocation of(List<String> all) {
    int at = 0;
    while (at < all.size() && WRAPPER.matcher(all.get(at)).matches()) {
      at += all.get(at).endsWith("gosu") || all.get(at).endsWith("su-exec") ? 2 : 1;
      while (at < all.size() && WRAPPER_ARGUMENT.matcher(all.get(at)).matches()) {
        at++;
      }
    }
    if (at >= all.size() || !SHELL.matcher(all.get(at)).matches()) {
      return new Invocation(all.subList(Math.min(at, all.size()), all.size()), -1, "", "");
    }
    String shell = all.get(at).substring(all.get(at).lastIndexOf('/') + 1);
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

  String program() {
    return words.isEmpty() ? "" : words.get(0);
  }
}
