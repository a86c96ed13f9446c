package io.kbguard.cluster.workload;

import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.inject.InjectionException;
import io.kbguard.cluster.inject.InjectionMetadata;
import io.kbguard.cluster.inject.Injector;
import io.kbguard.cluster.inject.StepContainer;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Completes pods as they are created. An InstanceSet deletes a pod whose containers differ from its
 * template, so its pods get only the permit and the TLS mount, which it does not compare.
 */
public final class PodAdmission implements Admission {
  private final Injector injector;
  private final PermitIssuer permits;

  public PodAdmission(Injector injector, PermitIssuer permits) {
    this.injector = injector;
    this.permits = permits;
  }

  @Override
  public AdmissionResponse review(AdmissionRequest request) {
    if (!request.operation().equals("CREATE")) {
      return AdmissionResponse.ALLOWED;
    }
    Optional<String> workload = Workload.ownerOf(request.object());
    Optional<String> tooNew =
        StepContainer.in(request.object().path("spec")).flatMap(StepContainer::whyTooNew);
    if (tooNew.isPresent()) {
      return AdmissionResponse.allow(List.of("kbguard: " + tooNew.get()));
    }
    if (workload.isPresent()) {
      return AdmissionResponse.patching(request.object(), complete(request, workload.get()));
    }
    try {
      return AdmissionResponse.patching(request.object(), injector.statefulPod(request.object()));
    } catch (InjectionException refusal) {
      // Refusing the pod would cost its ensemble a member.
      return AdmissionResponse.allow(List.of("kbguard: " + refusal.reason()));
    }
  }

  private JsonNode complete(AdmissionRequest request, String workload) {
    ObjectNode pod = (ObjectNode) Permit.without(InjectionMetadata.FOUNDERS, request.object());
    Optional<StepContainer> step = StepContainer.in(pod.path("spec"));
    if (step.isPresent()) {
      step.get().tlsMount(pod.path("spec")).ifPresent(step.get()::mount);
      String namespace = request.json().path("namespace").asString(Api.namespaceOf(pod));
      permits
          .issue(
              namespace, workload, Api.nameOf(pod), request.json().path("dryRun").asBoolean(false))
          .ifPresent(
              founders ->
                  pod.withObjectProperty("metadata")
                      .withObjectProperty("annotations")
                      .put(InjectionMetadata.FOUNDERS, String.join(",", founders)));
    }
    return pod;
  }
}
