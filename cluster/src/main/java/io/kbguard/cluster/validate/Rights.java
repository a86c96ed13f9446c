package io.kbguard.cluster.validate;

import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributesBuilder;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.Api;
import io.kbguard.cluster.Request;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** What the author of a request may read, and so what its answer may show. Not thread-safe. */
public interface Rights {
  Rights ALL = (verb, type, namespace, name) -> true;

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
  static Rights of(Request request, Api api) {
    JsonNode user = request.json().path("userInfo");
    List<String> groups = texts(user.path("groups"));
    if (request.user().isEmpty() || groups.contains("system:masters")) {
      return ALL;
    }
    Map<String, List<String>> extra =
        user.path("extra")
            .propertyStream()
            .collect(Collectors.toMap(Map.Entry::getKey, each -> texts(each.getValue())));
    Map<Object, Boolean> known = new HashMap<>();
    return (verb, type, namespace, name) -> {
      var attributes =
          new ResourceAttributesBuilder()
              .withVerb(verb)
              .withGroup(type.getGroup())
              .withResource(type.getPlural())
              .withNamespace(namespace)
              .withName(name)
              .build();
      var review =
          new SubjectAccessReviewBuilder()
              .withNewSpec()
              .withUser(request.user())
              .withUid(user.path("uid").asString(""))
              .withGroups(groups)
              .withExtra(extra)
              .withResourceAttributes(attributes)
              .endSpec()
              .build();
      return known.computeIfAbsent(
          attributes,
          key ->
              api.client()
                  .authorization()
                  .v1()
                  .subjectAccessReview()
                  .create(review)
                  .getStatus()
                  .getAllowed());
    };
  }

  private static List<String> texts(JsonNode list) {
    return list.valueStream().map(each -> each.asString("")).toList();
  }
}
