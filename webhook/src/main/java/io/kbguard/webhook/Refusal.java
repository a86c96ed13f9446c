package io.kbguard.webhook;

import io.netty.handler.codec.http.HttpResponseStatus;

/**
 * Why a review gets no verdict.
 *
 * @param reason the word for the metrics
 */
record Refusal(HttpResponseStatus status, String reason, String cause) {
  static final Refusal OVERLOADED =
      new Refusal(HttpResponseStatus.SERVICE_UNAVAILABLE, "overloaded", "the server is overloaded");
  static final Refusal LATE =
      new Refusal(HttpResponseStatus.SERVICE_UNAVAILABLE, "timeout", "the verdict took too long");
  static final Refusal TOO_LARGE =
      new Refusal(
          HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE,
          "too-large",
          "the review is larger than " + (Endpoint.MAX_REVIEW_BYTES >> 20) + " MiB");
  static final Refusal INTERNAL =
      new Refusal(
          HttpResponseStatus.INTERNAL_SERVER_ERROR, "", "internal error; see the server's log");
  static final Refusal FORBIDDEN =
      new Refusal(HttpResponseStatus.FORBIDDEN, "forbidden", "kbguard answers only the API server");

  static Refusal unreadable(HttpResponseStatus status, String cause) {
    return new Refusal(status, "unreadable", cause);
  }
}
