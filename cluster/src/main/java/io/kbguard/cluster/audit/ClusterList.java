package io.kbguard.cluster.audit;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.guard.ClusterInspector;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.OpsRequests;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.ensemble.UnknownEngine;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Three lists, from which the audit learns which Clusters need a closer look: those whose members
 * hold data or roles, and those with a scale under way, or a request that has left the queue.
 */
final class ClusterList {
  /** A Cluster to audit, and whether a request has left its queue. */
  record Entry(ObjectReference cluster, boolean busy) {}

  private record ComponentSummary(String cluster, String definition, String size) {}

  private final Map<String, Entry> clusters = new TreeMap<>();
  private final Map<String, ComponentSummary> components = new HashMap<>();
  private final Set<String> due = new HashSet<>();
  private final Map<String, Boolean> replicated = new HashMap<>();
  private final Map<String, Boolean> probed = new HashMap<>();

  ClusterList(Api api, ClusterInspector inspector, Optional<String> namespace) {
    api.each(ResourceTypes.CLUSTERS, namespace, this::cluster);
    api.each(ResourceTypes.COMPONENTS, namespace, this::component);
    api.each(Api.WORKLOADS, namespace, this::workload);
    for (ComponentSummary part : components.values()) {
      probed.computeIfAbsent(part.definition(), name -> hasProbe(inspector, name));
      if (isReplicated(inspector, part.definition())) {
        due.add(part.cluster());
      }
    }
  }

  /** If a definition cannot be read, the Cluster's audit fails too, and says why. */
  private static boolean hasProbe(ClusterInspector inspector, String definition) {
    try {
      return !inspector.profiles().of(definition).engine().equals(UnknownEngine.INSTANCE);
    } catch (KubernetesClientException e) {
      if (ApiFailure.isSilence(e)) {
        throw e;
      }
      return true;
    }
  }

  private boolean isReplicated(ClusterInspector inspector, String definition) {
    return probed.getOrDefault(definition, false)
        || replicated.computeIfAbsent(
            definition, name -> inspector.profiles().of(name).isReplicated());
  }

  private void cluster(JsonNode cluster) {
    if (!Api.isDeleting(cluster)) {
      clusters.put(
          key(cluster, Api.nameOf(cluster)),
          new Entry(ObjectReference.of(cluster), !OpsRequests.startedOn(cluster).isEmpty()));
    }
  }

  private void component(JsonNode component) {
    components.put(
        key(component, Api.nameOf(component)),
        new ComponentSummary(
            key(component, KubeBlocksMetadata.label(component, KubeBlocksMetadata.CLUSTER_LABEL)),
            component.at("/spec/compDef").asString(""),
            ScalingProgress.size(component)));
  }

  private void workload(JsonNode workload) {
    ComponentSummary part = components.get(key(workload, Api.nameOf(workload)));
    if (part != null
        && (Ensemble.hasState(workload)
            || ScalingProgress.hasJoiners(workload)
            || !ScalingProgress.size(workload).equals(part.size()))) {
      due.add(part.cluster());
    }
  }

  private static String key(JsonNode neighbour, String name) {
    return Api.namespaceOf(neighbour) + "/" + name;
  }

  private Stream<ComponentSummary> ensembles() {
    return components.values().stream()
        .filter(part -> probed.getOrDefault(part.definition(), false));
  }

  List<Entry> entries() {
    return clusters.entrySet().stream()
        .filter(each -> each.getValue().busy() || due.contains(each.getKey()))
        .map(Map.Entry::getValue)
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
