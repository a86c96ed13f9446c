package io.kbguard.cluster;

import java.util.Map;
import java.util.Optional;

/** Hands each request on {@code /mutate} to the admission of its kind. */
record Mutation(Map<String, Admission> byKind) implements Admission {
  @Override
  public Verdict review(Request request) {
    return admissionOf(request).map(admission -> admission.review(request)).orElse(Verdict.ALLOWED);
  }

  @Override
  public boolean failsClosed(Request request) {
    return admissionOf(request).filter(admission -> admission.failsClosed(request)).isPresent();
  }

  private Optional<Admission> admissionOf(Request request) {
    boolean writes =
        request.operation().matches("CREATE|UPDATE") && request.subResource().isEmpty();
    return Optional.ofNullable(byKind.get(request.object().path("kind").asString("")))
        .filter(admission -> writes);
  }
}
