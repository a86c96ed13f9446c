package io.kbguard.rules.model;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.stream.Stream;

/**
 * Objects by kind and by name. It never changes, so one index of a cluster serves all reviews, and
 * none of them goes through every stored object.
 */
public final class ResourceIndex {
  static final ResourceIndex EMPTY = new ResourceIndex(List.of());

  /** An object, and the patterns by which it covers definitions. */
  private record Coverage(Resource object, List<NamePattern> patterns) {
    boolean includes(String name) {
      return patterns.stream().anyMatch(each -> each.matches(name) || each.text().equals(name));
    }
  }

  private final List<Resource> resources;
  private final ListMultimap<ResourceKind, Resource> byKind;
  private final ListMultimap<String, Resource> byName;
  private final ListMultimap<ResourceKind, Coverage> coverages = ArrayListMultimap.create();

  public ResourceIndex(List<Resource> resources) {
    this.resources = List.copyOf(resources);
    byName = Multimaps.index(resources, Resource::name);
    byKind =
        Multimaps.index(
            resources.stream().filter(each -> each.kind().isPresent()).toList(),
            each -> each.kind().orElseThrow());
    byKind.forEach(
        (kind, object) ->
            coverages.put(
                kind,
                new Coverage(
                    object,
                    patterns(kind, object.spec()).distinct().map(NamePattern::new).toList())));
  }

  private static Stream<String> patterns(ResourceKind kind, Node spec) {
    return switch (kind) {
      case COMPONENT_VERSION ->
          spec.each("compatibilityRules").flatMap(rule -> rule.each("compDefs")).map(Node::text);
      case PARAMETERS_DEFINITION, PARAM_CONFIG_RENDERER ->
          Stream.of(spec.get("componentDef")).filter(Node::hasText).map(Node::text);
      default -> Stream.empty();
    };
  }

  List<Resource> resources() {
    return resources;
  }

  List<Resource> all(ResourceKind kind) {
    return byKind.get(kind);
  }

  List<Resource> named(String name) {
    return byName.get(name);
  }

  List<Resource> named(ResourceKind kind, String name) {
    return named(name).stream().filter(each -> each.is(kind)).toList();
  }

  /** Returns the definitions whose names a pattern matches. */
  List<Resource> matching(String text) {
    NamePattern pattern = new NamePattern(text);
    return all(ResourceKind.COMPONENT_DEFINITION).stream()
        .filter(each -> pattern.matches(each.name()))
        .toList();
  }

  /** Returns the objects of a kind that have a pattern for a definition's name. */
  List<Resource> covering(ResourceKind kind, String name) {
    return coverages.get(kind).stream()
        .filter(each -> each.includes(name))
        .map(Coverage::object)
        .toList();
  }
}
