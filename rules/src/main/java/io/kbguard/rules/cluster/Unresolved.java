package io.kbguard.rules.cluster;

import io.kbguard.rules.NameHints;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells a name that is mistyped from one that belongs to an addon out of sight. */
public final class Unresolved {
  private Unresolved() {}

  /** Returns the name for lack of whose object a Cluster or a request cannot be checked in full. */
  public static Optional<Node> nameIn(Resource resource, Addon addon) {
    if (resource.is(ResourceKind.CLUSTER)) {
      Cluster cluster = Cluster.of(resource, addon);
      return Stream.concat(
              cluster.unresolved().stream().filter(name -> !isMistyped(name, cluster)),
              cluster.components().stream()
                  .filter(
                      each ->
                          each.candidates().isEmpty()
                              && each.entry().isPresent()
                              && each.unresolved().isEmpty())
                  .map(each -> each.node().get("name")))
          .findFirst();
    }
    // A restore creates its Cluster.
    if (!resource.is(ResourceKind.OPS_REQUEST)
        || resource.spec().get("type").text().equals("Restore")) {
      return Optional.empty();
    }
    boolean known =
        Cluster.targetsOf(resource, addon).stream()
            .flatMap(each -> each.components().stream())
            .anyMatch(each -> !each.candidates().isEmpty());
    return Optional.of(resource.spec().get("clusterName"))
        .filter(any -> !known)
        .filter(Node::hasText);
  }

  static ResourceKind kindOf(Node name) {
    return switch (name.key()) {
      case "clusterDef" -> ResourceKind.CLUSTER_DEFINITION;
      case "shardingDef" -> ResourceKind.SHARDING_DEFINITION;
      default -> ResourceKind.COMPONENT_DEFINITION;
    };
  }

  /** Whether a name that selects nothing is meant for an addon that is in sight. */
  static boolean isMistyped(Node name, Cluster cluster) {
    Addon addon = cluster.addon();
    if (addon.scope() == AddonScope.CLUSTER) {
      return true;
    }
    String typed = withoutVersion(name.text());
    List<String> known =
        Stream.of(
                ResourceKind.CLUSTER_DEFINITION,
                ResourceKind.SHARDING_DEFINITION,
                ResourceKind.COMPONENT_DEFINITION)
            .flatMap(kind -> addon.all(kind).stream())
            .map(each -> withoutVersion(each.name()))
            .toList();
    return NameHints.closest(typed, known).isPresent()
        || known.stream().anyMatch(each -> each.startsWith(typed + "-"))
        || hasKinIn(cluster, typed);
  }

  /** Whether it ends as a definition does that comes from the addon of a neighbouring component. */
  private static boolean hasKinIn(Cluster cluster, String typed) {
    Addon addon = cluster.addon();
    String ending = typed.substring(typed.lastIndexOf('-') + 1);
    return typed.contains("-")
        && cluster.definitions().stream()
            .map(each -> each.name().replaceFirst("-.*", "-"))
            .anyMatch(
                family ->
                    typed.startsWith(family)
                        || addon.definitions().stream()
                            .anyMatch(each -> withoutVersion(each.name()).equals(family + ending)));
  }

  private static String withoutVersion(String name) {
    return name.replaceFirst("-v?[0-9].*|-$", "");
  }
}
