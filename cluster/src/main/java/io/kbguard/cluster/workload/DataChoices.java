package io.kbguard.cluster.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.inject.InjectionMetadata;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.ensemble.join.JoiningPod;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Carries out a person's choice of the pod whose data is real. */
final class DataChoices {
  private static final Logger LOG = LoggerFactory.getLogger(DataChoices.class);

  /** A choice speaks of the volumes as they were, so it must not wait for a pod for ever. */
  static final Duration LIFETIME = Duration.ofHours(1);

  private final Api api;
  private final MemberAccess.AccessReader access;

  DataChoices(Api api, MemberAccess.AccessReader access) {
    this.api = api;
    this.access = access;
  }

  /**
   * Lets each pod's step run once under a choice, and then ends it.
   *
   * @param replace deletes a pod, so that it is created with the choice
   */
  void carryOut(Workload workload, Permit choice, List<JsonNode> pods, Consumer<JsonNode> replace)
      throws IOException, InterruptedException {
    String chosen = choice.chosen().orElseThrow();
    Set<String> open = new HashSet<>(workload.podNames());
    Optional<WorkloadEngine> engine = workload.engine();
    if (engine.isPresent() && !InjectedWorkloads.addresses(pods).isEmpty()) {
      open.removeAll(engine.get().servingWith(chosen, access.read(workload), pods));
    }
    boolean expired =
        Instant.now().isAfter(choice.since().plus(LIFETIME))
            || !workload.podNames().contains(chosen);
    for (JsonNode pod : pods) {
      String name = Api.nameOf(pod);
      if (expired || !open.contains(name) || Api.isDeleting(pod)) {
        continue;
      }
      boolean idle =
          engine.filter(WorkloadEngine::startsIdleInDoubt).isPresent()
              && !Pods.address(pod).isEmpty()
              && Pods.role(pod).isEmpty();
      if (name.equals(chosen) && !idle) {
        if (api.update(Api.PODS, pod, withChoice(pod, chosen))
            && !choice.issued().containsKey(name)) {
          JsonNode json = workload.json();
          api.update(Api.WORKLOADS, json, choice.issuedTo(name, Instant.now()).writeTo(json));
          return;
        }
      } else if (!holds(pod, chosen) || !choice.issued().containsKey(name)) {
        replace.accept(pod);
        continue;
      }
      // A pod runs once its init containers have ended.
      if (!Pods.address(pod).isEmpty()) {
        open.remove(name);
      }
    }
    if ((expired || open.isEmpty())
        && api.update(
            Api.WORKLOADS, workload.json(), Permit.without(Permit.ANNOTATION, workload.json()))) {
      LOG.info(
          "The choice of {}/{} has {}",
          workload.namespace(),
          chosen,
          expired ? "lapsed" : "been carried out");
    }
  }

  /** Returns a copy of a pod whose step reads that one pod's data is real. */
  static JsonNode withChoice(JsonNode pod, String chosen) {
    ObjectNode copy = (ObjectNode) pod.deepCopy();
    copy.withObject("/metadata/annotations")
        .put(InjectionMetadata.FOUNDERS, JoiningPod.CHOSEN + chosen);
    return copy;
  }

  private static boolean holds(JsonNode pod, String chosen) {
    return withChoice(pod, chosen).equals(pod);
  }
}
