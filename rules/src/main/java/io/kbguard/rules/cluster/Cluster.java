package io.kbguard.rules.cluster;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A Cluster, with its topology and its definitions resolved as KubeBlocks would resolve them. */
final class Cluster {
  private final Resource resource;
  private final Addon addon;
  private final List<Resource> clusterDefinitions;
  private final Node topology;
  private final List<ClusterComponent> components = new ArrayList<>();

  private Cluster(Resource resource, Addon addon) {
    this.resource = resource;
    this.addon = addon;
    clusterDefinitions =
        addon.named(ResourceKind.CLUSTER_DEFINITION, spec().get("clusterDef").text());
    Node wanted = spec().get("topology");
    topology =
        topologies()
            .filter(
                each ->
                    wanted.hasText()
                        ? each.get("name").text().equals(wanted.text())
                        : each.get("default").isTrue())
            .findFirst()
            .orElseGet(Node::absent);
    spec()
        .each("componentSpecs")
        .forEach(
            each -> components.add(ClusterComponent.of(each, entryFor(each, "components"), addon)));
    spec()
        .each("shardings")
        .forEach(
            each ->
                components.add(
                    ClusterComponent.ofSharding(each, entryFor(each, "shardings"), addon)));
  }

  static Cluster of(Resource resource, Addon addon) {
    return addon.shared(Cluster.class, resource, () -> new Cluster(resource, addon));
  }

  /** Returns the Clusters that a request may be for. Examples often give several the same name. */
  static List<Cluster> targetsOf(Resource request, Addon addon) {
    return addon.named(ResourceKind.CLUSTER, request.spec().get("clusterName").text()).stream()
        .filter(
            each ->
                each.namespace().isEmpty()
                    || request.namespace().isEmpty()
                    || each.namespace().equals(request.namespace()))
        .map(each -> of(each, addon))
        .toList();
  }

  private Node entryFor(Node component, String list) {
    String name = component.get("name").text();
    return topology
        .each(list)
        .filter(
            entry ->
                entry.get("template").isTrue()
                    ? name.startsWith(entry.get("name").text())
                    : name.equals(entry.get("name").text()))
        .findFirst()
        .orElseGet(Node::absent);
  }

  String name() {
    return resource.name();
  }

  Node spec() {
    return resource.spec();
  }

  Stream<Node> topologies() {
    return clusterDefinitions.stream().flatMap(each -> each.spec().each("topologies"));
  }

  /** Returns the topology that it gets, or an absent node. */
  Node topology() {
    return topology;
  }

  /** Returns the components and the shardings that it spells out. */
  List<ClusterComponent> components() {
    return components;
  }

  /** Returns the entries of its topology that it does not mention, and that KubeBlocks adds. */
  List<Node> impliedEntries() {
    return Stream.concat(topology.each("components"), topology.each("shardings"))
        .filter(
            entry ->
                !entry.get("template").isTrue()
                    && components.stream().noneMatch(each -> each.entry().equals(entry)))
        .toList();
  }

  Optional<ClusterComponent> component(String name) {
    return components.stream().filter(each -> each.name().equals(name)).findFirst();
  }

  List<String> componentNames() {
    return Stream.concat(
            components.stream().map(ClusterComponent::name),
            impliedEntries().stream().map(entry -> entry.get("name").text()))
        .toList();
  }

  List<Definition> definitions() {
    return components.stream().flatMap(each -> each.definition().stream()).toList();
  }

  /** Whether the definition of every one of its components is known. */
  boolean isResolved() {
    return impliedEntries().isEmpty()
        && !components.isEmpty()
        && definitions().size() == components.size();
  }

  /** Returns the names in its own text that select nothing in sight. */
  List<Node> unresolved() {
    Node clusterDef = spec().get("clusterDef");
    return clusterDef.hasText() && clusterDefinitions.isEmpty()
        ? List.of(clusterDef)
        : components.stream().flatMap(each -> each.unresolved().stream()).toList();
  }

  Addon addon() {
    return addon;
  }
}
