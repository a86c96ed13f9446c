package io.kbguard.cluster.health;

import com.google.common.collect.Maps;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.ConcurrentReads;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.guard.ClusterInspector;
import io.kbguard.cluster.guard.ClusterVisits;
import io.kbguard.cluster.health.ComponentHealth.Level;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import io.kbguard.cluster.workload.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Finds out how all Components are, from one list of each kind and a probe of each ensemble. */
public final class ComponentSurvey {
  private static final Map<String, String> MANAGED =
      Map.of("app.kubernetes.io/managed-by", "kubeblocks");

  private final Api api;
  private final ClusterInspector inspector;

  public ComponentSurvey(Api api, ClusterInspector inspector) {
    this.api = api;
    this.inspector = inspector;
  }

  /** Returns the Components of one namespace, or of all, with the worst first. */
  public List<ComponentHealth> run(Optional<String> namespace, ClusterVisits.Progress progress)
      throws InterruptedException {
    String scope = namespace.orElse("");
    List<List<JsonNode>> lists =
        ConcurrentReads.of(
            List.of(ResourceTypes.COMPONENTS, Api.WORKLOADS, Api.PODS),
            type -> Optional.of(api.list(type, scope, type.equals(Api.PODS) ? MANAGED : Map.of())));
    Map<String, JsonNode> workloads =
        Maps.uniqueIndex(lists.get(1), each -> key(each, Api.nameOf(each)));
    Map<String, List<JsonNode>> pods =
        lists.get(2).stream()
            .collect(Collectors.groupingBy(pod -> key(pod, Workload.ownerOf(pod).orElse(""))));

    List<ComponentHealth> all = new ArrayList<>();
    Map<String, List<Ensemble>> clusters = new TreeMap<>();
    for (JsonNode component : lists.get(0)) {
      String key = key(component, Api.nameOf(component));
      JsonNode workload = workloads.getOrDefault(key, JsonNodeFactory.instance.missingNode());
      Ensemble ensemble =
          inspector.ensembles().assemble(component, workload, pods.getOrDefault(key, List.of()));
      if (ensemble.isEnding()) {
        all.add(
            ComponentHealth.unobserved(
                component, Level.STOPPED, ensemble.isDeleting() ? "it is being deleted" : ""));
      } else if (workload.isMissingNode()) {
        all.add(ComponentHealth.unobserved(component, Level.UNCHECKED, "it has no InstanceSet"));
      } else {
        clusters
            .computeIfAbsent(key(component, ensemble.cluster()), name -> new ArrayList<>())
            .add(ensemble);
      }
    }
    // Those that will probably use up their time begin first.
    List<List<Ensemble>> ordered =
        clusters.values().stream().sorted(Comparator.comparing(ComponentSurvey::isReady)).toList();
    ClusterVisits.run(ordered, this::visit, ComponentSurvey::unchecked, progress)
        .forEach(all::addAll);
    all.sort(ComponentHealth.WORST_FIRST);
    return all;
  }

  private static boolean isReady(List<Ensemble> cluster) {
    return cluster.stream().allMatch(each -> each.unready().isEmpty());
  }

  private List<ComponentHealth> visit(List<Ensemble> cluster) throws InterruptedException {
    return inspector.observe(cluster).stream().map(ComponentHealth::of).toList();
  }

  private static List<ComponentHealth> unchecked(List<Ensemble> cluster, String cause) {
    return cluster.stream()
        .map(each -> ComponentHealth.unobserved(each.owner(), Level.UNCHECKED, cause))
        .toList();
  }

  private static String key(JsonNode neighbour, String name) {
    return Api.namespaceOf(neighbour) + "/" + name;
  }
}
