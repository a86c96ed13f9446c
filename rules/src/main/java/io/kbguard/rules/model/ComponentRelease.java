package io.kbguard.rules.model;

import io.kbguard.rules.tree.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One entry of a ComponentVersion's {@code releases}.
 *
 * @param definitions those that the compatibility rules tie it to
 */
public record ComponentRelease(Resource owner, Node node, List<Definition> definitions) {
  static List<ComponentRelease> in(Resource version, Addon addon) {
    Map<String, List<Definition>> served = new HashMap<>();
    for (Node rule : version.spec().get("compatibilityRules").items()) {
      List<Definition> selected =
          rule.each("compDefs").map(addon::definitions).flatMap(List::stream).distinct().toList();
      for (Node name : rule.get("releases").items()) {
        served.merge(
            name.text(),
            selected,
            (known, more) -> Stream.concat(known.stream(), more.stream()).distinct().toList());
      }
    }
    return version
        .spec()
        .each("releases")
        .map(
            node ->
                new ComponentRelease(
                    version, node, served.getOrDefault(node.get("name").text(), List.of())))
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
    return wanted.equals(serviceVersion())
        || SemVer.parse(wanted)
            .filter(version -> offered().filter(version::accepts).isPresent())
            .isPresent();
  }

  private Optional<SemVer> offered() {
    return SemVer.parse(serviceVersion());
  }

  /** Whether this release has an image for any container of the definition. */
  public boolean fits(Definition definition) {
    return definition.allContainers().stream()
        .anyMatch(each -> node.get("images", each.name()).hasText());
  }
}
