package io.kbguard.cluster.guard;

import io.kbguard.cluster.Api;
import io.kbguard.ensemble.safety.Endpoint;
import java.io.IOException;
import tools.jackson.databind.JsonNode;

/** How a probe gets to a pod. */
interface Route {
  /** Dials the pod's own address, as a server in the cluster does. */
  Route DIRECT = (pod, port) -> new Endpoint(Api.nameOf(pod), Pods.address(pod), port);

  /** Returns where to dial a port of a pod that is running. */
  Endpoint to(JsonNode pod, int port);

  /** Whether the way itself has failed, so that the pods' own addresses are worth a try. */
  default boolean isBroken() {
    return false;
  }

  default void close() throws IOException {}
}
