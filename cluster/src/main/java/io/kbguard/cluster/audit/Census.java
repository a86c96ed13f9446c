package io.kbguard.cluster.audit;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.guard.Inspector;
import io.kbguard.cluster.guard.Kinds;
import io.kbguard.cluster.guard.Started;
import io.kbguard.ensemble.EngineType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Three lists, from which the audit learns which Clusters need a visit: those whose members hold
 * data or roles, and those with a scale under way, or a request that has left the queue.
 */
final class Census {
  /** A Cluster to visit, whether a request has left its queue, and its Components' names. */
  record Stop(Subject cluster, boolean busy, List<String> components) {}

  private record Part(String name, String cluster, String definition, String size) {}

  private final Map<String, Stop> clusters = new TreeMap<>();
  private final Map<String, Part> components = new HashMap<>();
  private final Set<String> due = new HashSet<>();
  private final Map<String, Boolean> replicated = new HashMap<>();
  private final Map<String, Boolean> probed = new HashMap<>();

  Census(Api api, Inspector inspector, Optional<String> namespace) {
    api.each(Kinds.CLUSTERS, namespace, this::cluster);
    api.each(Kinds.COMPONENTS, namespace, this::component);
    api.each(Api.WORKLOADS, namespace, this::workload);
    for (Part part : components.values()) {
      probed.computeIfAbsent(part.definition(), name -> hasProbe(inspector, name));
      if (isReplicated(inspector, part.definition())) {
        due.add(part.cluster());
      }
    }
  }

  /** If a definition cannot be read, the visit fails too, and says why. */
  private static boolean hasProbe(Inspector inspector, String definition) {
    try {
      return inspector.engineOf(definition) != EngineType.OTHER;
    } catch (KubernetesClientException e) {
      if (ApiFailure.isSilence(e)) {
        throw e;
      }
      return true;
    }
  }

  private boolean isReplicated(Inspector inspector, String definition) {
    return probed.getOrDefault(definition, false)
        || replicated.computeIfAbsent(definition, inspector::isReplicated);
  }

  private void cluster(JsonNode cluster) {
    if (!Api.isDeleting(cluster)) {
      clusters.put(
          key(cluster, Api.nameOf(cluster)),
          new Stop(Subject.of(cluster), !Started.names(cluster).isEmpty(), List.of()));
    }
  }

  private void component(JsonNode component) {
    components.put(
        key(component, Api.nameOf(component)),
        new Part(
            Api.nameOf(component),
            key(component, Kinds.label(component, Kinds.CLUSTER_LABEL)),
            component.at("/spec/compDef").asString(""),
            Scale.size(component)));
  }

  private void workload(JsonNode workload) {
    Part part = components.get(key(workload, Api.nameOf(workload)));
    if (part != null
        && (Kinds.hasState(workload)
            || Scale.hasJoiners(workload)
            || !Scale.size(workload).equals(part.size()))) {
      due.add(part.cluster());
    }
  }

  private static String key(JsonNode neighbour, String name) {
    return Api.namespaceOf(neighbour) + "/" + name;
  }

  private Stream<Part> ensembles() {
    return components.values().stream()
        .filter(part -> probed.getOrDefault(part.definition(), false));
  }

  List<Stop> stops() {
    Map<String, List<String>> names =
        components.values().stream()
            .collect(
                Collectors.groupingBy(
                    Part::cluster, Collectors.mapping(Part::name, Collectors.toList())));
    return clusters.entrySet().stream()
        .filter(each -> each.getValue().busy() || due.contains(each.getKey()))
        .map(
            each ->
                new Stop(
                    each.getValue().cluster(),
                    each.getValue().busy(),
                    names.getOrDefault(each.getKey(), List.of())))
        .toList();
  }

  /** Returns the names of the definitions that are in use. */
  Set<String> definitions() {
    return probed.keySet();
  }

  int componentCount() {
    return components.size();
  }

  int ensembleCount() {
    return (int) ensembles().count();
  }
}
