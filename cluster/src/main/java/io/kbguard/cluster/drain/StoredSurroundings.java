package io.kbguard.cluster.drain;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.kubeblocks.ResourceTypes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Reads the objects around the pods of a node, each once, and notes what it may not read. */
final class StoredSurroundings implements Rescheduling.Surroundings {
  private final Api api;
  private final Map<List<String>, Optional<JsonNode>> volumes = new ConcurrentHashMap<>();
  private final Map<List<Object>, List<JsonNode>> pods = new ConcurrentHashMap<>();
  private final Map<String, List<JsonNode>> budgets = new ConcurrentHashMap<>();
  private final Set<String> gaps = new ConcurrentSkipListSet<>();

  StoredSurroundings(Api api) {
    this.api = api;
  }

  @Override
  public Optional<JsonNode> volume(String namespace, String claim) {
    return volumes.computeIfAbsent(
        List.of(namespace, claim),
        key ->
            read(
                    "whether a volume ties a pod to the node, since you may not get"
                        + " PersistentVolumeClaims and PersistentVolumes",
                    () ->
                        api.get(Api.CLAIMS, namespace, claim)
                            .flatMap(
                                found ->
                                    api.get(
                                        ResourceTypes.VOLUMES,
                                        "",
                                        found.at("/spec/volumeName").asString(""))))
                .flatMap(volume -> volume));
  }

  @Override
  public List<JsonNode> pods(String namespace, JsonNode selector) {
    Map<String, String> labels =
        selector
            .path("matchLabels")
            .propertyStream()
            .collect(Collectors.toMap(Map.Entry::getKey, each -> each.getValue().asString("")));
    return pods
        .computeIfAbsent(
            List.of(namespace, labels), key -> api.listCached(Api.PODS, namespace, labels))
        .stream()
        .filter(pod -> Selectors.matches(selector, pod))
        .toList();
  }

  List<JsonNode> budgets(String namespace) {
    return budgets.computeIfAbsent(
        namespace,
        key ->
            read(
                    "the PodDisruptionBudgets of " + namespace + ", since you may not list them",
                    () -> api.list(ResourceTypes.BUDGETS, namespace, Map.of()))
                .orElse(List.of()));
  }

  /** Returns what could not be checked, each as a phrase. */
  Set<String> gaps() {
    return gaps;
  }

  private <T> Optional<T> read(String gap, Supplier<T> read) {
    Optional<T> found = Api.ifAllowed(read);
    if (found.isEmpty()) {
      gaps.add(gap);
    }
    return found;
  }
}
