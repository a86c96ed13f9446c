package io.kbguard.cluster.admission;

import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributes;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributesBuilder;
import io.fabric8.kubernetes.api.model.authorization.v1.SelfSubjectAccessReviewBuilder;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.api.Api;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Asks the API server what the user behind a request may do. */
public final class AccessReviews {
  private AccessReviews() {}

  /** Begins the description of a verb on a kind, in every namespace. */
  public static ResourceAttributesBuilder action(String verb, ResourceDefinitionContext type) {
    return new ResourceAttributesBuilder()
        .withVerb(verb)
        .withGroup(type.getGroup())
        .withResource(type.getPlural());
  }

  public static boolean allows(Api api, AdmissionRequest request, ResourceAttributes action) {
    JsonNode user = request.json().path("userInfo");
    return api.client()
        .authorization()
        .v1()
        .subjectAccessReview()
        .create(
            new SubjectAccessReviewBuilder()
                .withNewSpec()
                .withUser(request.user())
                .withUid(user.path("uid").asString(""))
                .withGroups(strings(user.path("groups")))
                .withExtra(
                    user.path("extra")
                        .propertyStream()
                        .collect(
                            Collectors.toMap(Map.Entry::getKey, each -> strings(each.getValue()))))
                .withResourceAttributes(action)
                .endSpec()
                .build())
        .getStatus()
        .getAllowed();
  }

  /** The same for the user whose credentials a command has. */
  public static boolean allowsSelf(Api api, ResourceAttributes action) {
    return api.client()
        .authorization()
        .v1()
        .selfSubjectAccessReview()
        .create(
            new SelfSubjectAccessReviewBuilder()
                .withNewSpec()
                .withResourceAttributes(action)
                .endSpec()
                .build())
        .getStatus()
        .getAllowed();
  }

  private static List<String> strings(JsonNode list) {
    return list.valueStream().map(each -> each.asString("")).toList();
  }
}
