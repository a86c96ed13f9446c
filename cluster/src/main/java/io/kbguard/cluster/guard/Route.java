package io.kbguard.cluster.guard;

import io.kbguard.cluster.api.Api;
import io.kbguard.ensemble.safety.Endpoint;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** How one probe gets to the pods. */
interface Route extends Closeable {
  /** Dials the pod's own address, as a server in the cluster does. */
  Route DIRECT = (pod, port) -> new Endpoint(Api.nameOf(pod), Pods.address(pod), port);

  /** Returns where to dial a port of a pod that is running. */
  Endpoint to(JsonNode pod, int port);

  /** Says why the way to a pod has failed, if it has. Its member is not to blame for that. */
  default Optional<String> failure(String pod) {
    return Optional.empty();
  }

  /** Whether the way to every pod has failed, so that their own addresses are worth a try. */
  default boolean isBroken() {
    return false;
  }

  @Override
  default void close() throws IOException {}
}
