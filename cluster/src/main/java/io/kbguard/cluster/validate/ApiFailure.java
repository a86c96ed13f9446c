package io.kbguard.cluster.validate;

import io.fabric8.kubernetes.client.KubernetesClientException;

/** Words for a failed call to the API server. They quote neither the request nor the reply. */
final class ApiFailure {
  private ApiFailure() {}

  static String describe(KubernetesClientException failure) {
    if (failure.getCode() == 403) {
      return "kbguard's RBAC role forbids it";
    }
    return failure.getCode() > 0
        ? "HTTP status " + failure.getCode()
        : "the API server did not answer";
  }
}
