package io.kbguard.rules.shell.interpreter;

import java.util.ArrayList;
import java.util.List;

/** What a command reads from and writes to. */
record Redirections(String input, List<String> writes) {
  static final Redirections NONE = new Redirections("", List.of());

  Redirections reading(String text) {
    return new Redirections(input + text, writes);
  }

  Redirections writing(String file) {
    if (file.startsWith("/dev/")) {
      return this;
    }
    List<String> files = new ArrayList<>(writes);
    files.add(file);
    return new Redirections(input, List.copyOf(files));
  }
}
