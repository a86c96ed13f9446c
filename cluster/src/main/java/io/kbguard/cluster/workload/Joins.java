package io.kbguard.cluster.workload;

import java.util.List;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** KubeBlocks' record of the pods for which memberJoin has succeeded. */
final class Joins {
  static final String ANNOTATION = "apps.kubeblocks.io/replicas-status";

  private Joins() {}

  /** Returns whether a pod has joined, or nothing if that is not on record. */
  static Optional<Boolean> hasJoined(JsonNode workload, String pod) {
    return entries(workload).stream()
        .filter(entry -> entry.path("name").asString("").equals(pod))
        .findFirst()
        .flatMap(entry -> entry.path("memberJoined").booleanValueOpt());
  }

  static boolean anyPending(JsonNode workload) {
    return entries(workload).stream()
        .anyMatch(entry -> !entry.path("memberJoined").asBoolean(true));
  }

  /** Returns the one pod that has joined, if all the others are still waiting to. */
  static Optional<String> soleMember(Workload workload) {
    if (!anyPending(workload.json())) {
      return Optional.empty();
    }
    List<String> joined =
        workload.podNames().stream()
            .filter(pod -> hasJoined(workload.json(), pod).orElse(true))
            .toList();
    return joined.size() == 1 ? Optional.of(joined.get(0)) : Optional.empty();
  }

  private static List<JsonNode> entries(JsonNode workload) {
    try {
      return JsonMapper.shared()
          .readTree(workload.at("/metadata/annotations").path(ANNOTATION).asString("{}"))
          .path("status")
          .valueStream()
          .toList();
    } catch (JacksonException e) {
      return List.of();
    }
  }
}
