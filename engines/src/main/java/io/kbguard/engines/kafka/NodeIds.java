package io.kbguard.engines.kafka;

import io.kbguard.ensemble.probe.Endpoint;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells the node id of each endpoint, also of those that have not told their own. */
final class NodeIds {
  private static final Pattern POD = Pattern.compile("(.*)-(\\d{1,6})");
  private final Map<Endpoint, Integer> ids = new HashMap<>();
  private final List<Endpoint> endpoints;

  /**
   * @param told the ids that are certain
   * @param listed all ids that the cluster knows, the voters' first
   */
  NodeIds(
      List<Endpoint> endpoints,
      Map<Endpoint, Integer> told,
      List<NodeReport.Registration> registered,
      List<Integer> listed) {
    this.endpoints = endpoints;
    ids.putAll(told);
    for (Endpoint each : unknown()) {
      registered.stream()
          .filter(node -> node.mayBe(each))
          .findFirst()
          .ifPresent(node -> assign(each, node.id()));
    }
    Map<Endpoint, Integer> certain = Map.copyOf(ids);
    unknown().forEach(each -> byOrdinal(each, certain).ifPresent(id -> assign(each, id)));
    List<Integer> vacant = listed.stream().filter(id -> !ids.containsValue(id)).toList();
    List<Endpoint> running = unknown().stream().filter(each -> !each.host().isEmpty()).toList();
    if (vacant.size() == 1 && running.size() == 1) {
      assign(running.get(0), vacant.get(0));
    }
  }

  /** The pods of one Component are numbered by their ordinals, from some first id. */
  private static Optional<Integer> byOrdinal(Endpoint endpoint, Map<Endpoint, Integer> certain) {
    Matcher own = POD.matcher(endpoint.name());
    Set<Integer> firsts = new HashSet<>();
    certain.forEach(
        (other, id) -> {
          Matcher sibling = POD.matcher(other.name());
          if (own.matches() && sibling.matches() && sibling.group(1).equals(own.group(1))) {
            firsts.add(id - Integer.parseInt(sibling.group(2)));
          }
        });
    return firsts.size() == 1
        ? Optional.of(firsts.iterator().next() + Integer.parseInt(own.group(2)))
        : Optional.empty();
  }

  /** Gives an endpoint an id, unless another has that. */
  void assign(Endpoint endpoint, int id) {
    if (!ids.containsValue(id)) {
      ids.put(endpoint, id);
    }
  }

  List<Endpoint> unknown() {
    return endpoints.stream().filter(each -> !ids.containsKey(each)).toList();
  }

  Optional<Integer> of(Endpoint endpoint) {
    return Optional.ofNullable(ids.get(endpoint));
  }

  boolean isVacant(int id) {
    return !ids.containsValue(id);
  }

  String nameOf(int id) {
    return endpoints.stream()
        .filter(each -> of(each).equals(Optional.of(id)))
        .map(Endpoint::name)
        .findFirst()
        .orElse("node " + id);
  }
}
