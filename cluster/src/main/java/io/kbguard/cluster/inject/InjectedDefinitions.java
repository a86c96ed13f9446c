package io.kbguard.cluster.inject;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Finds the stored definitions that depend on a running kbguard. */
public final class InjectedDefinitions {
  private InjectedDefinitions() {}

  /** Returns their names, in order. They are known by their step, since a label can be removed. */
  public static List<String> in(Api api) throws IOException {
    try {
      return api.list(Api.DEFINITIONS, "", Map.of()).stream()
          .filter(Injector::isInjected)
          .map(Api::nameOf)
          .sorted()
          .toList();
    } catch (KubernetesClientException e) {
      if (ApiFailure.isNotFound(e)) {
        return List.of();
      }
      throw ApiFailure.forCommand(e);
    }
  }
}
