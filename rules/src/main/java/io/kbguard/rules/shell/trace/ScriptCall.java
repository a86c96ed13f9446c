package io.kbguard.rules.shell.trace;

/**
 * A file that a step runs or sources.
 *
 * @param path absolute, and with no unknown part
 */
public record ScriptCall(String path, Mechanism mechanism, TraceStep step) {
  /** How the file is used. */
  public enum Mechanism {
    /** The container runtime or the agent executes it, with no shell to fall back on. */
    SPAWNED,
    /** A shell executes it. */
    EXECUTED,
    /** It is handed to an interpreter. */
    INTERPRETED,
    SOURCED
  }

  /** Returns the file's name. */
  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
