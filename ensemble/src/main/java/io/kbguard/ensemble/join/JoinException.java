package io.kbguard.ensemble.join;

/** A state from which the join step cannot go on. The message says why, and what to do. */
public final class JoinException extends Exception {
  private static final long serialVersionUID = 1L;

  public JoinException(String message) {
    super(message);
  }
}
