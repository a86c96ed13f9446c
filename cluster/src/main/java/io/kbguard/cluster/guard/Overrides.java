package io.kbguard.cluster.guard;

import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReview;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.Api;
import io.kbguard.cluster.Events;
import io.kbguard.cluster.Request;
import io.kbguard.ensemble.safety.Judgement;
import io.kbguard.ensemble.safety.Reason;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Checks who may override a guard, and leaves the record of it. */
final class Overrides {
  private static final String VERB = "override";

  private final Api api;
  private final Events events;

  Overrides(Api api, Events events) {
    this.api = api;
    this.events = events;
  }

  /** Returns a denial, unless the user has the verb on the guarded object. */
  Judgement authorise(Request request, Case.Guarded guarded) {
    ResourceDefinitionContext type = guarded.type();
    ObjectNode review = JsonNodeFactory.instance.objectNode();
    ObjectNode spec =
        review
            .putObject("spec")
            .setAll(Kinds.copyOf(request.json().path("userInfo")).without("username"));
    spec.put("user", request.user())
        .putObject("resourceAttributes")
        .put("verb", VERB)
        .put("group", type.getGroup())
        .put("resource", type.getPlural())
        .put("namespace", request.namespace())
        .put("name", guarded.name());
    KubernetesClient client = api.client();
    boolean allowed =
        client
            .authorization()
            .v1()
            .subjectAccessReview()
            .create(
                client.getKubernetesSerialization().convertValue(review, SubjectAccessReview.class))
            .getStatus()
            .getAllowed();
    return allowed
        ? Judgement.SAFE
        : Judgement.deny(
            Reason.OVERRIDE_FORBIDDEN,
            "%s may not override a guard: that needs the RBAC verb `%s` on %s.%s %s"
                .formatted(request.user(), VERB, type.getPlural(), type.getGroup(), guarded.name()),
            "Remove the annotation "
                + Case.Waiver.ANNOTATION
                + ", or ask someone who has that verb");
  }

  void record(Request request, Case overridden, Judgement judgement) {
    events.warn(
        overridden.subject(),
        "GuardOverridden",
        request.uid(),
        "%s (%s). Reason given: %s"
            .formatted(
                overridden.waiver().granted()
                    ? "It starts under its override"
                    : request.user() + " overrode kbguard",
                judgement
                    .denial()
                    .map(Judgement.Denial::finding)
                    .orElse("nothing stood against it at that moment"),
                overridden.waiver().reason()));
  }
}
