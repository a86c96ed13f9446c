package io.kbguard.cluster.audit;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;

/** Words for a call that has failed. */
final class Failures {
  private Failures() {}

  static String describe(Throwable failure) {
    if (failure instanceof KubernetesClientException refusal) {
      return refusal.getStatus() == null
          ? "the API server did not answer"
          : refusal.getStatus().getMessage();
    }
    return "internal error: " + failure;
  }

  static boolean isNotFound(KubernetesClientException failure) {
    return failure.getCode() == HttpURLConnection.HTTP_NOT_FOUND;
  }
}
