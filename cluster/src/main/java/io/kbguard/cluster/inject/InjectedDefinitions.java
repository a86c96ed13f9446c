package io.kbguard.cluster.inject;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.Api;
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
      if (e.getCode() == 404) {
        return List.of();
      }
      throw new IOException("cannot list the ComponentDefinitions: " + e.getMessage(), e);
    }
  }
}
