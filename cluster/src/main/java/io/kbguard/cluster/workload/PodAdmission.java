package io.kbguard.cluster.workload;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.inject.InjectedOperator;
import io.kbguard.cluster.inject.InjectionException;
import io.kbguard.cluster.inject.InjectionMetadata;
import io.kbguard.cluster.inject.Injector;
import io.kbguard.cluster.inject.StepContainer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Completes pods as they are created. An InstanceSet deletes a pod whose containers differ from its
 * template, so its pods get only the permit and the TLS mount, which it does not compare.
 */
public final class PodAdmission implements Admission {
  private final Api api;
  private final Injector injector;
  private final PermitIssuer permits;

  public PodAdmission(Api api, Injector injector, PermitIssuer permits) {
    this.api = api;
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
      return admitStatefulPod(request);
    } catch (InjectionException refusal) {
      // Refusing the pod would cost its ensemble a member.
      return AdmissionResponse.allow(List.of("kbguard: " + refusal.reason()));
    }
  }

  private AdmissionResponse admitStatefulPod(AdmissionRequest request) throws InjectionException {
    JsonNode pod = injector.statefulPod(request.object()).deepCopy();
    Optional<StepContainer> step = StepContainer.in(pod.path("spec"));
    List<String> warnings = new ArrayList<>();
    try {
      step.map(StepContainer::engineId)
          .flatMap(InjectedOperator.ALL::find)
          .map(operator -> operator.variablesFor(pod, namespaceOf(request), api))
          .ifPresent(variables -> variables.forEach(step.orElseThrow()::setVariable));
    } catch (KubernetesClientException e) {
      // A step that knows less protects more than no step.
      warnings.add(
          "kbguard: the join step was not told of the other volumes: " + ApiFailure.describe(e));
    }
    return new AdmissionResponse(
        Optional.empty(), warnings, AdmissionResponse.patching(request.object(), pod).patch());
  }

  private static String namespaceOf(AdmissionRequest request) {
    return request.json().path("namespace").asString(Api.namespaceOf(request.object()));
  }

  private JsonNode complete(AdmissionRequest request, String workload) {
    ObjectNode pod = (ObjectNode) Permit.without(InjectionMetadata.FOUNDERS, request.object());
    Optional<StepContainer> step = StepContainer.in(pod.path("spec"));
    if (step.isPresent()) {
      step.get().tlsMount(pod.path("spec")).ifPresent(step.get()::mount);
      String namespace = namespaceOf(request);
      boolean asksWhoServed =
          WorkloadEngine.ALL
              .find(step.get().engineId())
              .filter(WorkloadEngine::soleMemberWaits)
              .isPresent();
      List<String> entries =
          permits
              .issue(namespace, workload, Api.nameOf(pod), request.isDryRun())
              .orElseGet(
                  () ->
                      asksWhoServed
                          ? ServedMembers.entriesFor(api, namespace, workload, Api.nameOf(pod))
                          : List.of());
      if (!entries.isEmpty()) {
        pod.withObject("/metadata/annotations")
            .put(InjectionMetadata.FOUNDERS, String.join(",", entries));
      }
    }
    return pod;
  }
}
