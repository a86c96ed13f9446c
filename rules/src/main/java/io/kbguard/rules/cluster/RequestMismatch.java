package io.kbguard.rules.cluster;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.cue.CueConstraint;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.OpsDefinition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.parameters.ParameterValue;
import io.kbguard.rules.parameters.ParametersDefinition;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An OpsRequest or a Backup that asks for what its Cluster or its addon does not offer. */
public final class RequestMismatch implements Rule {
  public static final String ID = "request-mismatch";
  private static final String FAILS = "the request fails";
  private static final Map<String, String> FIELDS =
      Map.ofEntries(
          Map.entry("HorizontalScaling", "horizontalScaling"),
          Map.entry("VerticalScaling", "verticalScaling"),
          Map.entry("VolumeExpansion", "volumeExpansion"),
          Map.entry("Restart", "restart"),
          Map.entry("Upgrade", "upgrade"),
          Map.entry("Reconfiguring", "reconfigures"),
          Map.entry("Switchover", "switchover"),
          Map.entry("Expose", "expose"),
          Map.entry("Restore", "restore"),
          Map.entry("RebuildInstance", "rebuildFrom"),
          Map.entry("Custom", "custom"));

  @Override
  public String id() {
    return ID;
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    Node spec = resource.spec();
    Stream<Mismatches> alternatives = Stream.empty();
    if (resource.is(ResourceKind.OPS_REQUEST)) {
      Node type = spec.get("type");
      String field = FIELDS.get(type.text());
      if (field != null && !spec.get(field).isPresent()) {
        findings
            .error(type, "the request is of the type `%s`, but has no `%s`", type.text(), field)
            .effect(FAILS)
            .help("add `" + field + "`, or correct `type`");
      }
      alternatives =
          Cluster.targetsOf(resource, addon).stream().map(cluster -> against(cluster, spec));
      CustomParameters.check(spec.get("custom"), addon).reportTo(findings);
    } else if (resource.is(ResourceKind.BACKUP)) {
      alternatives =
          addon.all(ResourceKind.CLUSTER).stream()
              .map(each -> Cluster.of(each, addon))
              .flatMap(
                  cluster ->
                      cluster.components().stream()
                          .filter(each -> isPolicyOf(spec.get("backupPolicyName"), cluster, each)))
              .map(
                  component -> {
                    Mismatches found = new Mismatches();
                    found.requireBackupMethod(
                        spec.get("backupMethod"),
                        "the addon",
                        component.definition().stream().toList(),
                        "the backup fails");
                    return found;
                  });
    }
    alternatives.reduce(Mismatches::sharedWith).ifPresent(found -> found.reportTo(findings));
  }

  private static boolean isPolicyOf(Node policy, Cluster cluster, ClusterComponent component) {
    return policy.text().equals(cluster.name() + "-" + component.name() + "-backup-policy");
  }

  private static Mismatches against(Cluster cluster, Node spec) {
    Mismatches found = new Mismatches();
    // An unknown topology may add components that the Cluster does not mention.
    boolean allKnown =
        !cluster.spec().get("clusterDef").hasText() || cluster.topology().isPresent();
    for (Node field : spec.fields()) {
      for (Node entry : (field.isMap() ? field.get("components") : field).items()) {
        Node name = entry.get("componentName");
        if (allKnown) {
          found.require(
              Severity.ERROR,
              name,
              "component",
              "the Cluster `" + cluster.name() + "`",
              cluster.componentNames(),
              FAILS);
        }
        cluster
            .component(name.text())
            .ifPresent(component -> checkEntry(field, entry, component, found));
      }
    }
    if (cluster.isResolved()) {
      found.requireBackupMethod(
          spec.get("backup", "backupMethod"), "the addon", cluster.definitions(), FAILS);
      Node operation = spec.get("custom", "opsDefinitionName");
      List<String> operations =
          cluster.addon().all(ResourceKind.OPS_DEFINITION).stream().map(Resource::name).toList();
      found.require(Severity.WARNING, operation, "OpsDefinition", "the addon", operations, FAILS);
    }
    return found;
  }

  private static void checkEntry(
      Node field, Node entry, ClusterComponent component, Mismatches found) {
    if (field.key().equals("volumeExpansion")) {
      List<String> claims =
          Stream.concat(Stream.of(component.spec()), component.spec().each("instances"))
              .flatMap(each -> each.get("volumeClaimTemplates").textsOf("name").stream())
              .toList();
      entry
          .each("volumeClaimTemplates")
          .forEach(
              claim ->
                  found.require(
                      Severity.ERROR,
                      claim.get("name"),
                      "volume claim",
                      "the component `" + component.name() + "`",
                      claims,
                      FAILS));
    }
    if (component.definition().isEmpty()) {
      return;
    }
    Definition definition = component.definition().get();
    switch (field.key()) {
      case "upgrade" -> checkUpgrade(entry, component, definition.addon(), found);
      case "horizontalScaling" -> checkScaling(entry, component, definition, found);
      case "reconfigures" -> checkParameters(entry, definition, found);
      case "expose" ->
          entry
              .each("services")
              .forEach(
                  service -> found.requireRole(service.get("roleSelector"), definition, FAILS));
      case "switchover" -> {
        if (definition.action("switchover").isEmpty()) {
          found.add(
              Severity.ERROR,
              entry.get("componentName"),
              Mismatches.quoted(definition) + " has no `switchover` action",
              FAILS,
              "remove the request, or give the definition that action");
        }
      }
      case "custom" ->
          definition
              .addon()
              .named(ResourceKind.OPS_DEFINITION, field.get("opsDefinitionName").text())
              .stream()
              .filter(
                  each ->
                      !each.spec().get("componentInfos").items().isEmpty()
                          && !new OpsDefinition(each, definition.addon())
                              .definitions()
                              .contains(definition))
              .forEach(
                  each ->
                      found.add(
                          Severity.ERROR,
                          entry.get("componentName"),
                          "the OpsDefinition `"
                              + each.name()
                              + "` does not support "
                              + Mismatches.quoted(definition),
                          FAILS,
                          "name a component that its `componentInfos` cover"));
      default -> {}
    }
  }

  private static void checkUpgrade(
      Node entry, ClusterComponent component, Addon addon, Mismatches found) {
    Node pattern = entry.get("componentDefinitionName");
    List<Definition> candidates =
        pattern.hasText() ? addon.definitions(pattern) : component.candidates();
    if (candidates.isEmpty()) {
      found.add(
          Severity.WARNING,
          pattern,
          "`componentDefinitionName` is `"
              + pattern.text()
              + "`, which matches no ComponentDefinition",
          FAILS,
          "name one of the addon's definitions");
    }
    found.requireVersion(entry.get("serviceVersion"), component.name(), candidates, FAILS);
  }

  /**
   * The size at the time of the request is not known, so only a change that no size allows counts.
   */
  private static void checkScaling(
      Node entry, ClusterComponent component, Definition definition, Mismatches found) {
    found.requireShards(entry.get("shards"), component, FAILS);
    if (entry.get("shards").isPresent() && !component.isSharding()) {
      found.add(
          Severity.ERROR,
          entry.get("shards"),
          "`" + component.name() + "` is no sharding, so it has no `shards`",
          FAILS,
          "use `scaleOut` or `scaleIn`");
    }
    Node out = entry.get("scaleOut", "replicaChanges");
    Node in = entry.get("scaleIn", "replicaChanges");
    long change = Math.abs(out.integer().orElse(0) - in.integer().orElse(0));
    if (change > definition.maxReplicas() - definition.minReplicas()) {
      found.add(
          Severity.ERROR,
          out.or(in),
          "`"
              + component.name()
              + "` changes by "
              + change
              + " replicas, which the `replicasLimit` of its definition allows from no size",
          FAILS,
          "stay within the definition's limits");
    }
  }

  private static void checkParameters(Node entry, Definition definition, Mismatches found) {
    List<ParametersDefinition> schemas =
        ParametersDefinition.of(definition).stream()
            .filter(each -> !each.cue().text().isBlank())
            .toList();
    for (Node parameter : schemas.isEmpty() ? List.<Node>of() : entry.get("parameters").items()) {
      Node key = parameter.get("key");
      List<CueConstraint> constraints =
          schemas.stream()
              .flatMap(each -> Stream.ofNullable(each.parameters().get(key.text())))
              .toList();
      if (key.hasText()
          && schemas.stream().noneMatch(each -> each.schema().mayDeclare(key.text()))) {
        found.require(
            Severity.ERROR,
            key,
            "parameter",
            Mismatches.quoted(definition),
            schemas.stream().flatMap(each -> each.parameters().keySet().stream()).toList(),
            FAILS);
      } else if (!constraints.isEmpty()
          && constraints.stream()
              .noneMatch(each -> ParameterValue.admits(each, parameter.get("value").text()))) {
        found.add(
            Severity.ERROR,
            key,
            "the value of `" + key.text() + "` is not one that the CUE schema allows",
            FAILS,
            "choose a value within the parameter's constraint");
      } else if (schemas.stream()
          .anyMatch(
              each ->
                  Node.texts(each.resource().spec().get("immutableParameters").items())
                      .contains(key.text()))) {
        found.add(
            Severity.WARNING,
            key,
            "the parameter `" + key.text() + "` is immutable",
            "the request fails, or the change is dropped",
            "remove the entry");
      }
    }
  }
}
