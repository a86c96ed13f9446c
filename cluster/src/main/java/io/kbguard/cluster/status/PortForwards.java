package io.kbguard.cluster.status;

import com.google.common.base.Throwables;
import io.fabric8.kubernetes.client.LocalPortForward;
import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import io.kbguard.cluster.api.Api;
import io.kbguard.ensemble.probe.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reaches pods through the API server, as {@code kubectl port-forward} does. */
public final class PortForwards implements PodRoute {
  private final Api api;
  private final Map<String, LocalPortForward> open = new ConcurrentHashMap<>();

  public PortForwards(Api api) {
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
            Api.nameOf(pod),
            key ->
                api.client()
                    .pods()
                    .inNamespace(Api.namespaceOf(pod))
                    .withName(Api.nameOf(pod))
                    .portForward(port, loopback, 0));
    return DIRECT.to(pod, port).forwardedFrom(loopback.getHostAddress(), tunnel.getLocalPort());
  }

  @Override
  public Optional<String> failure(String pod) {
    return Stream.ofNullable(open.get(pod))
        .flatMap(tunnel -> tunnel.getServerThrowables().stream())
        .map(PortForwards::describe)
        // The kubelet reports a port on which nothing listens as its own error.
        .filter(cause -> !cause.matches("(?s).*remote socket.*connection refused.*"))
        .findFirst()
        .map(cause -> "the port forward failed (" + cause + ")");
  }

  private static String describe(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .flatMap(
            cause ->
                cause instanceof WebSocketHandshakeException refusal
                    ? Stream.of("HTTP status " + refusal.getResponse().code())
                    : Stream.ofNullable(cause.getMessage()))
        .reduce(
            failure.getClass().getSimpleName(),
            (outer, inner) -> outer.startsWith("HTTP status") ? outer : inner);
  }

  @Override
  public boolean isBroken() {
    return open.keySet().stream().allMatch(pod -> failure(pod).isPresent()) && !open.isEmpty();
  }

  @Override
  public void close() throws IOException {
    for (LocalPortForward tunnel : open.values()) {
      tunnel.close();
    }
  }
}
