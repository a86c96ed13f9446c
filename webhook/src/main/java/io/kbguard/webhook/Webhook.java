package io.kbguard.webhook;

import com.google.common.base.Throwables;
import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.rules.Printable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of the three webhooks. It turns every request into a response, also when its admission fails.
 * The API server would drop an HTTP error of a webhook that fails open without a word to the user.
 *
 * @param name its path without the slash, such as {@code validate}
 * @param whyNotReady tells which cache is not filled yet
 */
record Webhook(String name, Admission admission, Supplier<Optional<String>> whyNotReady) {
  private static final Logger LOG = LoggerFactory.getLogger(Webhook.class);
  private static final int READINESS_TRIES = 20;
  private static final Duration READINESS_PAUSE = Duration.ofMillis(100);

  AdmissionResponse review(AdmissionRequest request) {
    try {
      return awaitReadiness()
          .map(why -> notChecked(request, why))
          .orElseGet(() -> admission.review(request));
    } catch (RuntimeException | VirtualMachineError | LinkageError | AssertionError fault) {
      // A review that runs out of time is interrupted, which the API client reports as a failure.
      if (Throwables.getCausalChain(fault).stream()
          .anyMatch(InterruptedException.class::isInstance)) {
        return shed(request, NotReviewedException.late());
      }
      LOG.error("Internal error on {}", request.describe(), fault);
      return notChecked(
          request,
          "internal error (" + fault.getClass().getSimpleName() + "); see the server's log");
    }
  }

  /** Answers without a review, and at once. A denial asks the client to try again. */
  AdmissionResponse shed(AdmissionRequest request, NotReviewedException cause) {
    return notChecked(request, cause.getMessage()).retryable(cause.reason());
  }

  /**
   * A cache needs a moment to fill after its CRD has arrived, and the first objects follow fast.
   */
  private Optional<String> awaitReadiness() {
    Optional<String> why = whyNotReady.get();
    for (int tries = 0; why.isPresent() && tries < READINESS_TRIES; tries++) {
      LockSupport.parkNanos(READINESS_PAUSE.toNanos());
      why = whyNotReady.get();
    }
    return why;
  }

  private AdmissionResponse notChecked(AdmissionRequest request, String why) {
    String cause = Printable.line(why);
    AdmissionResponse response =
        admission.failsClosed(request)
            ? new AdmissionResponse(
                Optional.of("kbguard could not check this request: " + cause), List.of())
            : admission.unjudged(request, cause);
    return response.notChecked(why);
  }
}
