package io.kbguard.ensemble.probe;

import java.io.IOException;

/** A member's reply makes no sense. The message is a phrase of ours, and quotes none of it. */
public final class UnusableReplyException extends IOException {
  static final String REFUSED = "it refuses the account, or the account lacks a privilege";
  static final String NO_ACCOUNT = "it wants a login, and kbguard has no account for it";
  private static final long serialVersionUID = 1L;

  public UnusableReplyException(String message) {
    super(message);
  }

  /** Returns the failure of a login, or of a question for which the account lacks the right. */
  public static UnusableReplyException refusedLogin(Endpoint endpoint) {
    return new UnusableReplyException(endpoint.login().isPresent() ? REFUSED : NO_ACCOUNT);
  }

  public static UnusableReplyException longerThan(int bytes) {
    return new UnusableReplyException(
        "its reply is longer than "
            + (bytes < 1 << 20 ? (bytes >> 10) + " KiB" : (bytes >> 20) + " MiB"));
  }
}
