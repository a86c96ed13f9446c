package io.kbguard.cluster.component;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.UnknownEngine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Reads ensembles from the API server. A cache could miss a pod that has just gone. */
public final class EnsembleReader {
  private final Api api;
  private final DefinitionProfiles profiles;

  public EnsembleReader(Api api, DefinitionProfiles profiles) {
    this.api = api;
    this.profiles = profiles;
  }

  public DefinitionProfiles profiles() {
    return profiles;
  }

  public List<Ensemble> of(JsonNode cluster) {
    return of(Api.namespaceOf(cluster), Api.nameOf(cluster));
  }

  /** Returns all that carry a Cluster's label. */
  public List<Ensemble> of(String namespace, String cluster) {
    return of(namespace, cluster, Optional.empty());
  }

  private List<Ensemble> of(String namespace, String cluster, Optional<JsonNode> knownPod) {
    Map<String, String> labels = Map.of(KubeBlocksMetadata.CLUSTER_LABEL, cluster);
    List<JsonNode> components =
        cluster.matches("[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?")
            ? api.list(ResourceTypes.COMPONENTS, namespace, labels)
            : List.of();
    if (components.isEmpty()) {
      return List.of();
    }
    Map<String, JsonNode> workloads = byName(api.list(Api.WORKLOADS, namespace, labels));
    Map<String, List<JsonNode>> pods = byOwner(pods(namespace, labels, knownPod));
    List<Ensemble> ensembles = new ArrayList<>();
    for (JsonNode component : components) {
      JsonNode workload = workloads.get(Api.nameOf(component));
      if (workload != null) {
        ensembles.add(
            new Ensemble(
                component,
                workload,
                Ensemble.wantedBy(workload),
                byName(pods.getOrDefault(Api.nameOf(component), List.of())),
                profiles.of(component.at("/spec/compDef").asString(""))));
      }
    }
    return ensembles;
  }

  /** Returns the one of a Cluster's ensembles whose Component has a name. */
  public Optional<Ensemble> named(String namespace, String cluster, String component) {
    return pick(of(namespace, cluster), component);
  }

  /** Returns the ensemble of a pod that has just been read, and does not read that pod again. */
  public Optional<Ensemble> ofPod(JsonNode pod) {
    String namespace = Api.namespaceOf(pod);
    String cluster = KubeBlocksMetadata.label(pod, KubeBlocksMetadata.CLUSTER_LABEL);
    return Workload.ownerOf(pod)
        .flatMap(owner -> pick(of(namespace, cluster, Optional.of(pod)), owner))
        .or(
            () ->
                StatefulSetOperator.ofPod(pod)
                    .flatMap(
                        operator ->
                            runBy(
                                operator,
                                namespace,
                                KubeBlocksMetadata.label(pod, operator.ownerLabel()),
                                Optional.of(pod))));
  }

  /** Reads an ensemble again, if it still exists. */
  public Optional<Ensemble> again(Ensemble ensemble) {
    Optional<StatefulSetOperator> operator = ensemble.profile().operator();
    return operator.isPresent()
        ? runBy(operator.get(), ensemble.namespace(), ensemble.name())
        : named(ensemble.namespace(), ensemble.cluster(), ensemble.name());
  }

  /** Returns the ensemble of another operator's object. */
  public Optional<Ensemble> runBy(StatefulSetOperator operator, String namespace, String name) {
    return runBy(operator, namespace, name, Optional.empty());
  }

  private Optional<Ensemble> runBy(
      StatefulSetOperator operator, String namespace, String name, Optional<JsonNode> knownPod) {
    Optional<JsonNode> owner = api.get(operator.type(), namespace, name);
    Map<String, String> labels = new HashMap<>(operator.memberLabels());
    labels.put(operator.ownerLabel(), name);
    return owner
        .flatMap(found -> api.get(ResourceTypes.STATEFUL_SETS, namespace, name))
        .map(
            workload ->
                new Ensemble(
                    owner.orElseThrow(),
                    workload,
                    new Workload(workload).podNames(),
                    byName(pods(namespace, labels, knownPod)),
                    new DefinitionProfile(
                        EngineRegistry.ENGINES.find(operator.id()).orElse(UnknownEngine.INSTANCE),
                        operator.container(),
                        Optional.empty(),
                        Optional.of(operator))));
  }

  private List<JsonNode> pods(
      String namespace, Map<String, String> labels, Optional<JsonNode> known) {
    return Stream.concat(
            known.stream(),
            api.listExcept(Api.PODS, namespace, labels, known.map(Api::nameOf)).stream())
        .toList();
  }

  private static Optional<Ensemble> pick(List<Ensemble> ensembles, String name) {
    return ensembles.stream().filter(each -> each.name().equals(name)).findFirst();
  }

  public static Map<String, List<JsonNode>> byOwner(List<JsonNode> pods) {
    return pods.stream().collect(Collectors.groupingBy(pod -> Workload.ownerOf(pod).orElse("")));
  }

  public static Map<String, JsonNode> byName(List<JsonNode> objects) {
    return objects.stream().collect(Collectors.toMap(Api::nameOf, object -> object));
  }
}
