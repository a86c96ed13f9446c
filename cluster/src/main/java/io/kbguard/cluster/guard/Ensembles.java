package io.kbguard.cluster.guard;

import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.workload.Workload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * Reads a Cluster's ensembles from the API server. A cache could miss a pod that has just gone.
 *
 * <p>It reads by name where it can. For a list by label, the API server goes through every object
 * of the namespace.
 */
final class Ensembles {
  /** Beyond so many objects of a kind, one list costs less than a request for each. */
  private static final int MOST_BY_NAME = 32;

  private final Api api;
  private final Profiles profiles;

  Ensembles(Api api, Profiles profiles) {
    this.api = api;
    this.profiles = profiles;
  }

  Profiles profiles() {
    return profiles;
  }

  /** Returns all that carry the Cluster's label. */
  List<Ensemble> of(String namespace, String cluster) {
    List<JsonNode> components = list(Kinds.COMPONENTS, namespace, cluster);
    return components.isEmpty()
        ? List.of()
        : withPods(namespace, cluster, components, list(Api.WORKLOADS, namespace, cluster));
  }

  /** Returns those that a Cluster's spec or status names. */
  List<Ensemble> of(JsonNode cluster) {
    String name = Api.nameOf(cluster);
    // Shards have random names.
    if (!cluster.at("/spec/shardings").isEmpty()) {
      return of(Api.namespaceOf(cluster), name);
    }
    Set<String> components = new TreeSet<>();
    cluster
        .at("/spec/componentSpecs")
        .forEach(spec -> components.add(name + "-" + spec.path("name").asString("")));
    cluster
        .at("/status/components")
        .propertyNames()
        .forEach(each -> components.add(name + "-" + each));
    return named(Api.namespaceOf(cluster), name, components);
  }

  /** Returns those of a Cluster's ensembles whose Components have these names. */
  List<Ensemble> named(String namespace, String cluster, Collection<String> names) {
    Supplier<List<JsonNode>> components = read(Kinds.COMPONENTS, namespace, cluster, names);
    Supplier<List<JsonNode>> workloads = read(Api.WORKLOADS, namespace, cluster, names);
    return withPods(namespace, cluster, components.get(), workloads.get());
  }

  /** Reads an ensemble again, if it still exists. */
  Optional<Ensemble> again(Ensemble ensemble) {
    return PravegaEnsembles.isOne(ensemble)
        ? new PravegaEnsembles(api).named(ensemble.namespace(), ensemble.name())
        : named(ensemble.namespace(), ensemble.cluster(), List.of(ensemble.name())).stream()
            .findFirst();
  }

  private List<Ensemble> withPods(
      String namespace, String cluster, List<JsonNode> components, List<JsonNode> workloads) {
    Map<String, JsonNode> workloadsByName = byName(workloads);
    Map<String, List<JsonNode>> pods = podsByOwner(namespace, cluster, workloads);
    List<Ensemble> ensembles = new ArrayList<>();
    for (JsonNode component : components) {
      JsonNode workload = workloadsByName.get(Api.nameOf(component));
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

  private Map<String, List<JsonNode>> podsByOwner(
      String namespace, String cluster, List<JsonNode> workloads) {
    List<String> wanted =
        workloads.stream().flatMap(each -> new Workload(each).podNames().stream()).toList();
    if (wanted.size() <= MOST_BY_NAME) {
      Map<String, List<JsonNode>> found = byOwner(read(Api.PODS, namespace, cluster, wanted).get());
      if (workloads.stream()
          .allMatch(each -> hasOnly(each, found.getOrDefault(Api.nameOf(each), List.of())))) {
        return found;
      }
    }
    return byOwner(list(Api.PODS, namespace, cluster));
  }

  /**
   * Whether an InstanceSet's controller has seen its spec, and counts no pod beyond these. One that
   * is being scaled in is no longer wanted, and only a list finds it.
   */
  private static boolean hasOnly(JsonNode workload, List<JsonNode> pods) {
    return workload.at("/status/observedGeneration").asLong(-1)
            == workload.at("/metadata/generation").asLong(0)
        && workload.at("/status/replicas").asInt(Integer.MAX_VALUE) <= pods.size();
  }

  /** Returns the read of a Cluster's objects of some names. */
  private Supplier<List<JsonNode>> read(
      ResourceDefinitionContext type, String namespace, String cluster, Collection<String> names) {
    Supplier<List<JsonNode>> listed =
        () ->
            list(type, namespace, cluster).stream()
                .filter(each -> names.contains(Api.nameOf(each)))
                .toList();
    if (names.size() > MOST_BY_NAME) {
      return listed;
    }
    Supplier<List<JsonNode>> asked = () -> api.getAll(type, namespace, names);
    // A user's role may grant list, and not get.
    return () ->
        Api.ifAllowed(asked).orElseGet(listed).stream()
            .filter(each -> Kinds.label(each, Kinds.CLUSTER_LABEL).equals(cluster))
            .toList();
  }

  private List<JsonNode> list(ResourceDefinitionContext type, String namespace, String cluster) {
    return cluster.matches("[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?")
        ? api.list(type, namespace, Map.of(Kinds.CLUSTER_LABEL, cluster))
        : List.of();
  }

  static Map<String, List<JsonNode>> byOwner(List<JsonNode> pods) {
    return pods.stream().collect(Collectors.groupingBy(pod -> Workload.ownerOf(pod).orElse("")));
  }

  static Map<String, JsonNode> byName(List<JsonNode> objects) {
    return objects.stream().collect(Collectors.toMap(Api::nameOf, object -> object));
  }
}
