package io.kbguard.linter.render;

import io.kbguard.rules.model.NamePattern;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.reference.PatternReferences;
import io.kbguard.rules.tree.Node;
import java.util.Collection;
import java.util.List;

/**
 * All that one addon can know of another.
 *
 * @param names those of its ComponentDefinitions
 * @param patterns those by which it selects ComponentDefinitions
 * @param offersAddon whether it has an object that a Cluster or a request could use
 * @param usesAddons whether it has an object such as a Cluster, which is checked against those
 */
public record DefinitionIndex(
    List<String> names, List<String> patterns, boolean offersAddon, boolean usesAddons) {

  static DefinitionIndex of(List<ManifestSet> sets) {
    List<Resource> objects =
        sets.stream()
            .flatMap(set -> set.resources().stream())
            .filter(Resource::isCheckable)
            .toList();
    return new DefinitionIndex(
        sets.stream().flatMap(ManifestSet::definitionNames).distinct().toList(),
        sets.stream()
            .flatMap(set -> set.resources().stream())
            .filter(resource -> resource.kind().isPresent())
            .flatMap(resource -> PatternReferences.in(resource).stream())
            .map(Node::text)
            .distinct()
            .toList(),
        objects.stream().anyMatch(each -> !each.isWrittenByUsers()),
        objects.stream().anyMatch(Resource::isWrittenByUsers));
  }

  /** Returns those of some definitions that a pattern matches. No other bears on a finding. */
  public List<String> selected(Collection<String> definitions) {
    List<NamePattern> parsed = patterns.stream().map(NamePattern::new).toList();
    return definitions.stream()
        .filter(name -> parsed.stream().anyMatch(pattern -> pattern.matches(name)))
        .toList();
  }
}
