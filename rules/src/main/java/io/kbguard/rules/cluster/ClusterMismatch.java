package io.kbguard.rules.cluster;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Fix;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.topology.ComponentVariables;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.stream.Stream;

/** A Cluster that asks for what its addon does not offer. */
public final class ClusterMismatch implements Rule {
  public static final String ID = "cluster-mismatch";
  private static final String NO_CLUSTER = "KubeBlocks creates none of the Cluster's Components";
  private static final String NO_COMPONENT =
      "KubeBlocks cannot build the Component, so it gets no pods";

  @Override
  public String id() {
    return ID;
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    if (!resource.is(ResourceKind.CLUSTER)) {
      return;
    }
    Cluster cluster = Cluster.of(resource, addon);
    cluster.unresolved().stream()
        .filter(name -> Unresolved.isMistyped(name, cluster))
        .forEach(name -> reportUnresolved(name, addon, findings));
    Mismatches found = new Mismatches();
    checkTopology(cluster, found);
    for (ClusterComponent component : cluster.components()) {
      found.requireVersion(
          component.spec().get("serviceVersion"),
          component.name(),
          component.candidates(),
          NO_CLUSTER);
      found.requireShards(component.node().get("shards"), component, NO_CLUSTER);
      component
          .definition()
          .ifPresent(
              definition -> {
                checkNames(component.spec(), definition, found);
                checkNeeds(cluster, component, definition, found);
              });
    }
    for (Node service : cluster.spec().get("services").items()) {
      Node selector = service.get("componentSelector");
      found.require(
          Severity.ERROR,
          selector,
          "component",
          "the Cluster",
          cluster.componentNames(),
          "the service selects no pod");
      cluster
          .component(selector.text())
          .flatMap(ClusterComponent::definition)
          .ifPresent(
              definition ->
                  found.requireRole(
                      service.get("roleSelector"), definition, "the service is not created"));
    }
    if (cluster.isResolved()) {
      Stream.of("method", "continuousMethod")
          .forEach(
              field ->
                  found.requireBackupMethod(
                      cluster.spec().get("backup", field),
                      "the addon",
                      cluster.definitions(),
                      "no backup is scheduled"));
    }
    found.reportTo(findings);
  }

  /** An earlier version of the addon may still be installed, so this is never certain. */
  private static void reportUnresolved(Node name, Addon addon, FindingCollector findings) {
    ResourceKind kind = Unresolved.kindOf(name);
    List<String> names = addon.all(kind).stream().map(Resource::name).toList();
    findings
        .warning(name, "`%s` is `%s`, which matches no %s", name.key(), name.text(), kind)
        .effect(NO_CLUSTER)
        .help(
            NameHints.closest(name.text(), names)
                .map(close -> "did you mean `" + close + "`?")
                .orElse("name one of the addon's " + kind + "s, or install the addon that has it"))
        .fix(Fix.reference(name, names));
  }

  private static void checkTopology(Cluster cluster, Mismatches found) {
    Node clusterDef = cluster.spec().get("clusterDef");
    Node wanted = cluster.spec().get("topology");
    List<String> topologies = cluster.topologies().map(each -> each.get("name").text()).toList();
    if (!clusterDef.hasText()) {
      checkWithoutTopology(cluster, found);
    } else if (cluster.topology().isPresent()) {
      String owner = "the topology `" + cluster.topology().get("name").text() + "`";
      cluster.components().stream()
          .filter(each -> !each.entry().isPresent())
          .forEach(
              each ->
                  found.require(
                      Severity.ERROR,
                      each.node().get("name"),
                      each.isSharding() ? "sharding" : "component",
                      owner,
                      cluster
                          .topology()
                          .get(each.isSharding() ? "shardings" : "components")
                          .textsOf("name"),
                      NO_CLUSTER));
      checkImplied(cluster, owner, found);
    } else if (!topologies.isEmpty() && wanted.hasText()) {
      found.require(
          Severity.ERROR,
          wanted,
          "topology",
          "the ClusterDefinition `" + clusterDef.text() + "`",
          topologies,
          NO_CLUSTER);
    } else if (!topologies.isEmpty()) {
      found.add(
          Severity.ERROR,
          clusterDef,
          "the Cluster names no `topology`, and `" + clusterDef.text() + "` has no default one",
          NO_CLUSTER,
          "name one of " + NameHints.quoted(topologies));
    }
  }

  /** KubeBlocks adds what the Cluster leaves out of its topology, with no replicas. */
  private static void checkImplied(Cluster cluster, String topology, Mismatches found) {
    List<String> starved =
        cluster.impliedEntries().stream()
            .filter(
                entry ->
                    cluster.addon().definitions(entry.get("compDef")).stream()
                            .mapToLong(Definition::minReplicas)
                            .min()
                            .orElse(0)
                        > 0)
            .map(entry -> entry.get("name").text())
            .toList();
    if (!starved.isEmpty()
        && cluster.components().stream().allMatch(each -> each.entry().isPresent())) {
      found.add(
          Severity.WARNING,
          cluster.spec().get("topology").or(cluster.spec().get("clusterDef")),
          "the Cluster leaves out " + NameHints.quoted(starved) + " of " + topology,
          "KubeBlocks adds the component with 0 replicas, which its definition does not allow",
          "add it to `componentSpecs`, or choose another topology");
    }
  }

  private static void checkWithoutTopology(Cluster cluster, Mismatches found) {
    Node topology = cluster.spec().get("topology");
    if (topology.hasText()) {
      found.add(
          Severity.ERROR,
          topology,
          "the Cluster names the topology `" + topology.text() + "`, but no `clusterDef`",
          NO_CLUSTER,
          "add `clusterDef`, or remove `topology`");
      return;
    }
    cluster.components().stream()
        .filter(
            each ->
                !each.spec().get("componentDef").hasText()
                    && !each.node().get("shardingDef").hasText())
        .forEach(
            each ->
                found.add(
                    Severity.ERROR,
                    each.node().get("name"),
                    "`"
                        + each.name()
                        + "` names no definition, and the Cluster names no `clusterDef`",
                    NO_CLUSTER,
                    "set `componentDef`, or `clusterDef` and `topology`"));
  }

  private static void checkNames(Node spec, Definition definition, Mismatches found) {
    String owner = Mismatches.quoted(definition);
    spec.each("systemAccounts")
        .forEach(
            each ->
                found.require(
                    Severity.ERROR,
                    each.get("name"),
                    "account",
                    owner,
                    definition.names("systemAccounts"),
                    NO_COMPONENT));
    spec.each("configs")
        .forEach(
            each ->
                found.require(
                    Severity.ERROR,
                    each.get("name"),
                    "config",
                    owner,
                    definition.names("configs"),
                    NO_COMPONENT));
    spec.each("services")
        .forEach(
            each ->
                found.require(
                    Severity.WARNING,
                    each.get("name"),
                    "service",
                    owner,
                    definition.names("services"),
                    "the entry is ignored, so no service gets its settings"));
    spec.each("serviceRefs")
        .forEach(
            each ->
                found.require(
                    Severity.WARNING,
                    each.get("name"),
                    "serviceRef",
                    owner,
                    definition.names("serviceRefDeclarations"),
                    "the entry is ignored"));
    List<String> own = definition.spec().get("runtime", "volumes").textsOf("name");
    for (Node claim : spec.get("volumeClaimTemplates").items()) {
      Node name = claim.get("name");
      found.require(
          Severity.WARNING,
          name,
          "volume",
          owner,
          definition.podVolumes(),
          "the claim is mounted nowhere, so data that was meant for it is lost with the pod");
      if (own.contains(name.text())) {
        found.add(
            Severity.ERROR,
            name,
            owner + " has a volume `" + name.text() + "` of its own",
            NO_COMPONENT,
            "remove the claim");
      }
    }
  }

  private static void checkNeeds(
      Cluster cluster, ClusterComponent component, Definition definition, Mismatches found) {
    Node spec = component.spec();
    Node name = component.node().get("name");
    found.requireRange(
        spec.get("replicas"),
        component.name(),
        definition.minReplicas(),
        definition.maxReplicas(),
        NO_COMPONENT);
    if (spec.get("tls").isTrue()
        && !(definition.spec().get("tls").isMap() && spec.get("issuer").isMap())) {
      boolean supported = definition.spec().get("tls").isMap();
      found.add(
          Severity.ERROR,
          spec.get("tls"),
          "`"
              + component.name()
              + "` turns on `tls`, but "
              + (supported
                  ? "names no `issuer`"
                  : Mismatches.quoted(definition) + " does not support it"),
          NO_COMPONENT,
          supported ? "add `issuer: {name: KubeBlocks}`" : "remove `tls`");
    }
    definition
        .spec()
        .each("serviceRefDeclarations")
        .filter(
            each ->
                !each.get("optional").isTrue()
                    && !spec.get("serviceRefs").textsOf("name").contains(each.get("name").text()))
        .forEach(
            each ->
                found.add(
                    Severity.ERROR,
                    name,
                    "`"
                        + component.name()
                        + "` lacks the serviceRef `"
                        + each.get("name").text()
                        + "`, which its definition requires",
                    NO_COMPONENT,
                    "bind it in `serviceRefs`"));
    if (cluster.isResolved() && !cluster.topology().isPresent()) {
      ComponentVariables.required(definition).stream()
          .filter(
              variable ->
                  cluster.definitions().stream()
                      .noneMatch(other -> ComponentVariables.reads(variable, other)))
          .findFirst()
          .ifPresent(
              variable ->
                  found.add(
                      Severity.ERROR,
                      name,
                      "`%s` needs `%s` from a component of `%s`, and the Cluster has none"
                          .formatted(
                              component.name(),
                              variable.name(),
                              variable.source().get("compDef").text()),
                      NO_COMPONENT,
                      "add such a component"));
    }
  }
}
