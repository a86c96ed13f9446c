package io.kbguard.rules.shell;

import java.util.List;
import java.util.regex.Pattern;

/**
 * What a command line starts, once wrappers such as {@code exec} and {@code timeout} are removed.
 *
 * @param words the program or script, and its arguments
 * @param inline the index in the original words of a shell's {@code -c} text, or -1
 * @param errexit whether a shell is started with {@code -e}
 */
record Invocation(List<String> words, int inline, boolean errexit) {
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
      return new Invocation(all.subList(Math.min(at, all.size()), all.size()), -1, false);
    }
    StringBuilder flags = new StringBuilder();
    for (at++; at < all.size() && all.get(at).startsWith("-"); at++) {
      if (!all.get(at).startsWith("--")) {
        flags.append(all.get(at));
        at += all.get(at).endsWith("o") ? 1 : 0;
      }
    }
    at = Math.min(at, all.size());
    boolean hasText = flags.indexOf("c") >= 0 && at < all.size();
    return new Invocation(all.subList(at, all.size()), hasText ? at : -1, flags.indexOf("e") >= 0);
  }

  String program() {
    return words.isEmpty() ? "" : words.get(0);
  }
}
