package io.kbguard.webhook;

import org.springframework.http.HttpStatus;

/** Why a review gets no verdict. Its message is shown to the caller. */
final class NotReviewedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final HttpStatus status;
  private final String reason;

  private NotReviewedException(HttpStatus status, String reason, String message) {
    super(message);
    this.status = status;
    this.reason = reason;
  }

  static NotReviewedException overloaded() {
    return new NotReviewedException(
        HttpStatus.SERVICE_UNAVAILABLE, "overloaded", "the server is overloaded");
  }

  static NotReviewedException late() {
    return new NotReviewedException(
        HttpStatus.SERVICE_UNAVAILABLE, "timeout", "the verdict took too long");
  }

  static NotReviewedException tooLarge() {
    return new NotReviewedException(
        HttpStatus.CONTENT_TOO_LARGE,
        "too-large",
        "the review is larger than " + (ReviewBody.MAX_BYTES >> 20) + " MiB");
  }

  static NotReviewedException unreadable(HttpStatus status, String problem) {
    return new NotReviewedException(status, "unreadable", problem);
  }

  static NotReviewedException forbidden() {
    return new NotReviewedException(
        HttpStatus.FORBIDDEN, "forbidden", "kbguard answers only the API server");
  }

  static NotReviewedException internal() {
    return new NotReviewedException(
        HttpStatus.INTERNAL_SERVER_ERROR, "", "internal error; see the server's log");
  }

  HttpStatus status() {
    return status;
  }

  /** Returns the value of the metrics' label {@code reason}. */
  String reason() {
    return reason;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
