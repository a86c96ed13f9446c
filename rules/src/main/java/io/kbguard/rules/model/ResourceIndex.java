package io.kbguard.rules.model;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.kbguard.rules.tree.Node;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Objects by kind and by name. It never changes, so one index of a cluster serves all reviews, and
 * none of them goes through every stored object.
 */
public final class ResourceIndex {
  static final ResourceIndex EMPTY = new ResourceIndex(List.of());

  /** An object, and one of the patterns by which it covers definitions. */
  private record Coverage(Resource object, NamePattern pattern) {
    boolean includes(String name) {
      return pattern.matches(name) || pattern.text().equals(name);
    }
  }

  private final List<Resource> resources;
  private final ListMultimap<ResourceKind, Resource> byKind;
  private final ListMultimap<String, Resource> byName;
  private final PrefixIndex<Resource> definitions = new PrefixIndex<>();
  private final Map<ResourceKind, PrefixIndex<Coverage>> coverages =
      new EnumMap<>(ResourceKind.class);

  public ResourceIndex(List<Resource> resources) {
    this.resources = List.copyOf(resources);
    byName = Multimaps.index(resources, Resource::name);
    byKind =
        Multimaps.index(
            resources.stream().filter(each -> each.kind().isPresent()).toList(),
            each -> each.kind().orElseThrow());
    byKind.forEach(this::addCoverages);
    byKind
        .get(ResourceKind.COMPONENT_DEFINITION)
        .forEach(each -> definitions.add(withoutCaret(each.name()), each));
  }

  private void addCoverages(ResourceKind kind, Resource object) {
    PrefixIndex<Coverage> index = coverages.computeIfAbsent(kind, any -> new PrefixIndex<>());
    patterns(kind, object.spec())
        .distinct()
        .map(NamePattern::new)
        .forEach(pattern -> index.add(pattern.prefix(), new Coverage(object, pattern)));
  }

  private static String withoutCaret(String name) {
    return name.startsWith("^") ? name.substring(1) : name;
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
    return definitions
        .startingWith(pattern.prefix())
        .filter(each -> pattern.matches(each.name()))
        .toList();
  }

  /** Returns the objects of a kind that have a pattern for a definition's name. */
  List<Resource> covering(ResourceKind kind, String name) {
    return Stream.ofNullable(coverages.get(kind))
        .flatMap(index -> index.prefixesOf(withoutCaret(name)))
        .filter(each -> each.includes(name))
        .map(Coverage::object)
        .distinct()
        .toList();
  }
}
