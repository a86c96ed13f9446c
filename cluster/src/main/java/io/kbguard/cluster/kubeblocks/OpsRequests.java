package io.kbguard.cluster.kubeblocks;

import io.kbguard.cluster.api.Api;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Reads where an OpsRequest or a Rollout stands. */
public final class OpsRequests {
  /** The fields that say when a request runs, and not what it does. */
  private static final List<String> SCHEDULING =
      List.of(
          "cancel",
          "force",
          "enqueueOnForce",
          "timeoutSeconds",
          "preConditionDeadlineSeconds",
          "ttlSecondsAfterSucceed",
          "ttlSecondsAfterUnsuccessfulCompletion");

  private OpsRequests() {}

  /** Returns the names of the OpsRequests that have left a Cluster's queue. */
  public static List<String> startedOn(JsonNode cluster) {
    return KubeBlocksMetadata.jsonAnnotation(cluster, "kubeblocks.io/ops-request")
        .valueStream()
        .filter(entry -> entry.isObject() && !entry.path("inQueue").asBoolean(false))
        .map(entry -> entry.path("name").asString(""))
        .toList();
  }

  public static boolean waits(JsonNode request) {
    return phase(request).matches("|Pending");
  }

  public static boolean isUnderWay(JsonNode request) {
    return phase(request).matches("Creating|Running");
  }

  public static boolean isOver(JsonNode request) {
    return phase(request).matches("Succeed|Failed|Cancelled|Cancelling|Aborted");
  }

  public static boolean isCalledOff(JsonNode request) {
    return request.at("/spec/cancel").asBoolean(false) || Api.isDeleting(request);
  }

  /** Returns the part of a request's spec that says what it does. */
  public static JsonNode effect(JsonNode request) {
    return JsonFields.canonical(JsonFields.copyOf(request.path("spec")).without(SCHEDULING));
  }

  private static String phase(JsonNode request) {
    return request.at("/status/phase").asString("");
  }
}
