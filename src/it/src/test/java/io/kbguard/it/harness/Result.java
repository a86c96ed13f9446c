package io.kbguard.it.harness;

/** What a program that has ended left behind. */
public record Result(String command, int exit, String out, String err) {
  public boolean succeeded() {
    return exit == 0;
  }

  /** Returns standard output, then standard error. */
  public String text() {
    return out + err;
  }

  /** Fails the test, with all the output, unless the program succeeded. */
  public Result orFail() {
    if (!succeeded()) {
      throw new AssertionError(toString());
    }
    return this;
  }

  /** Returns the output of a program that must have failed. */
  public String failure() {
    if (succeeded()) {
      throw new AssertionError("Expected a failure, but " + this);
    }
    return text();
  }

  @Override
  public String toString() {
    return "`" + command + "` exited with " + exit + ":\n" + text();
  }
}
