package io.kbguard.cluster;

/** One admission decision, free of any transport. It may block, and must be thread-safe. */
public interface Admission {
  Verdict review(Request request);

  /** Whether a request that could not be judged must be refused. */
  default boolean failsClosed(Request request) {
    return false;
  }
}
