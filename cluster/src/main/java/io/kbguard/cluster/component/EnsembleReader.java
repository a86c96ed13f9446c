package io.kbguard.cluster.component;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ConcurrentReads;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.cluster.workload.Workload;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.UnknownEngine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Reads ensembles from the API server. A cache could miss a pod that has just gone, and a fresh
 * list by label may cost a scan of the whole namespace. So the API server's cache only tells the
 * names, and each object is then read afresh.
 */
public final class EnsembleReader {
  /** A workload may ask for thousands of pods that do not exist. */
  private static final int MOST_UNCACHED = 64;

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
    List<JsonNode> components =
        isClusterName(cluster)
            ? api.listCached(ResourceTypes.COMPONENTS, namespace, labelOf(cluster))
            : List.of();
    return read(
        namespace,
        cluster,
        components.stream().map(Api::nameOf).sorted().toList(),
        Optional.empty());
  }

  /** Returns the one of a Cluster's ensembles whose Component has a name. */
  public Optional<Ensemble> named(String namespace, String cluster, String component) {
    return read(namespace, cluster, List.of(component), Optional.empty()).stream().findFirst();
  }

  /** Returns the ensemble of a pod that has just been read, and does not read that pod again. */
  public Optional<Ensemble> ofPod(JsonNode pod) {
    String namespace = Api.namespaceOf(pod);
    String cluster = KubeBlocksMetadata.label(pod, KubeBlocksMetadata.CLUSTER_LABEL);
    return Workload.ownerOf(pod)
        .flatMap(
            owner ->
                read(namespace, cluster, List.of(owner), Optional.of(pod)).stream().findFirst())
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

  private List<Ensemble> read(
      String namespace, String cluster, List<String> components, Optional<JsonNode> knownPod) {
    Map<String, String> labels = labelOf(cluster);
    List<Map.Entry<JsonNode, JsonNode>> found =
        ConcurrentReads.of(
            isClusterName(cluster) ? components : List.of(),
            name ->
                api.get(ResourceTypes.COMPONENTS, namespace, name)
                    .filter(component -> has(component, labels))
                    .flatMap(
                        component ->
                            workload(namespace, name, labels)
                                .map(workload -> Map.entry(component, workload))));
    if (found.isEmpty()) {
      return List.of();
    }
    Map<String, List<JsonNode>> pods =
        byOwner(
            pods(
                namespace,
                labels,
                pod -> Workload.ownerOf(pod).filter(components::contains).isPresent(),
                found.stream().flatMap(each -> Ensemble.wantedBy(each.getValue()).stream()),
                knownPod));
    return found.stream()
        .map(
            each ->
                assemble(
                    each.getKey(),
                    each.getValue(),
                    pods.getOrDefault(Api.nameOf(each.getKey()), List.of())))
        .toList();
  }

  /** A list by name reads one key, as a get does, and the audit's role has no other verb. */
  private Optional<JsonNode> workload(String namespace, String name, Map<String, String> labels) {
    return api.listByField(Api.WORKLOADS, namespace, "metadata.name", name).stream()
        .filter(workload -> has(workload, labels))
        .findFirst();
  }

  /** Returns the ensemble of objects that have been read already. */
  public Ensemble assemble(JsonNode component, JsonNode workload, List<JsonNode> pods) {
    return new Ensemble(
        component,
        workload,
        Ensemble.wantedBy(workload),
        byName(pods),
        profiles.of(component.at("/spec/compDef").asString("")));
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
                    byName(
                        pods(
                            namespace,
                            labels,
                            pod -> true,
                            new Workload(workload).podNames().stream(),
                            knownPod)),
                    new DefinitionProfile(
                        EngineRegistry.ENGINES.find(operator.id()).orElse(UnknownEngine.INSTANCE),
                        operator.container(),
                        Optional.empty(),
                        Optional.of(operator))));
  }

  /** Reads the pods that the API server's cache has, and those that are wanted and may be new. */
  private List<JsonNode> pods(
      String namespace,
      Map<String, String> labels,
      Predicate<JsonNode> concerned,
      Stream<String> wanted,
      Optional<JsonNode> known) {
    Set<String> names = new TreeSet<>();
    api.listCached(Api.PODS, namespace, labels).stream()
        .filter(concerned)
        .forEach(pod -> names.add(Api.nameOf(pod)));
    names.addAll(wanted.filter(name -> !names.contains(name)).limit(MOST_UNCACHED).toList());
    known.map(Api::nameOf).ifPresent(names::remove);
    List<JsonNode> others =
        ConcurrentReads.of(
            List.copyOf(names),
            name -> api.get(Api.PODS, namespace, name).filter(pod -> has(pod, labels)));
    return Stream.concat(known.stream(), others.stream()).toList();
  }

  private static boolean isClusterName(String cluster) {
    return cluster.matches("[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?");
  }

  private static Map<String, String> labelOf(String cluster) {
    return Map.of(KubeBlocksMetadata.CLUSTER_LABEL, cluster);
  }

  private static boolean has(JsonNode object, Map<String, String> labels) {
    return labels.entrySet().stream()
        .allMatch(
            label -> KubeBlocksMetadata.label(object, label.getKey()).equals(label.getValue()));
  }

  public static Map<String, List<JsonNode>> byOwner(List<JsonNode> pods) {
    return pods.stream().collect(Collectors.groupingBy(pod -> Workload.ownerOf(pod).orElse("")));
  }

  public static Map<String, JsonNode> byName(List<JsonNode> objects) {
    return objects.stream().collect(Collectors.toMap(Api::nameOf, object -> object));
  }
}
