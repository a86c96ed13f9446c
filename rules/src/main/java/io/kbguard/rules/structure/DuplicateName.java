package io.kbguard.rules.structure;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Two objects, or two entries of one list, with the same name. */
public final class DuplicateName implements Rule {
  private static final List<String> DEFINITION_LISTS =
      List.of(
          "vars",
          "services",
          "volumes",
          "roles",
          "systemAccounts",
          "logConfigs",
          "serviceRefDeclarations",
          "configs",
          "scripts");

  @Override
  public String id() {
    return "duplicate-name";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    boolean repeats =
        addon.named(resource.kind().orElseThrow(), resource.name()).stream()
            .filter(resource::hasSameIdentity)
            .findFirst()
            .filter(first -> !first.equals(resource))
            .isPresent();
    // Files of examples give the same name to Clusters that are alternatives.
    if (repeats && !resource.name().isEmpty() && !resource.isWrittenByUsers()) {
      findings
          .error(
              resource.node().get("metadata", "name"),
              "two objects of the kind %s are named `%s`",
              resource.kindName(),
              resource.name())
          .effect("one replaces the other, or the install fails")
          .help("give each its own name");
    }
    Node spec = resource.spec();
    String unavailable = "the " + resource.kindName() + " stays Unavailable";
    addon.definition(resource).ifPresent(definition -> checkDefinition(definition, findings));
    unique(spec.get("releases").items(), "name", "releases", findings)
        .forEach(each -> each.effect("their images are mixed up, or one is lost"));
    unique(spec.get("backupMethods").items(), "name", "backupMethods", findings)
        .forEach(each -> each.effect("only one of them is used"));
    unique(spec.get("topologies").items(), "name", "topologies", findings)
        .forEach(each -> each.effect(unavailable));
    if (resource.is(ResourceKind.SHARDING_DEFINITION)) {
      unique(spec.get("systemAccounts").items(), "name", "systemAccounts", findings)
          .forEach(each -> each.effect(unavailable));
    }
    unique(spec.get("componentSpecs").items(), "name", "componentSpecs", findings)
        .forEach(each -> each.effect("the API server rejects the Cluster"));
    Stream.concat(
            spec.each("componentSpecs"), spec.each("shardings").map(each -> each.get("template")))
        .flatMap(
            component ->
                Stream.of("env", "volumeClaimTemplates")
                    .flatMap(
                        list ->
                            unique(component.get(list).items(), "name", list, findings).stream()))
        .forEach(each -> each.effect("KubeBlocks cannot build the Component"));
    spec.each("topologies")
        .flatMap(
            each ->
                unique(
                    Stream.concat(each.each("components"), each.each("shardings")).toList(),
                    "name",
                    "components",
                    findings)
                    .stream())
        .forEach(each -> each.effect(unavailable));
  }

  private static void checkDefinition(Definition definition, FindingCollector findings) {
    Node spec = definition.spec();
    List<FindingCollector.Draft> fatal = new ArrayList<>();
    DEFINITION_LISTS.forEach(
        list -> fatal.addAll(unique(spec.get(list).items(), "name", list, findings)));
    fatal.addAll(unique(spec.get("services").items(), "serviceName", "services", findings));
    fatal.addAll(
        unique(
            spec.get("hostNetwork", "containerPorts").items(),
            "container",
            "hostNetwork",
            findings));
    fatal.forEach(
        each -> each.effect("the definition is Unavailable, or one entry replaces the other"));

    List<FindingCollector.Draft> rejected = new ArrayList<>();
    rejected.addAll(
        unique(
            definition.allContainers().stream().map(Container::node).toList(),
            "name",
            "containers",
            findings));
    rejected.addAll(
        unique(spec.get("runtime", "volumes").items(), "name", "runtime.volumes", findings));
    spec.each("services")
        .forEach(
            service ->
                rejected.addAll(
                    unique(service.get("spec", "ports").items(), "name", "ports", findings)));
    for (Container container : definition.allContainers()) {
      rejected.addAll(unique(container.node().get("ports").items(), "name", "ports", findings));
      unique(container.node().get("env").items(), "name", "env", findings)
          .forEach(each -> each.atMost(Severity.WARNING).effect("the later value wins"));
    }
    rejected.forEach(each -> each.effect("the API server rejects the pod or the service"));
  }

  private static List<FindingCollector.Draft> unique(
      List<Node> items, String field, String list, FindingCollector findings) {
    if (items.size() < 2) {
      return List.of();
    }
    Set<String> seen = new HashSet<>();
    List<FindingCollector.Draft> repeated = new ArrayList<>();
    for (Node item : items) {
      Node name = item.get(field);
      if (name.hasText() && !seen.add(name.text())) {
        repeated.add(
            findings
                .error(name, "`%s` has two entries whose %s is `%s`", list, field, name.text())
                .help("rename one, or remove it"));
      }
    }
    return repeated;
  }
}
