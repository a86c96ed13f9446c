package io.kbguard.cli.lint;

import com.sun.jna.Library;
import com.sun.jna.Native;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** What the process's standard streams are connected to. */
public final class Terminal {
  public static final String CLEAR_LINE = "\r\033[K";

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

  public static boolean showsProgress() {
    return isTerminal(STDERR);
  }

  public static boolean showsOutput() {
    return isTerminal(STDOUT);
  }

  private static boolean isSet(String variable) {
    return !Objects.requireNonNullElse(System.getenv(variable), "").isEmpty();
  }

  private static boolean isTerminal(int descriptor) {
    if ("dumb".equals(System.getenv("TERM"))) {
      return false;
    }
    // Where the system says that it is a file or a pipe, the native library need not be loaded.
    try {
      if (!Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor)).startsWith("/dev")) {
        return false;
      }
    } catch (IOException e) {
      // This is not Linux.
    }
    try {
      return Native.load("c", Libc.class).isatty(descriptor) == 1;
    } catch (LinkageError e) {
      return false;
    }
  }
}
