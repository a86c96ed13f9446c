package io.kbguard.cluster.drain;

import io.kbguard.cluster.kubeblocks.Pods;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The pods that {@code kubectl drain} leaves alone, and those for which it wants a flag. */
final class DrainFlags {
  private DrainFlags() {}

  /** Returns the kind of a pod's controller. */
  static Optional<String> controllerOf(JsonNode pod) {
    return pod.at("/metadata/ownerReferences")
        .valueStream()
        .filter(owner -> owner.path("controller").asBoolean(false))
        .map(owner -> owner.path("kind").asString(""))
        .findFirst();
  }

  static boolean hasEnded(JsonNode pod) {
    return Pods.phase(pod).matches("Succeeded|Failed");
  }

  static boolean isSkipped(JsonNode pod) {
    return isDaemon(pod) || pod.at("/metadata/annotations").has("kubernetes.io/config.mirror");
  }

  private static boolean isDaemon(JsonNode pod) {
    return !hasEnded(pod) && controllerOf(pod).filter("DaemonSet"::equals).isPresent();
  }

  /** Returns the flags without which the drain would refuse to begin. */
  static List<String> neededFor(List<JsonNode> pods) {
    List<JsonNode> evicted =
        pods.stream().filter(pod -> !isSkipped(pod) && !hasEnded(pod)).toList();
    List<String> flags = new ArrayList<>();
    if (pods.stream().anyMatch(DrainFlags::isDaemon)) {
      flags.add("--ignore-daemonsets");
    }
    if (evicted.stream()
        .flatMap(pod -> pod.at("/spec/volumes").valueStream())
        .anyMatch(volume -> volume.has("emptyDir"))) {
      flags.add("--delete-emptydir-data");
    }
    if (evicted.stream().anyMatch(pod -> controllerOf(pod).isEmpty())) {
      flags.add("--force");
    }
    return flags;
  }
}
