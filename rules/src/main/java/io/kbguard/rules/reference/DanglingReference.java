package io.kbguard.rules.reference;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.OpsDefinition;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Var;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A name or a pattern that matches nothing. */
public final class DanglingReference implements Rule {
  @Override
  public String id() {
    return "dangling-reference";
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    PatternReferences.check(resource, addon, findings);
    Node spec = resource.spec();
    switch (resource.kind().orElseThrow()) {
      case COMPONENT_DEFINITION ->
          addon
              .definition(resource)
              .ifPresent(
                  each -> {
                    checkVars(each, findings);
                    checkStorage(each, findings);
                    checkKeys(each, findings);
                  });
      case COMPONENT_VERSION -> checkReleases(spec, findings);
      case BACKUP_POLICY_TEMPLATE -> checkBackups(spec, addon, findings);
      case PARAMETERS_DEFINITION ->
          checkTemplateName(spec.get("templateName"), spec, addon, findings);
      case ACTION_SET -> JobReferences.checkActionSet(spec, findings);
      case OPS_DEFINITION ->
          JobReferences.checkOperation(new OpsDefinition(resource, addon), findings);
      case PARAM_CONFIG_RENDERER -> checkRenderer(spec, addon, findings);
      case SHARDING_DEFINITION ->
          spec.each("systemAccounts")
              .forEach(
                  account ->
                      checkAccount(
                          account.get("name"),
                          TargetPods.of(resource, addon),
                          "the ShardingDefinition stays Unavailable",
                          findings));
      default -> {}
    }
  }

  private static void checkVars(Definition definition, FindingCollector findings) {
    Map<String, String> lists =
        Map.of(
            "serviceVarRef",
            "services",
            "credentialVarRef",
            "systemAccounts",
            "serviceRefVarRef",
            "serviceRefDeclarations");
    for (Var variable : definition.vars()) {
      String list = lists.get(variable.source().key());
      Node name = variable.source().get("name");
      List<Definition> referents = list == null ? List.of() : definition.referents(variable);
      if (list == null
          || referents.isEmpty()
          || (list.equals("services") && name.text().equals("headless"))) {
        continue;
      }
      List<String> declared =
          referents.stream().flatMap(each -> each.names(list).stream()).toList();
      require(
              name,
              declared,
              "`"
                  + variable.name()
                  + "` reads `"
                  + name.text()
                  + "`, which is not in `"
                  + list
                  + "`",
              findings)
          .ifPresent(
              finding ->
                  finding
                      .atMost(variable.isOptional() ? Severity.WARNING : Severity.ERROR)
                      .effect(
                          variable.isOptional()
                              ? "the variable stays unset"
                              : "the variable cannot be resolved, so the Component is never"
                                  + " built"));
    }
  }

  private static void checkStorage(Definition definition, FindingCollector findings) {
    for (Var variable : definition.vars()) {
      Node volume = variable.source().get("storage", "name");
      List<Definition> referents = volume.hasText() ? definition.referents(variable) : List.of();
      if (!referents.isEmpty()) {
        require(
                volume,
                referents.stream().flatMap(each -> each.podVolumes().stream()).toList(),
                "`"
                    + variable.name()
                    + "` reads the size of the volume `"
                    + volume.text()
                    + "`, which the pod does not have",
                findings)
            .ifPresent(
                finding -> finding.atMost(Severity.WARNING).effect("the variable gets no value"));
      }
    }
  }

  private static void checkKeys(Definition definition, FindingCollector findings) {
    Stream.concat(
            definition.spec().each("vars"),
            definition.allContainers().stream().flatMap(each -> each.node().each("env")))
        .map(each -> each.get("valueFrom", "configMapKeyRef"))
        .filter(reference -> reference.isMap() && !reference.get("optional").isTrue())
        .forEach(
            reference ->
                definition
                    .addon()
                    .named(ResourceKind.CONFIG_MAP, reference.get("name").text())
                    .stream()
                    .findFirst()
                    .flatMap(
                        map ->
                            require(
                                reference.get("key"),
                                map.node().get("data").fields().stream().map(Node::key).toList(),
                                "the ConfigMap `"
                                    + map.name()
                                    + "` has no key `"
                                    + reference.get("key").text()
                                    + "`",
                                findings))
                    .ifPresent(
                        finding ->
                            finding.effect("the variable cannot be resolved, so no pod starts")));
  }

  private static void checkReleases(Node spec, FindingCollector findings) {
    List<String> declared =
        spec.each("releases").map(release -> release.get("name").text()).toList();
    List<Node> named =
        spec.each("compatibilityRules").flatMap(rule -> rule.each("releases")).toList();
    List<String> used = named.stream().map(Node::text).toList();
    for (Node name : named) {
      require(
              name,
              declared,
              "a compatibility rule names the release `" + name.text() + "`, which is not declared",
              findings)
          .ifPresent(
              finding ->
                  finding.atMost(Severity.WARNING).effect("no Cluster can get that release"));
    }
    for (Node release : spec.get("releases").items()) {
      Node name = release.get("name");
      if (name.hasText() && !used.contains(name.text())) {
        findings
            .error(name, "the release `%s` is in no compatibility rule", name.text())
            .effect("the whole ComponentVersion stays Unavailable")
            .help("list it under `compatibilityRules[].releases`, or remove it");
      }
    }
  }

  private static void checkBackups(Node spec, Addon addon, FindingCollector findings) {
    List<String> actionSets =
        addon.all(ResourceKind.ACTION_SET).stream().map(Resource::name).toList();
    List<String> methods =
        spec.each("backupMethods").map(method -> method.get("name").text()).toList();
    List<Definition> covered = addon.definitions(spec.each("compDefs"));
    String noSecret = "the backup looks for a Secret that is never created";
    checkAccount(spec.get("target", "account"), covered, noSecret, findings);
    for (Node method : spec.get("backupMethods").items()) {
      Node actionSet = method.get("actionSetName");
      require(
              actionSet,
              actionSets,
              "the ActionSet `" + actionSet.text() + "` does not exist",
              findings)
          .ifPresent(
              finding ->
                  finding
                      .effect("the template stays Unavailable, so backups fail")
                      .unlessSupplied(ResourceKind.ACTION_SET));
      checkAccount(method.get("target", "account"), covered, noSecret, findings);
    }
    Stream.concat(
            spec.each("schedules").map(schedule -> schedule.get("backupMethod")),
            spec.each("backupMethods").map(method -> method.get("compatibleMethod")))
        .flatMap(
            name ->
                require(
                    name,
                    methods,
                    "the backup method `" + name.text() + "` is not declared",
                    findings)
                    .stream())
        .forEach(finding -> finding.effect("backups that use this entry fail"));
  }

  private static void checkAccount(
      Node account, List<Definition> covered, String effect, FindingCollector findings) {
    List<Definition> lacking =
        covered.stream()
            .filter(each -> !each.names("systemAccounts").contains(account.text()))
            .toList();
    if (account.hasText() && !lacking.isEmpty()) {
      findings
          .error(
              account,
              "the account `%s` is not declared by %s",
              account.text(),
              NameHints.quoted(lacking.stream().map(Definition::name).toList()))
          .effect(effect)
          .suggest(account, lacking.get(0).names("systemAccounts"), "declare the account")
          .atMost(lacking.size() == covered.size() ? Severity.ERROR : Severity.WARNING);
    }
  }

  private static void checkRenderer(Node spec, Addon addon, FindingCollector findings) {
    List<String> declared =
        addon.all(ResourceKind.PARAMETERS_DEFINITION).stream().map(Resource::name).toList();
    for (Node name : spec.get("parametersDefs").items()) {
      require(
              name,
              declared,
              "the ParametersDefinition `" + name.text() + "` does not exist",
              findings)
          .ifPresent(
              finding ->
                  finding
                      .effect("the renderer stays Unavailable, so parameters cannot change")
                      .unlessSupplied(ResourceKind.PARAMETERS_DEFINITION));
    }
    spec.each("configs")
        .forEach(config -> checkTemplateName(config.get("templateName"), spec, addon, findings));
  }

  private static void checkTemplateName(
      Node name, Node spec, Addon addon, FindingCollector findings) {
    List<Definition> owners = addon.definitions(spec.get("componentDef"));
    // KubeBlocks asks it of every definition that the pattern matches.
    Optional<Definition> lacking =
        owners.stream()
            .filter(
                each ->
                    !spec.get("serviceVersion").hasText()
                        || spec.get("serviceVersion")
                            .text()
                            .equals(each.spec().get("serviceVersion").text()))
            .filter(each -> !each.names("configs").contains(name.text()))
            .findFirst();
    if (lacking.isPresent()) {
      List<String> entries = lacking.get().names("configs");
      require(
              name,
              entries,
              "`templateName` is `" + name.text() + "`, which is the name of no entry in `configs`",
              findings)
          .ifPresent(
              finding -> finding.effect("the parameters apply to no file, so a reconfigure fails"));
    }
  }

  static Optional<FindingCollector.Draft> require(
      Node name, List<String> declared, String message, FindingCollector findings) {
    if (!name.hasText() || declared.contains(name.text())) {
      return Optional.empty();
    }
    return Optional.of(findings.error(name, "%s", message).suggest(name, declared, "declare it"));
  }
}
