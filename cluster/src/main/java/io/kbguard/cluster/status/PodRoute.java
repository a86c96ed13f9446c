package io.kbguard.cluster.status;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.ensemble.probe.Endpoint;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** How one probe gets to the pods. */
public interface PodRoute extends Closeable {
  /** Dials the pod's own address, as a server in the cluster does. */
  PodRoute DIRECT = (pod, port) -> new Endpoint(Api.nameOf(pod), Pods.address(pod), port);

  /** Pods that are to come are only looked for in the member list, and there may be thousands. */
  int MOST_NEWCOMERS = 64;

  /** Returns where to dial a port of a pod that is running. */
  Endpoint to(JsonNode pod, int port);

  /** Returns where to dial each of an ensemble's members, and some that are still to come. */
  default List<Endpoint> to(Ensemble ensemble, Set<String> newcomers, boolean tls) {
    return Stream.concat(
            ensemble.names().stream(), newcomers.stream().sorted().limit(MOST_NEWCOMERS))
        .distinct()
        .map(
            name -> {
              JsonNode pod = ensemble.pod(name);
              int port = ensemble.profile().clientPortOf(pod, tls);
              return Pods.address(pod).isEmpty() ? new Endpoint(name, "", port) : to(pod, port);
            })
        .toList();
  }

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
