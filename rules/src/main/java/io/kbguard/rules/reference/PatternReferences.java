package io.kbguard.rules.reference;

import io.kbguard.rules.Finding;
import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.NamePattern;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Var;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.List;
import java.util.stream.Stream;

/** Checks the name patterns through which objects select definitions. */
public final class PatternReferences {
  private PatternReferences() {}

  /** Returns every pattern in an object that selects ComponentDefinitions. */
  public static List<Node> in(Resource resource) {
    Node spec = resource.spec();
    Stream<Node> patterns =
        switch (resource.kind().orElseThrow()) {
          case COMPONENT_DEFINITION ->
              spec.each("vars").map(each -> new Var(each).source().get("compDef"));
          case COMPONENT_VERSION ->
              spec.each("compatibilityRules").flatMap(rule -> rule.each("compDefs"));
          case CLUSTER_DEFINITION ->
              spec.each("topologies")
                  .flatMap(each -> each.each("components"))
                  .map(each -> each.get("compDef"));
          case SHARDING_DEFINITION -> Stream.of(spec.get("template", "compDef"));
          case SIDECAR_DEFINITION ->
              Stream.concat(Stream.of(spec.get("owner")), spec.each("selectors"));
          case BACKUP_POLICY_TEMPLATE -> spec.each("compDefs");
          case PARAMETERS_DEFINITION, PARAM_CONFIG_RENDERER -> Stream.of(spec.get("componentDef"));
          case OPS_DEFINITION ->
              spec.each("componentInfos").map(each -> each.get("componentDefinitionName"));
          default -> Stream.empty();
        };
    return patterns.filter(Node::hasText).toList();
  }

  static void check(Resource resource, Addon addon, FindingCollector findings) {
    in(resource)
        .forEach(
            pattern ->
                check(pattern, ResourceKind.COMPONENT_DEFINITION, resource, addon, findings));
    resource
        .spec()
        .each("topologies")
        .flatMap(topology -> topology.each("shardings"))
        .map(sharding -> sharding.get("shardingDef"))
        .filter(Node::hasText)
        .forEach(
            pattern -> check(pattern, ResourceKind.SHARDING_DEFINITION, resource, addon, findings));
  }

  private static void check(
      Node pattern, ResourceKind wanted, Resource holder, Addon addon, FindingCollector findings) {
    NamePattern parsed = new NamePattern(pattern.text());
    if (!parsed.isValid()) {
      findings
          .error(pattern, "the pattern `%s` is not a valid regular expression", pattern.text())
          .effect("the " + holder.kindName() + " selects nothing")
          .help("KubeBlocks reads a pattern that has a metacharacter as Go's RE2 syntax");
      return;
    }
    if (wanted == ResourceKind.COMPONENT_DEFINITION && !addon.definitions(pattern).isEmpty()) {
      return;
    }

    List<String> names = addon.all(wanted).stream().map(Resource::name).toList();
    boolean existsElsewhere =
        wanted == ResourceKind.COMPONENT_DEFINITION
            && addon.surroundings().neighbours().stream().anyMatch(parsed::matches);
    if (names.stream().anyMatch(parsed::matches) || existsElsewhere) {
      return;
    }
    boolean mayBeForeign =
        holder.is(ResourceKind.COMPONENT_DEFINITION)
            || holder.is(ResourceKind.CLUSTER_DEFINITION)
            || holder.is(ResourceKind.SIDECAR_DEFINITION)
            || holder.is(ResourceKind.OPS_DEFINITION);
    boolean otherVersion = namesAnotherVersion(pattern.text(), names);
    boolean fatal =
        holder.is(ResourceKind.COMPONENT_VERSION)
            ? strandsARelease(pattern, holder, addon)
            : holder.is(ResourceKind.SHARDING_DEFINITION);
    boolean local =
        wanted == ResourceKind.SHARDING_DEFINITION
            || looksLocal(pattern.text(), names)
            || namesAnUnusedDefinition(pattern, holder, addon);
    if (!fatal
        && ((otherVersion && isKeptForEarlierClusters(pattern, holder, addon))
            || (mayBeForeign && !local))) {
      return;
    }
    // A chart without definitions of its own can only mean another addon's.
    Severity severity =
        names.isEmpty() && addon.scope() == AddonScope.WHOLE
            ? Severity.NOTE
            : fatal ? Severity.ERROR : Severity.WARNING;
    findings
        .add(severity, Place.of(pattern), "the pattern `%s` matches no %s", pattern.text(), wanted)
        .effect(effect(holder, fatal))
        .help(NameHints.suggest(pattern.text(), names, "remove the reference"))
        .unlessSupplied(wanted);
  }

  /**
   * A pattern for another version is meant so, if something else serves the present one. Parameters
   * are kept for running Clusters in any case.
   */
  private static boolean isKeptForEarlierClusters(Node pattern, Resource holder, Addon addon) {
    if (holder.is(ResourceKind.COMPONENT_DEFINITION)) {
      return pattern.parent().orElseThrow().get("optional").isTrue();
    }
    return holder.is(ResourceKind.PARAMETERS_DEFINITION)
        || (!holder.is(ResourceKind.CLUSTER_DEFINITION)
            && addon
                .definitions(
                    addon.all(holder.kind().orElseThrow()).stream()
                        .flatMap(each -> in(each).stream()))
                .stream()
                .anyMatch(served -> namesAnotherVersion(pattern.text(), List.of(served.name()))));
  }

  /** Whether a topology names the middle or the end of an own definition that none of them uses. */
  private static boolean namesAnUnusedDefinition(Node pattern, Resource holder, Addon addon) {
    if (!holder.is(ResourceKind.CLUSTER_DEFINITION) || addon.scope() == AddonScope.CLUSTER) {
      return false;
    }
    List<Definition> used =
        addon.definitions(
            addon.all(ResourceKind.CLUSTER_DEFINITION).stream().flatMap(each -> in(each).stream()));
    return addon.definitions().stream()
        .anyMatch(
            each ->
                !used.contains(each)
                    && (each.name() + "-").contains("-" + stem(pattern.text()) + "-"));
  }

  private static String effect(Resource holder, boolean fatal) {
    if (fatal || holder.is(ResourceKind.CLUSTER_DEFINITION)) {
      return "the " + holder.kindName() + " stays Unavailable";
    }
    return holder.is(ResourceKind.COMPONENT_DEFINITION)
        ? "the variable gets no value"
        : "this entry applies to no definition";
  }

  /** Whether a release of the pattern's rule is left with no definition at all. */
  private static boolean strandsARelease(Node pattern, Resource version, Addon addon) {
    Node rule = pattern.parent().flatMap(Node::parent).orElseThrow();
    List<String> named = rule.each("releases").map(Node::text).toList();
    return addon.releases(version).stream()
        .anyMatch(release -> named.contains(release.name()) && release.definitions().isEmpty());
  }

  /** Whether the pattern would match one of the names, if that carried another chart version. */
  private static boolean namesAnotherVersion(String pattern, List<String> names) {
    String plain = Finding.withoutVersions(pattern.replaceAll("[\\\\^$\\[\\]]", ""));
    return plain.contains("#")
        && names.stream().anyMatch(name -> Finding.withoutVersions(name).startsWith(plain));
  }

  /** Whether the pattern begins like one of this addon's own names, give or take a typo. */
  private static boolean looksLocal(String pattern, List<String> names) {
    return NameHints.closest(stem(pattern), names.stream().map(PatternReferences::stem).toList())
        .isPresent();
  }

  private static String stem(String name) {
    int start = 0;
    while (start < name.length() && !isPlain(name.charAt(start))) {
      start++;
    }
    int end = start;
    while (end < name.length() && isPlain(name.charAt(end))) {
      end++;
    }
    return name.substring(start, end);
  }

  private static boolean isPlain(char letter) {
    return letter < 128 && Character.isLetterOrDigit(letter);
  }
}
