package io.kbguard.cluster.audit;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.Settings;
import io.kbguard.cluster.addon.AddonAssembler;
import io.kbguard.cluster.addon.StoredAddons;
import io.kbguard.cluster.admission.Mode;
import io.kbguard.cluster.admission.RuleModes;
import io.kbguard.cluster.api.ApiFailure;
import io.kbguard.cluster.inject.InjectionSettings;
import io.kbguard.cluster.inject.Injector;
import io.kbguard.cluster.validate.Disclosure;
import io.kbguard.rules.Checker;
import io.kbguard.rules.Finding;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.BackupMethod;
import io.kbguard.rules.model.FileTemplate;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceIndex;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.reference.PatternReferences;
import io.kbguard.rules.structure.NotChecked;
import io.kbguard.rules.tree.JsonTrees;
import io.kbguard.rules.waiver.AnnotatedWaiver;
import io.kbguard.rules.waiver.WaiverRule;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Runs the rules once on what a cluster stores of its addons. */
final class DefinitionAudit {
  /** An addon's objects are stored one by one, within about this long. */
  private static final Duration INSTALL = Duration.ofMinutes(1);

  private static final Set<String> SCHEMA_RULES = Set.of("schema", "unknown-field");

  private final Checker checker;
  private final RuleModes modes;
  private final InjectionSettings injection;
  private final GracePeriod grace;
  private final Optional<Set<String>> used;
  private final Map<String, String> unread = new HashMap<>();
  private final Map<ResourceKind, String> unreadable;
  private final AddonAssembler assembler;
  private final ResourceIndex catalog;
  private final Addon whole;
  private final Function<AddonScope, Addon> addons;
  // Events and reports have readers who may not read the ConfigMaps that a definition names.
  private final Optional<Function<AddonScope, Addon>> withoutConfigMaps;
  private final List<AuditItem> items = new ArrayList<>();
  private int judged;
  private int waived;

  /** {@code used} limits it to what serves the ComponentDefinitions of those names. */
  DefinitionAudit(
      StoredAddons stored,
      Settings settings,
      InjectionSettings injection,
      GracePeriod grace,
      Optional<Set<String>> used) {
    this.used = used;
    this.checker = stored.checker();
    this.modes = settings.modes();
    this.injection = injection;
    this.grace = grace.atMost(INSTALL);
    unreadable = stored.unreadable();
    catalog = stored.catalog();
    List<Resource> own = stored.definitions();
    assembler = new AddonAssembler(stored, settings.target());
    addons =
        assembler.everything(
            own,
            each -> used.map(names -> names.contains(each.name())).orElse(true),
            (namespace, name) -> configMap(stored, namespace, name));
    withoutConfigMaps =
        stored.isPrivileged()
            ? Optional.of(assembler.everything(own, each -> false, AddonAssembler.ConfigMaps.NONE))
            : Optional.empty();
    whole = addons.apply(AddonScope.WHOLE);
  }

  private Optional<Resource> configMap(StoredAddons stored, String namespace, String name) {
    try {
      return stored.configMap(namespace, name);
    } catch (KubernetesClientException e) {
      // Each of hundreds would wait for its own timeout.
      if (ApiFailure.isSilence(e)) {
        throw e;
      }
      unread.put(namespace + "/" + name, ApiFailure.describe(e));
      return Optional.empty();
    }
  }

  private static String key(FileTemplate file) {
    return file.namespace() + "/" + file.template().text();
  }

  void judge() {
    unreadable.forEach(
        (kind, uid) ->
            items.add(
                AuditItem.of(
                    new ObjectReference(
                        "apiextensions.k8s.io/v1",
                        "CustomResourceDefinition",
                        "",
                        kind.crdName(),
                        uid),
                    NotChecked.ID,
                    AuditItem.Level.NOTE,
                    "its objects cannot be listed, so the rules have not judged backups,"
                        + " topologies, operations and Clusters",
                    "let the audit list " + kind.plural())));
    for (Resource resource : whole.resources()) {
      boolean deleting = resource.node().get("metadata", "deletionTimestamp").hasText();
      if (resource.isCheckable()
          && (unreadable.isEmpty() || StoredAddons.ESSENTIAL_KINDS.stream().anyMatch(resource::is))
          && !deleting
          && used.map(names -> serves(resource, names)).orElse(true)) {
        judged++;
        try {
          judge(resource);
        } catch (RuntimeException | StackOverflowError e) {
          items.add(
              AuditItem.unchecked(
                  ObjectReference.of(resource), ApiFailure.describe(e), "please report it"));
        }
      }
    }
  }

  /** The API server has applied its own schema, which may be newer than kbguard's. */
  void judgeCluster(Resource cluster) {
    if (unreadable.isEmpty() && !cluster.node().get("metadata", "deletionTimestamp").hasText()) {
      checker.check(cluster, assembler.using(List.of(cluster), catalog)).stream()
          .filter(
              finding ->
                  modes.of(finding.rule()) != Mode.OFF && !SCHEMA_RULES.contains(finding.rule()))
          .forEach(finding -> report(ObjectReference.of(cluster), finding, finding));
    }
  }

  private boolean serves(Resource resource, Set<String> names) {
    if (resource.is(ResourceKind.ACTION_SET)) {
      return BackupMethod.using(resource, whole).stream()
          .anyMatch(method -> serves(method.template(), names));
    }
    return resource.is(ResourceKind.COMPONENT_DEFINITION)
        ? names.contains(resource.name())
        : whole.definitions(PatternReferences.in(resource).stream()).stream()
            .anyMatch(definition -> names.contains(definition.name()));
  }

  private void judge(Resource resource) {
    ObjectReference subject = ObjectReference.of(resource);
    JsonNode created = JsonTrees.toJson(resource.node().get("metadata")).path("creationTimestamp");
    List<Finding> findings = checker.check(resource, addons.apply(AddonScope.WHOLE));
    Optional<AuditItem> blind =
        FileTemplate.in(resource).stream()
            .map(DefinitionAudit::key)
            .filter(unread::containsKey)
            .findFirst()
            .map(
                key ->
                    AuditItem.unchecked(
                        subject,
                        "it was judged without the ConfigMap " + key + ": " + unread.get(key),
                        "the audit needs to get the ConfigMaps that a definition names"));
    blind.ifPresent(items::add);
    if (blind.isPresent() || grace.isRecent(GracePeriod.time(created))) {
      // What an object out of sight could cure is worded otherwise when the sight is partial.
      Set<String> certain =
          checker.check(resource, addons.apply(AddonScope.CLUSTER)).stream()
              .map(Finding::message)
              .collect(Collectors.toSet());
      List<Finding> kept =
          findings.stream().filter(each -> certain.contains(each.message())).toList();
      if (blind.isEmpty() && kept.size() < findings.size()) {
        items.add(
            AuditItem.underWay(subject, "it is new, and the rest of its addon may still come"));
      }
      findings = kept;
    }
    UnaryOperator<Finding> disclosed =
        findings.isEmpty() ? UnaryOperator.identity() : disclosure(resource);
    findings.stream()
        .filter(finding -> modes.of(finding.rule()) != Mode.OFF)
        .forEach(finding -> report(subject, finding, disclosed.apply(finding)));
    if (resource.is(ResourceKind.COMPONENT_DEFINITION)
        && lacksStep(JsonTrees.toJson(resource.node()))) {
      items.add(
          AuditItem.of(
              subject,
              "not-injected",
              AuditItem.Level.WARNING,
              "it should have the join step, but was created while kbguard was not there to add it",
              "the step is only added when a definition is created: install this one under a new"
                  + " name, and move each Cluster to it with an Upgrade request"));
    }
  }

  private UnaryOperator<Finding> disclosure(Resource resource) {
    if (withoutConfigMaps.isEmpty()) {
      return UnaryOperator.identity();
    }
    Addon readable = withoutConfigMaps.get().apply(AddonScope.WHOLE);
    return new Disclosure(resource, checker.check(resource, readable), "the addon's ConfigMaps")
        ::of;
  }

  private boolean lacksStep(JsonNode definition) {
    return injection.wants(definition) && !Injector.isInjected(definition);
  }

  /** As at admission, a waiver that has expired still holds, with a warning. */
  private void report(ObjectReference subject, Finding finding, Finding shown) {
    List<AnnotatedWaiver> waivers = AnnotatedWaiver.of(finding);
    if (waivers.isEmpty()) {
      items.add(
          AuditItem.of(
              subject,
              finding.rule(),
              AuditItem.Level.valueOf(finding.severity().name()),
              shown.message() + (shown.effect().isEmpty() ? "" : ". Effect: " + shown.effect()),
              shown.help()));
      return;
    }
    waived++;
    LocalDate today = LocalDate.ofInstant(grace.now(), ZoneOffset.UTC);
    if (modes.of(WaiverRule.ID) != Mode.OFF) {
      AnnotatedWaiver.expiry(finding, waivers, today)
          .map(
              text ->
                  AuditItem.of(subject, WaiverRule.ID, AuditItem.Level.WARNING, text, shown.help()))
          .ifPresent(items::add);
    }
  }

  List<AuditItem> items() {
    return items;
  }

  int judged() {
    return judged;
  }

  int waived() {
    return waived;
  }
}
