package io.kbguard.cluster.guard;

import io.kbguard.cluster.Api;
import io.kbguard.cluster.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Reads a Cluster's ensembles from the API server. A cache could miss a pod that has just gone. */
final class Ensembles {
  private final Api api;
  private final Profiles profiles;

  Ensembles(Api api, Profiles profiles) {
    this.api = api;
    this.profiles = profiles;
  }

  Profiles profiles() {
    return profiles;
  }

  List<Ensemble> of(String namespace, String cluster) {
    if (!cluster.matches("[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?")) {
      return List.of();
    }
    Map<String, String> labels = Map.of(Kinds.CLUSTER_LABEL, cluster);
    List<JsonNode> components = api.list(Kinds.COMPONENTS, namespace, labels);
    if (components.isEmpty()) {
      return List.of();
    }
    Map<String, JsonNode> workloads = byName(api.list(Api.WORKLOADS, namespace, labels));
    Map<String, List<JsonNode>> pods =
        api.list(Api.PODS, namespace, labels).stream()
            .collect(Collectors.groupingBy(pod -> Workload.ownerOf(pod).orElse("")));
    List<Ensemble> ensembles = new ArrayList<>();
    for (JsonNode component : components) {
      JsonNode workload = workloads.get(Api.nameOf(component));
      if (workload != null) {
        ensembles.add(
            new Ensemble(
                component,
                workload,
                new Workload(workload).podNames(),
                byName(pods.getOrDefault(Api.nameOf(component), List.of())),
                profiles.of(component.at("/spec/compDef").asString(""))));
      }
    }
    return ensembles;
  }

  static Map<String, JsonNode> byName(List<JsonNode> objects) {
    return objects.stream().collect(Collectors.toMap(Api::nameOf, object -> object));
  }
}
