package io.kbguard.cluster.kubeblocks;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

/** Reads a Pod. */
public final class Pods {
  private Pods() {}

  public static String phase(JsonNode pod) {
    return pod.at("/status/phase").asString("Pending");
  }

  /** Returns the name of the pod's node, or else nothing. */
  public static String node(JsonNode pod) {
    return pod.at("/spec/nodeName").asString("");
  }

  public static boolean isRunning(JsonNode pod) {
    return pod.at("/status/phase").asString("").equals("Running");
  }

  public static boolean isReady(JsonNode pod) {
    return isRunning(pod)
        && pod.at("/status/conditions")
            .valueStream()
            .anyMatch(
                each ->
                    each.path("type").asString("").equals("Ready")
                        && each.path("status").asString("").equals("True"));
  }

  /** Returns the address of a running pod, or else nothing. */
  public static String address(JsonNode pod) {
    String address = pod.at("/status/podIP").asString("");
    return isRunning(pod) && address.matches("[0-9.]+|[0-9a-fA-F.]*:[0-9a-fA-F:.]+") ? address : "";
  }

  /** Whether the pod exists, and has got as far as its containers. */
  public static boolean hasRun(JsonNode pod) {
    return !phase(pod).equals("Pending") || !role(pod).isEmpty();
  }

  public static boolean hasState(JsonNode pod) {
    return !role(pod).isEmpty()
        || pod.at("/spec/volumes")
            .valueStream()
            .anyMatch(each -> each.has("persistentVolumeClaim"));
  }

  public static String role(JsonNode pod) {
    return KubeBlocksMetadata.label(pod, KubeBlocksMetadata.ROLE_LABEL).toLowerCase(Locale.ROOT);
  }

  /** Returns the container of that name, or else all of them. */
  public static List<JsonNode> containers(JsonNode pod, String name) {
    JsonNode all = pod.at("/spec/containers");
    return Patches.named(all, name)
        .map(List::<JsonNode>of)
        .orElseGet(() -> all.valueStream().toList());
  }

  public static List<String> images(JsonNode pod, String container) {
    return containers(pod, container).stream()
        .map(each -> each.path("image").asString(""))
        .toList();
  }

  /** Returns text that changes when the pod is replaced, or when the container restarts. */
  public static String run(JsonNode pod, String container) {
    int restarts =
        pod.at("/status/containerStatuses")
            .valueStream()
            .filter(each -> container.isEmpty() || each.path("name").asString("").equals(container))
            .mapToInt(each -> each.path("restartCount").asInt(0))
            .sum();
    return Api.uidOf(pod) + "/" + restarts;
  }
}
