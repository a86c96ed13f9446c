package io.kbguard.cluster.admission;

import java.util.List;

/** One admission decision, free of any transport. It may block, and must be thread-safe. */
public interface Admission {
  AdmissionResponse review(AdmissionRequest request);

  /** Whether a request that could not be judged must be refused. */
  default boolean failsClosed(AdmissionRequest request) {
    return false;
  }

  /**
   * Answers a request that could not be reviewed, and that does not fail closed. It reads nothing
   * and returns at once, so it may run on any thread.
   *
   * @param cause a phrase such as "the server is overloaded"
   */
  default AdmissionResponse unjudged(AdmissionRequest request, String cause) {
    return AdmissionResponse.allow(List.of("kbguard could not check this request: " + cause));
  }
}
