package io.kbguard.cli;

/** What all commands mean by an exit status. 0 is clean or safe, and 1 is not. */
public final class ExitStatus {
  /** The command could not do its job. */
  public static final int COULD_NOT = 2;

  private ExitStatus() {}
}
