package io.kbguard.cluster.workload;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.inject.Marks;
import io.kbguard.cluster.inject.StepContainer;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.ensemble.join.Pod;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Carries out a person's choice of the pod whose data is real. */
final class Choices {
  private static final Logger LOG = LoggerFactory.getLogger(Choices.class);

  /** A choice speaks of the volumes as they were, so it must not wait for a pod for ever. */
  static final Duration LIFETIME = Duration.ofHours(1);

  private final Api api;
  private final Probes probes;

  Choices(Api api, Probes probes) {
    this.api = api;
    this.probes = probes;
  }

  /**
   * Lets each pod's step run once under a choice, and then ends it.
   *
   * @param replace deletes a pod, so that it is created with the choice
   */
  void carryOut(
      Workload workload,
      Permit choice,
      StepContainer step,
      List<JsonNode> pods,
      Consumer<JsonNode> replace)
      throws IOException, InterruptedException {
    String chosen = choice.chosen().orElseThrow();
    Set<String> open = new HashSet<>(workload.podNames());
    if (step.isEtcd() && !Probes.addresses(pods).isEmpty()) {
      Probes.liveClusters(probes.etcd(step, pods), pods).stream()
          .filter(cluster -> cluster.voices().containsKey(chosen))
          .forEach(cluster -> open.removeAll(cluster.voices().keySet()));
    }
    boolean expired =
        Instant.now().isAfter(choice.since().plus(LIFETIME))
            || !workload.podNames().contains(chosen);
    for (JsonNode pod : pods) {
      String name = Api.nameOf(pod);
      if (expired || !open.contains(name) || Api.isDeleting(pod)) {
        continue;
      }
      // A ZooKeeper that its step has left idle needs another run of the step.
      boolean idle = !step.isEtcd() && !Pods.address(pod).isEmpty() && !hasRole(pod);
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
    copy.withObject("/metadata/annotations").put(Marks.FOUNDERS, Pod.CHOSEN + chosen);
    return copy;
  }

  private static boolean hasRole(JsonNode pod) {
    return pod.at("/metadata/labels").has(PermitKeeper.ROLE_LABEL);
  }

  private static boolean holds(JsonNode pod, String chosen) {
    return withChoice(pod, chosen).equals(pod);
  }
}
