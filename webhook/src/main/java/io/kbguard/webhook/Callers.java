package io.kbguard.webhook;

import io.kbguard.cluster.admission.AdmissionRequest;
import java.util.Optional;
import java.util.function.Predicate;

/** Tells from its path whether a call is the API server's. It answers at once. */
interface Callers {
  Callers ANYONE = path -> Optional.of(request -> true);

  /** Returns which requests may arrive at a path, or nothing if its caller is turned away. */
  Optional<Predicate<AdmissionRequest>> expectedAt(String path);
}
