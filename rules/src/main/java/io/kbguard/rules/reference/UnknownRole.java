package io.kbguard.rules.reference;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.model.OpsDefinition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Var;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** A role that the definition does not declare. */
public final class UnknownRole implements Rule {
  @Override
  public String id() {
    return "unknown-role";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    for (LifecycleAction action : LifecycleAction.in(resource)) {
      if (action.selector().text().equals("Role") && !action.isProbe()) {
        require(
                action.matchingKey(),
                TargetPods.of(resource, addon),
                String::equals,
                "`" + action.name() + "`",
                findings)
            .ifPresent(finding -> finding.effect("the action has no pod to run on"));
      }
    }
    addon.definition(resource).ifPresent(definition -> checkDefinition(definition, findings));
    if (resource.is(ResourceKind.BACKUP_POLICY_TEMPLATE)) {
      checkBackups(resource.spec(), addon, findings);
    }
    if (resource.is(ResourceKind.OPS_DEFINITION)) {
      List<Definition> targets = new OpsDefinition(resource, addon).definitions();
      resource
          .spec()
          .each("podInfoExtractors")
          .forEach(
              each ->
                  require(
                          each.get("podSelector", "role"),
                          targets,
                          String::equalsIgnoreCase,
                          "`" + each.get("name").text() + "`",
                          findings)
                      .ifPresent(
                          finding -> finding.effect("the operation finds no pod, and fails")));
    }
  }

  private static void checkDefinition(Definition definition, FindingCollector findings) {
    Node spec = definition.spec();
    List<Definition> own = List.of(definition);
    for (Node service : spec.get("services").items()) {
      require(
              service.get("roleSelector"),
              own,
              String::equalsIgnoreCase,
              "the service `" + service.get("name").text() + "`",
              findings)
          .ifPresent(finding -> finding.effect("the definition stays Unavailable"));
    }
    require(
            spec.get("available", "withRole"),
            own,
            String::equalsIgnoreCase,
            "`available`",
            findings)
        .ifPresent(finding -> finding.effect("the definition stays Unavailable"));
    for (Var variable : definition.vars()) {
      for (Node selector :
          List.of(
              variable.source().get("podNamesForRole"), variable.source().get("podFQDNsForRole"))) {
        if (!selector.isMap()) {
          continue;
        }
        require(
                selector.get("role"),
                definition.referents(variable),
                String::equalsIgnoreCase,
                "`" + variable.name() + "`",
                findings)
            .ifPresent(
                finding ->
                    finding
                        .effect("the variable is always empty")
                        .atMost(variable.tolerates(selector) ? Severity.WARNING : Severity.ERROR));
      }
    }
  }

  /** A definition with no roles ignores the template's, and a fallback makes up for a miss. */
  private static void checkBackups(Node spec, Addon addon, FindingCollector findings) {
    List<Definition> covered =
        addon.definitions(spec.each("compDefs")).stream()
            .filter(each -> !each.names("roles").isEmpty())
            .toList();
    for (Node target :
        Stream.concat(Stream.of(spec), spec.each("backupMethods"))
            .map(each -> each.get("target"))
            .toList()) {
      for (Node role : List.of(target.get("role"), target.get("fallbackRole"))) {
        require(role, covered, String::equalsIgnoreCase, "the backup target", findings)
            .ifPresent(
                finding ->
                    finding
                        .effect("no pod has that role, so none is picked for the backup by it")
                        .atMost(
                            target.get("fallbackRole").hasText()
                                ? Severity.WARNING
                                : Severity.ERROR));
      }
    }
  }

  private static Optional<FindingCollector.Draft> require(
      Node role,
      List<Definition> owners,
      BiPredicate<String, String> same,
      String user,
      FindingCollector findings) {
    if (!role.hasText() || owners.isEmpty()) {
      return Optional.empty();
    }
    List<String> roles = owners.stream().flatMap(owner -> owner.names("roles").stream()).toList();
    if (roles.stream().anyMatch(each -> same.test(each, role.text()))) {
      return Optional.empty();
    }
    return Optional.of(
        findings
            .error(role, "%s selects the role `%s`, which is not declared", user, role.text())
            .suggest(role, roles, "declare it under `roles`"));
  }
}
