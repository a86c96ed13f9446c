package io.kbguard.rules.cluster;

import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.SemVer;
import io.kbguard.rules.tree.Node;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A component or a sharding of a Cluster.
 *
 * @param node its entry in {@code componentSpecs} or {@code spec.shardings}
 * @param spec the same entry, or a sharding's {@code template}
 * @param entry what the topology says of it, or an absent node
 * @param candidates the definitions that its pattern selects
 */
record ClusterComponent(
    Node node, Node spec, Node entry, Optional<Resource> sharding, List<Definition> candidates) {
  static ClusterComponent of(Node node, Node entry, Addon addon) {
    return new ClusterComponent(
        node,
        node,
        entry,
        Optional.empty(),
        addon.definitions(either(node.get("componentDef"), entry.get("compDef"))));
  }

  static ClusterComponent ofSharding(Node node, Node entry, Addon addon) {
    Optional<Resource> sharding =
        addon.shardings(either(node.get("shardingDef"), entry.get("shardingDef"))).stream()
            .max(Comparator.comparing(Resource::name));
    Node template = node.get("template");
    Node inherited =
        sharding.map(each -> each.spec().get("template", "compDef")).orElseGet(Node::absent);
    return new ClusterComponent(
        node,
        template,
        entry,
        sharding,
        addon.definitions(either(template.get("componentDef"), inherited)));
  }

  private static Node either(Node own, Node inherited) {
    return own.hasText() ? own : inherited;
  }

  String name() {
    return node.get("name").text();
  }

  boolean isSharding() {
    return !spec.equals(node);
  }

  static List<String> versionsOf(List<Definition> definitions) {
    return definitions.stream()
        .flatMap(each -> each.offeredVersions().stream())
        .distinct()
        .toList();
  }

  /** KubeBlocks takes the highest service version unless one is named, and then the last name. */
  Optional<Definition> definition() {
    String version =
        spec.get("serviceVersion").hasText()
            ? spec.get("serviceVersion").text()
            : versionsOf(candidates).stream()
                .filter(each -> SemVer.parse(each).isPresent())
                .max(Comparator.comparing(SemVer::of))
                .orElse("");
    return candidates.stream()
        .filter(each -> version.isEmpty() || each.offeredVersions().contains(version))
        .max(Comparator.comparing(Definition::name));
  }

  /** Returns the pattern of its own that selects nothing in sight. */
  Optional<Node> unresolved() {
    return node.get("shardingDef").hasText() && sharding.isEmpty()
        ? Optional.of(node.get("shardingDef"))
        : Optional.of(spec.get("componentDef"))
            .filter(pattern -> pattern.hasText() && candidates.isEmpty());
  }
}
