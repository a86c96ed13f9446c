package io.kbguard.rules.cluster;

import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.Fix;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Severity;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.BackupMethod;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.SemVer;
import io.kbguard.rules.tree.Node;
import io.kbguard.rules.tree.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a Cluster or a request asks for, and its addon does not offer. */
final class Mismatches {
  private record Mismatch(
      Severity severity, Node at, String message, String effect, String help, Optional<Fix> fix) {}

  private final List<Mismatch> found = new ArrayList<>();

  void add(Severity severity, Node at, String message, String effect, String help) {
    found.add(new Mismatch(severity, at, message, effect, help, Optional.empty()));
  }

  /** Requires a name, if one is given, to be among those that an owner such as a definition has. */
  void require(
      Severity severity,
      Node name,
      String what,
      String owner,
      List<String> offered,
      String effect) {
    if (name.hasText() && !offered.contains(name.text())) {
      found.add(
          new Mismatch(
              severity,
              name,
              "%s has no %s `%s`".formatted(owner, what, name.text()),
              effect,
              NameHints.suggest(name.text(), offered, "remove the entry"),
              Fix.reference(name, offered)));
    }
  }

  void requireVersion(Node version, String component, List<Definition> definitions, String effect) {
    List<String> offered = ClusterComponent.versionsOf(definitions);
    if (version.hasText() && !definitions.isEmpty() && !offered.contains(version.text())) {
      found.add(
          new Mismatch(
              Severity.ERROR,
              version,
              "`%s` asks for the service version `%s`, which no release offers"
                  .formatted(component, version.text()),
              effect,
              offered.isEmpty() ? "remove the field" : "use one of " + NameHints.quoted(offered),
              newestPatch(version.text(), offered).map(patch -> Fix.replacing(version, patch))));
    }
  }

  /** Returns the newest offered version that differs from the wanted one in its patch alone. */
  private static Optional<String> newestPatch(String wanted, List<String> offered) {
    String minor = wanted.replaceFirst("^(v?\\d+\\.\\d+\\.)\\d+$", "$1");
    return offered.stream()
        .filter(each -> minor.endsWith(".") && each.matches(Pattern.quote(minor) + "\\d+"))
        .filter(each -> SemVer.parse(each).isPresent())
        .max(Comparator.comparing(SemVer::of));
  }

  void requireRole(Node role, Definition definition, String effect) {
    List<String> roles = definition.names("roles");
    if (roles.stream().noneMatch(role.text()::equalsIgnoreCase)) {
      require(Severity.ERROR, role, "role", quoted(definition), roles, effect);
    }
  }

  void requireBackupMethod(Node method, String owner, List<Definition> definitions, String effect) {
    if (!definitions.isEmpty() && seesTemplates(definitions.get(0).addon())) {
      require(
          Severity.ERROR,
          method,
          "backup method",
          owner,
          definitions.stream()
              .flatMap(each -> BackupMethod.of(each).stream())
              .map(BackupMethod::name)
              .toList(),
          effect);
    }
  }

  private static boolean seesTemplates(Addon addon) {
    return addon.scope() == AddonScope.WHOLE
        || !addon.all(ResourceKind.BACKUP_POLICY_TEMPLATE).isEmpty();
  }

  void requireShards(Node shards, ClusterComponent component, String effect) {
    Node limit =
        component.sharding().map(each -> each.spec().get("shardsLimit")).orElseGet(Node::absent);
    requireRange(
        shards,
        component.name(),
        limit.get("minShards").integer().orElse(0),
        limit.get("maxShards").integer().orElse(Long.MAX_VALUE),
        effect);
  }

  void requireRange(Node count, String component, long min, long max, String effect) {
    count.integer().stream()
        .filter(number -> number < min || number > max)
        .forEach(
            number ->
                add(
                    Severity.ERROR,
                    count,
                    "`%s` has %s %s, but its definition allows %s"
                        .formatted(
                            component,
                            String.valueOf(number),
                            count.key(),
                            number < min ? "no fewer than " + min : "no more than " + max),
                    effect,
                    "choose a number within the definition's limits"));
  }

  static String quoted(Definition definition) {
    return "the definition `" + definition.name() + "`";
  }

  /** Keeps only the places that the other has found too. */
  Mismatches sharedWith(Mismatches other) {
    found.removeIf(own -> other.found.stream().noneMatch(each -> each.at.equals(own.at)));
    return this;
  }

  void reportTo(FindingCollector findings) {
    found.forEach(
        each ->
            findings
                .add(each.severity, Place.of(each.at), "%s", each.message)
                .effect(each.effect)
                .help(each.help)
                .fix(each.fix));
  }
}
