package io.kbguard.it.guard;

import io.kbguard.it.harness.KbguardServer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Keeps {@code /guard} busy with dry runs of an eviction. Each has so many JSON values that it is
 * judged alone, and every other review but a tiny one is shed meanwhile.
 */
final class Overload implements AutoCloseable {
  private static final int CALLERS = 2;
  private static final String REVIEW =
      """
      {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"uid": "load",
       "resource": {"resource": "pods"}, "subResource": "eviction", "namespace": "%s", "name": "%s",
       "operation": "CREATE", "dryRun": true, "object": {"kind": "Eviction", "values": [%s0]}}}
      """;

  private final ExecutorService callers = Executors.newFixedThreadPool(CALLERS);

  Overload(KbguardServer server, String namespace, String pod) {
    String review = REVIEW.formatted(namespace, pod, "0,".repeat(300_000));
    for (int each = 0; each < CALLERS; each++) {
      callers.execute(
          () -> {
            while (!callers.isShutdown()) {
              server.post("/guard", review);
            }
          });
    }
  }

  @Override
  public void close() {
    callers.shutdown();
    Call.patiently().until(callers::isTerminated);
  }
}
