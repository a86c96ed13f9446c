package io.kbguard.cli;

import com.sun.jna.Library;
import com.sun.jna.Native;
import java.util.Objects;

/** What the process's standard streams are connected to. */
final class Terminal {
  private static final int STDOUT = 1;
  private static final int STDERR = 2;

  /** Java 17 can only tell whether input and output are both a terminal. */
  interface Libc extends Library {
    int isatty(int descriptor);
  }

  private Terminal() {}

  static boolean wantsColour() {
    return !isSet("NO_COLOR") && (isSet("FORCE_COLOR") || isTerminal(STDOUT));
  }

  static boolean showsProgress() {
    return isTerminal(STDERR);
  }

  private static boolean isSet(String variable) {
    return !Objects.requireNonNullElse(System.getenv(variable), "").isEmpty();
  }

  private static boolean isTerminal(int descriptor) {
    if ("dumb".equals(System.getenv("TERM"))) {
      return false;
    }
    try {
      return Native.load("c", Libc.class).isatty(descriptor) == 1;
    } catch (LinkageError e) {
      return false;
    }
  }
}
