package io.kbguard.cluster.admission;

import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributes;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.api.Api;
import java.util.HashMap;
import java.util.Map;

/** What the author of a request may read, and so what its answer may show. Not thread-safe. */
public interface ReadAccess {
  ReadAccess ALL = (verb, type, namespace, name) -> true;

  /** An empty namespace or name stands for all of them. */
  boolean may(String verb, ResourceDefinitionContext type, String namespace, String name);

  /** Whether the content of every object of a type is open to them. */
  default boolean mayReadAll(ResourceDefinitionContext type, String namespace) {
    return may("list", type, namespace, "") || may("get", type, namespace, "");
  }

  default boolean mayRead(ResourceDefinitionContext type, String namespace, String name) {
    return may("get", type, namespace, name) || may("list", type, namespace, "");
  }

  /**
   * Asks the API server, once for each question. It allows {@code system:masters} everything, and
   * names a user in every review, so one without a user was posted by whoever runs this server.
   */
  static ReadAccess of(AdmissionRequest request, Api api) {
    boolean master =
        request
            .json()
            .at("/userInfo/groups")
            .valueStream()
            .anyMatch(group -> group.asString("").equals("system:masters"));
    if (request.user().isEmpty() || master) {
      return ALL;
    }
    Map<ResourceAttributes, Boolean> known = new HashMap<>();
    return (verb, type, namespace, name) ->
        known.computeIfAbsent(
            AccessReviews.action(verb, type).withNamespace(namespace).withName(name).build(),
            action -> AccessReviews.allows(api, request, action));
  }
}
