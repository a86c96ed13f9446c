package io.kbguard.cluster.workload;

import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.cluster.inject.InjectedEngine;
import io.kbguard.cluster.inject.StepContainer;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Grants the founding permit to an InstanceSet that is created with no volume behind it. */
public final class WorkloadAdmission implements Admission {
  private final PermitIssuer permits;

  public WorkloadAdmission(PermitIssuer permits) {
    this.permits = permits;
  }

  @Override
  public AdmissionResponse review(AdmissionRequest request) {
    Workload workload = new Workload(request.object());
    if (workload.step().isEmpty()) {
      return AdmissionResponse.ALLOWED;
    }
    Optional<String> tooNew = workload.step().flatMap(StepContainer::whyTooNew);
    if (tooNew.isPresent()) {
      // Its one chance of a permit must not pass unused.
      return failsClosed(request)
          ? new AdmissionResponse(tooNew, List.of())
          : AdmissionResponse.ALLOWED;
    }
    JsonNode result = withPolicy(workload);
    if (request.operation().equals("CREATE")) {
      // A permit that comes with the object, as from a backup of it, counts for nothing.
      boolean fresh = !workload.podNames().isEmpty() && permits.claims(workload).isEmpty();
      result =
          fresh
              ? Permit.granted(workload.podNames(), Instant.now()).writeTo(result)
              : Permit.without(Permit.ANNOTATION, result);
    }
    return AdmissionResponse.patching(request.object(), result);
  }

  @Override
  public boolean failsClosed(AdmissionRequest request) {
    return request.operation().equals("CREATE")
        && new Workload(request.object()).step().isPresent();
  }

  /** An InstanceSet that adopts a join step does not take the new policy from its definition. */
  static JsonNode withPolicy(Workload workload) {
    ObjectNode copy = (ObjectNode) workload.json().deepCopy();
    missingPolicy(workload)
        .ifPresent(policy -> copy.withObjectProperty("spec").put("podManagementPolicy", policy));
    return copy;
  }

  static Optional<String> missingPolicy(Workload workload) {
    String present = workload.json().at("/spec/podManagementPolicy").asString("");
    return workload
        .step()
        .flatMap(StepContainer::engine)
        .flatMap(InjectedEngine::podManagementPolicy)
        .filter(needed -> !needed.equals(present));
  }
}
