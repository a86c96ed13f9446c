package io.kbguard.cluster.guard;

import io.fabric8.kubernetes.client.LocalPortForward;
import io.kbguard.cluster.Api;
import io.kbguard.ensemble.safety.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;

/** Reaches pods through the API server, as {@code kubectl port-forward} does. */
final class Tunnels implements Route {
  private final Api api;
  private final Map<String, LocalPortForward> open = new ConcurrentHashMap<>();

  Tunnels(Api api) {
    this.api = api;
  }

  @Override
  public Endpoint to(JsonNode pod, int port) {
    // Only a kubelet can forward, and a pod on no node has none.
    if (!pod.at("/spec/nodeName").isString()) {
      return DIRECT.to(pod, port);
    }
    InetAddress loopback = InetAddress.getLoopbackAddress();
    LocalPortForward tunnel =
        open.computeIfAbsent(
            Api.uidOf(pod) + ":" + port,
            key ->
                api.client()
                    .pods()
                    .inNamespace(Api.namespaceOf(pod))
                    .withName(Api.nameOf(pod))
                    .portForward(port, loopback, 0));
    return new Endpoint(Api.nameOf(pod), loopback.getHostAddress(), tunnel.getLocalPort());
  }

  @Override
  public boolean isBroken() {
    return open.values().stream().allMatch(LocalPortForward::errorOccurred) && !open.isEmpty();
  }

  @Override
  public void close() throws IOException {
    for (LocalPortForward tunnel : open.values()) {
      tunnel.close();
    }
  }
}
