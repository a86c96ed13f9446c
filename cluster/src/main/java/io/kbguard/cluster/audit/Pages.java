package io.kbguard.cluster.audit;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.Api;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** Lists objects a page at a time, so that thousands need no long request and little memory. */
final class Pages {
  private static final long SIZE = 100;

  private Pages() {}

  /** With no namespace, it lists them all. */
  static void each(
      Api api,
      ResourceDefinitionContext type,
      Optional<String> namespace,
      Consumer<JsonNode> visitor) {
    var all = api.client().genericKubernetesResources(type);
    String next = null;
    do {
      GenericKubernetesResourceList page =
          (namespace.isPresent() ? all.inNamespace(namespace.get()) : all.inAnyNamespace())
              .list(new ListOptionsBuilder().withLimit(SIZE).withContinue(next).build());
      for (GenericKubernetesResource item : page.getItems()) {
        visitor.accept(
            api.client().getKubernetesSerialization().convertValue(item, JsonNode.class));
      }
      next = page.getMetadata().getContinue();
    } while (next != null && !next.isEmpty());
  }
}
