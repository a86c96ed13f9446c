package io.kbguard.cluster.drain;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.component.EnsembleReader;
import io.kbguard.cluster.kubeblocks.JsonFields;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.Pods;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Tells whether a pod could run on any node but the one that is drained. It goes only by what
 * certainly rules a node out, and so neither by free resources nor by a node's passing conditions.
 */
final class Rescheduling {
  private static final String REQUIRED = "/requiredDuringSchedulingIgnoredDuringExecution";

  /** Kubernetes sets these taints for a node's conditions, and removes them by itself. */
  private static final String CONDITION_TAINTS = "node.kubernetes.io/";

  /** Reads the objects that tie a pod to some nodes. */
  interface Surroundings {
    /** Returns the PersistentVolume that is bound to a claim. */
    Optional<JsonNode> volume(String namespace, String claim);

    /** Returns the pods that a label selector matches. */
    List<JsonNode> pods(String namespace, JsonNode selector);
  }

  /** What a node must meet, and the phrase for when that rules out the last nodes. */
  private record Constraint(String phrase, Predicate<JsonNode> allows) {}

  private final String drained;
  private final Map<String, JsonNode> nodes;
  private final Surroundings surroundings;

  Rescheduling(String drained, List<JsonNode> nodes, Surroundings surroundings) {
    this.drained = drained;
    this.nodes = EnsembleReader.byName(nodes);
    this.surroundings = surroundings;
  }

  /** Says why a pod that is evicted, or that waits for a node, cannot come back, if it cannot. */
  Optional<String> obstacle(JsonNode pod) {
    if (DrainFlags.controllerOf(pod).isEmpty()) {
      return Optional.of("no controller would create it again");
    }
    List<JsonNode> left =
        nodes.values().stream().filter(node -> !Api.nameOf(node).equals(drained)).toList();
    if (left.isEmpty()) {
      return Optional.of("there is no other node");
    }
    for (Constraint constraint : constraints(pod)) {
      left = left.stream().filter(constraint.allows()).toList();
      if (left.isEmpty()) {
        return Optional.of(constraint.phrase());
      }
    }
    return Optional.empty();
  }

  /** Returns those of some pods that wait for a node, and will find none. */
  Stream<JsonNode> unschedulable(Collection<JsonNode> pods) {
    return pods.stream().filter(pod -> Pods.node(pod).isEmpty() && obstacle(pod).isPresent());
  }

  private List<Constraint> constraints(JsonNode pod) {
    JsonNode spec = pod.path("spec");
    List<Constraint> all = new ArrayList<>();
    for (JsonNode volume : spec.path("volumes")) {
      String claim = volume.at("/persistentVolumeClaim/claimName").asString("");
      Optional.of(claim)
          .filter(name -> !name.isEmpty())
          .flatMap(name -> surroundings.volume(Api.namespaceOf(pod), name))
          .map(found -> found.at("/spec/nodeAffinity/required"))
          .ifPresent(
              selector ->
                  all.add(
                      new Constraint(
                          "no other node can mount its volume " + claim,
                          node -> Selectors.admits(selector, node))));
    }
    all.add(
        new Constraint(
            "its node selector or node affinity allows no other node",
            node ->
                Selectors.hasAll(node.at("/metadata/labels"), spec.path("nodeSelector"))
                    && Selectors.admits(spec.at("/affinity/nodeAffinity" + REQUIRED), node)));
    all.add(
        new Constraint(
            "every other node that could take it is cordoned, or has a taint that it does not"
                + " tolerate",
            node ->
                !node.at("/spec/unschedulable").asBoolean(false) && toleratesTaints(spec, node)));
    spec.at("/affinity/podAntiAffinity" + REQUIRED).forEach(term -> all.add(apart(pod, term)));
    return all;
  }

  private static boolean toleratesTaints(JsonNode spec, JsonNode node) {
    return node.at("/spec/taints")
        .valueStream()
        .filter(taint -> !taint.path("effect").asString("").equals("PreferNoSchedule"))
        .filter(taint -> !taint.path("key").asString("").startsWith(CONDITION_TAINTS))
        .allMatch(
            taint ->
                spec.path("tolerations").valueStream().anyMatch(each -> tolerates(each, taint)));
  }

  private static boolean tolerates(JsonNode toleration, JsonNode taint) {
    return Stream.of("key", "effect")
            .allMatch(
                field ->
                    List.of("", taint.path(field).asString(""))
                        .contains(toleration.path(field).asString("")))
        && (toleration.path("operator").asString("").equals("Exists")
            || toleration.path("value").asString("").equals(taint.path("value").asString("")));
  }

  /** A term that selects namespaces by their labels rules out nothing here. */
  private Constraint apart(JsonNode pod, JsonNode term) {
    String key = term.path("topologyKey").asString("");
    List<String> listed = JsonFields.strings(term.path("namespaces"));
    List<String> namespaces =
        listed.isEmpty() && term.path("namespaceSelector").isEmpty()
            ? List.of(Api.namespaceOf(pod))
            : listed;
    Set<String> taken =
        namespaces.stream()
            .flatMap(namespace -> surroundings.pods(namespace, term.path("labelSelector")).stream())
            .filter(
                other ->
                    !Pods.node(other).equals(drained)
                        && !Api.isDeleting(other)
                        && !DrainFlags.hasEnded(other))
            .flatMap(other -> Stream.ofNullable(nodes.get(Pods.node(other))))
            .map(node -> KubeBlocksMetadata.label(node, key))
            .filter(domain -> !domain.isEmpty())
            .collect(Collectors.toSet());
    return new Constraint(
        "its pod anti-affinity rules out every other node that could take it",
        node -> !taken.contains(KubeBlocksMetadata.label(node, key)));
  }
}
