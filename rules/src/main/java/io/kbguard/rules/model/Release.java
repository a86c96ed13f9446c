package io.kbguard.rules.model;

import io.kbguard.rules.tree.Node;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One entry of a ComponentVersion's {@code releases}.
 *
 * @param definitions those that the compatibility rules tie it to
 */
public record Release(Resource owner, Node node, List<Definition> definitions) {
  static List<Release> in(Resource version, List<Definition> all) {
    Map<String, Set<Definition>> served = new HashMap<>();
    for (Node rule : version.spec().get("compatibilityRules").items()) {
      List<Definition> selected =
          rule.each("compDefs")
              .flatMap(
                  pattern -> new NamePattern(pattern.text()).select(all, Definition::name).stream())
              .toList();
      rule.each("releases")
          .forEach(
              name ->
                  served.computeIfAbsent(name.text(), n -> new LinkedHashSet<>()).addAll(selected));
    }
    return version
        .spec()
        .each("releases")
        .map(
            node ->
                new Release(
                    version,
                    node,
                    List.copyOf(served.getOrDefault(node.get("name").text(), Set.of()))))
        .toList();
  }

  public String name() {
    return node.get("name").text();
  }

  public String serviceVersion() {
    return node.get("serviceVersion").text();
  }

  public List<Node> images() {
    return node.get("images").fields();
  }

  /** Whether a Cluster that asks for the given service version gets this release. */
  public boolean offers(String wanted) {
    Optional<SemVer> offered = SemVer.parse(serviceVersion());
    return wanted.equals(serviceVersion())
        || SemVer.parse(wanted).filter(v -> offered.filter(v::accepts).isPresent()).isPresent();
  }

  /** Whether this release has an image for any container of the definition. */
  public boolean fits(Definition definition) {
    return definition.allContainers().stream()
        .anyMatch(each -> node.get("images", each.name()).hasText());
  }
}
