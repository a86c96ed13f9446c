package io.kbguard.rules.reference;

import io.kbguard.rules.Finding;
import io.kbguard.rules.FindingCollector;
import io.kbguard.rules.NameHints;
import io.kbguard.rules.Rule;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.NamePattern;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A pattern that also selects definitions which it was not written for. */
public final class OverbroadPattern implements Rule {
  public static final String ID = "overbroad-pattern";

  private record Strangers(List<String> names) {}

  @Override
  public String id() {
    return ID;
  }

  @Override
  public void check(Resource resource, Addon addon, FindingCollector findings) {
    if (!resource.is(ResourceKind.COMPONENT_VERSION)
        && !resource.is(ResourceKind.BACKUP_POLICY_TEMPLATE)) {
      return;
    }
    for (Node pattern : PatternReferences.in(resource)) {
      List<Definition> selected = addon.definitions(pattern);
      List<Definition> strays =
          selected.stream().filter(each -> isStray(each, pattern, resource)).toList();
      // A pattern that fits nothing that it selects is wrong in another way.
      if (strays.size() == selected.size()) {
        continue;
      }
      List<String> names =
          Stream.concat(strays.stream().map(Definition::name), foreign(pattern, addon)).toList();
      if (!names.isEmpty()) {
        findings
            .warning(
                pattern,
                "the pattern `%s` also matches %s",
                pattern.text(),
                NameHints.quoted(names))
            .effect(
                "clusters of those definitions get "
                    + (resource.is(ResourceKind.COMPONENT_VERSION) ? "versions" : "a backup policy")
                    + " meant for another")
            .help("narrow the pattern, for example with `^` before the name and `-\\d` after it");
      }
    }
  }

  private static boolean isStray(Definition definition, Node pattern, Resource holder) {
    Addon addon = definition.addon();
    if (holder.is(ResourceKind.COMPONENT_VERSION)) {
      Node rule = pattern.parent().flatMap(Node::parent).orElseThrow();
      List<String> named = rule.each("releases").map(Node::text).toList();
      return addon.releases(holder).stream()
              .filter(release -> named.contains(release.name()))
              .noneMatch(release -> release.fits(definition))
          && definition.releases().stream().anyMatch(release -> release.fits(definition));
    }
    // Another template that names the definition more narrowly is the one written for it.
    int breadth = addon.definitions(pattern).size();
    return addon.all(ResourceKind.BACKUP_POLICY_TEMPLATE).stream()
        .filter(other -> !other.equals(holder))
        .flatMap(other -> PatternReferences.in(other).stream())
        .map(addon::definitions)
        .anyMatch(rivals -> rivals.contains(definition) && rivals.size() < breadth);
  }

  /** Returns other addons' definitions that match, apart from other versions of this one's. */
  private static Stream<String> foreign(Node pattern, Addon addon) {
    if (!addon.named(ResourceKind.COMPONENT_DEFINITION, pattern.text()).isEmpty()) {
      return Stream.empty();
    }
    return addon.shared(Strangers.class, addon, () -> strangersTo(addon)).names().stream()
        .filter(new NamePattern(pattern.text())::matches);
  }

  private static Strangers strangersTo(Addon addon) {
    Set<String> own =
        addon.definitions().stream()
            .map(each -> Finding.withoutVersions(each.name()))
            .collect(Collectors.toSet());
    return new Strangers(
        addon.surroundings().neighbours().stream()
            .filter(name -> !own.contains(Finding.withoutVersions(name)))
            .toList());
  }
}
