package io.kbguard.ensemble.probe;

import java.io.IOException;

/** A member's reply makes no sense. The message is a phrase of ours, and quotes none of it. */
public final class UnusableReplyException extends IOException {
  private static final long serialVersionUID = 1L;

  public UnusableReplyException(String message) {
    super(message);
  }

  public static UnusableReplyException longerThan(int bytes) {
    return new UnusableReplyException(
        "its reply is longer than "
            + (bytes < 1 << 20 ? (bytes >> 10) + " KiB" : (bytes >> 20) + " MiB"));
  }
}
