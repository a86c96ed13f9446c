package io.kbguard.linter.chart;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The process's handlers of Ctrl-C and SIGTERM. Helm's library installs its own when it renders,
 * and they swallow both signals for good, so the earlier ones are saved and put back.
 */
final class SignalHandlers {
  private static final List<Integer> SIGINT_AND_SIGTERM = List.of(2, 15);
  // More than any platform's struct sigaction, whose fields need not be known here.
  private static final int ACTION_BYTES = 512;

  interface Libc extends Library {
    int sigaction(int signal, byte @Nullable [] action, byte @Nullable [] previous);
  }

  private final Map<Integer, byte[]> saved = new HashMap<>();

  private SignalHandlers() {}

  static SignalHandlers save() {
    SignalHandlers handlers = new SignalHandlers();
    for (int signal : SIGINT_AND_SIGTERM) {
      byte[] action = new byte[ACTION_BYTES];
      if (!Platform.isWindows() && libc().sigaction(signal, null, action) == 0) {
        handlers.saved.put(signal, action);
      }
    }
    return handlers;
  }

  void restore() {
    saved.forEach((signal, action) -> libc().sigaction(signal, action, null));
  }

  private static Libc libc() {
    return Native.load(Platform.C_LIBRARY_NAME, Libc.class);
  }
}
