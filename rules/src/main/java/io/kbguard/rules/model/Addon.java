package io.kbguard.rules.model;

import io.kbguard.rules.tree.Node;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The objects that are judged together, and what is known around them. Not thread-safe. */
public final class Addon {
  private final ResourceIndex stored;
  private final ResourceIndex own;
  private final List<Resource> replaced;
  private final Target target;
  private final AddonScope scope;
  private final Surroundings surroundings;
  private final Map<ResourceKind, List<Resource>> byKind = new EnumMap<>(ResourceKind.class);

  private final Map<Node, Definition> definitionsByNode = new HashMap<>();
  private final Map<Node, List<ComponentRelease>> releases = new HashMap<>();
  private final Map<String, List<Definition>> selections = new HashMap<>();
  private final Map<Class<?>, Map<Object, Object>> derived = new HashMap<>();
  private @Nullable List<Definition> definitions;

  /**
   * Knowledge from outside the objects, which only serves to tell a mistake from an intention.
   *
   * @param templateNames every {@code name:} in the chart's templates, rendered or not
   * @param neighbours the names of other addons' ComponentDefinitions
   * @param earlier the objects that these replace
   */
  public record Surroundings(
      Set<String> templateNames, List<String> neighbours, List<Resource> earlier) {
    public static final Surroundings NONE = new Surroundings(Set.of(), List.of(), List.of());
  }

  public Addon(
      List<Resource> resources, Target target, AddonScope scope, Surroundings surroundings) {
    this(ResourceIndex.EMPTY, resources, target, scope, surroundings);
  }

  /**
   * Sees {@code resources} after those that are stored, and in place of any with their identity.
   */
  public Addon(
      ResourceIndex stored,
      List<Resource> resources,
      Target target,
      AddonScope scope,
      Surroundings surroundings) {
    this.stored = stored;
    this.own = new ResourceIndex(resources);
    this.target = target;
    this.scope = scope;
    this.surroundings = surroundings;
    replaced =
        own.resources().stream()
            .flatMap(each -> stored.named(each.name()).stream().filter(each::hasSameIdentity))
            .toList();
  }

  private List<Resource> inSight(List<Resource> ofStored, List<Resource> ofOwn) {
    return Stream.concat(ofStored.stream().filter(each -> !replaced.contains(each)), ofOwn.stream())
        .toList();
  }

  /** Returns what has been worked out for a key, so that several rules do that work only once. */
  public <T> T shared(Class<T> type, Object key, Supplier<T> work) {
    Map<Object, Object> ofType = derived.computeIfAbsent(type, any -> new HashMap<>());
    Object known = ofType.get(key);
    if (known == null) {
      known = work.get();
      ofType.put(key, known);
    }
    return type.cast(known);
  }

  public List<Resource> resources() {
    return inSight(stored.resources(), own.resources());
  }

  public List<Resource> all(ResourceKind kind) {
    return byKind.computeIfAbsent(kind, any -> inSight(stored.all(kind), own.all(kind)));
  }

  /** Returns the objects of a kind that have a name. More than one is a mistake. */
  public List<Resource> named(ResourceKind kind, String name) {
    return inSight(stored.named(kind, name), own.named(kind, name));
  }

  public Target target() {
    return target;
  }

  public AddonScope scope() {
    return scope;
  }

  public Surroundings surroundings() {
    return surroundings;
  }

  /** Whether an object of this kind that is not here can be called missing. */
  public boolean sees(ResourceKind kind) {
    return scope == AddonScope.WHOLE || (scope == AddonScope.EXCERPT && !all(kind).isEmpty());
  }

  public List<Definition> definitions() {
    if (definitions == null) {
      definitions =
          all(ResourceKind.COMPONENT_DEFINITION).stream().map(this::asDefinition).toList();
    }
    return definitions;
  }

  private Definition asDefinition(Resource resource) {
    return definitionsByNode.computeIfAbsent(
        resource.node(), any -> new Definition(resource, this));
  }

  /** Returns the definitions that a {@code compDef} pattern selects. */
  public List<Definition> definitions(Node pattern) {
    return selections.computeIfAbsent(pattern.text(), this::select);
  }

  private List<Definition> select(String pattern) {
    List<Resource> exact = named(ResourceKind.COMPONENT_DEFINITION, pattern);

    return (exact.isEmpty() ? inSight(stored.matching(pattern), own.matching(pattern)) : exact)
        .stream().map(this::asDefinition).toList();
  }

  /** Returns the definitions that any of several patterns selects. */
  public List<Definition> definitions(Stream<Node> patterns) {
    return patterns.flatMap(pattern -> definitions(pattern).stream()).distinct().toList();
  }

  /** Returns the ShardingDefinitions that a {@code shardingDef} pattern selects. */
  public List<Resource> shardings(Node pattern) {
    return new NamePattern(pattern.text())
        .select(all(ResourceKind.SHARDING_DEFINITION), Resource::name);
  }

  public Optional<Definition> definition(Resource resource) {
    Definition known = definitionsByNode.get(resource.node());
    return known == null && holds(ResourceKind.COMPONENT_DEFINITION, resource)
        ? Optional.of(asDefinition(resource))
        : Optional.ofNullable(known);
  }

  private boolean holds(ResourceKind kind, Resource resource) {
    return resource.is(kind) && named(kind, resource.name()).contains(resource);
  }

  /**
   * Returns the ComponentVersions, ParametersDefinitions or ParamConfigRenderers that have a
   * pattern for a definition's name.
   */
  public List<Resource> covering(ResourceKind kind, String name) {
    return inSight(stored.covering(kind, name), own.covering(kind, name));
  }

  public List<ComponentRelease> releases() {
    return all(ResourceKind.COMPONENT_VERSION).stream()
        .map(this::releases)
        .flatMap(List::stream)
        .toList();
  }

  /** Returns the releases that one ComponentVersion declares. */
  public List<ComponentRelease> releases(Resource version) {
    List<ComponentRelease> known = releases.get(version.node());
    if (known == null) {
      known =
          holds(ResourceKind.COMPONENT_VERSION, version)
              ? ComponentRelease.in(version, this)
              : List.of();
      releases.put(version.node(), known);
    }
    return known;
  }

  /** Finds a ConfigMap. One with no namespace of its own goes wherever it is installed. */
  public Optional<Resource> configMap(String namespace, String name) {
    Resource last = null;
    for (Resource map : named(ResourceKind.CONFIG_MAP, name)) {
      if (map.namespace().isEmpty() || map.namespace().equals(namespace)) {
        last = map;
      }
    }
    return Optional.ofNullable(last);
  }
}
