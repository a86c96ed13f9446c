package io.kbguard.cluster.admission;

import java.util.Map;
import java.util.Optional;

/** Hands each request on {@code /mutate} to the admission of its kind. */
public record MutationByKind(Map<String, Admission> byKind) implements Admission {
  @Override
  public AdmissionResponse review(AdmissionRequest request) {
    return admissionOf(request)
        .map(admission -> admission.review(request))
        .orElse(AdmissionResponse.ALLOWED);
  }

  @Override
  public boolean failsClosed(AdmissionRequest request) {
    return admissionOf(request).filter(admission -> admission.failsClosed(request)).isPresent();
  }

  private Optional<Admission> admissionOf(AdmissionRequest request) {
    boolean writes =
        request.operation().matches("CREATE|UPDATE") && request.subResource().isEmpty();
    return Optional.ofNullable(byKind.get(request.object().path("kind").asString("")))
        .filter(admission -> writes);
  }
}
