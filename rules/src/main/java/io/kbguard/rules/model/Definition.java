package io.kbguard.rules.model;

import io.kbguard.rules.tree.Node;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A ComponentDefinition, with the way to the rest of its addon. */
public final class Definition {
  private final Resource resource;
  private final Addon addon;
  private final String name;
  private final Map<String, Map<String, Node>> images = new HashMap<>();
  private @Nullable List<Container> containers;
  private @Nullable List<Container> allContainers;
  private @Nullable List<String> serviceVersions;
  private @Nullable List<Resource> shardings;
  private @Nullable List<LifecycleAction> actions;
  private @Nullable List<ComponentRelease> releases;
  private @Nullable List<Var> vars;
  private @Nullable Set<String> variableNames;
  private @Nullable List<FileTemplate> templates;

  Definition(Resource resource, Addon addon) {
    this.resource = resource;
    this.addon = addon;
    this.name = resource.name();
  }

  public Resource resource() {
    return resource;
  }

  public Addon addon() {
    return addon;
  }

  public String name() {
    return name;
  }

  public Node spec() {
    return resource.spec();
  }

  /** Returns the names in one of the spec's lists, such as {@code roles}. */
  public List<String> names(String list) {
    return spec().get(list).textsOf("name");
  }

  public List<Container> containers() {
    if (containers == null) {
      containers =
          spec().each("runtime", "containers").map(node -> new Container(node, false)).toList();
    }
    return containers;
  }

  public List<Container> initContainers() {
    return spec().each("runtime", "initContainers").map(node -> new Container(node, true)).toList();
  }

  public List<Container> allContainers() {
    if (allContainers == null) {
      allContainers = Stream.concat(initContainers().stream(), containers().stream()).toList();
    }
    return allContainers;
  }

  public Optional<Container> container(String name) {
    for (Container container : allContainers()) {
      if (container.name().equals(name)) {
        return Optional.of(container);
      }
    }
    return Optional.empty();
  }

  /**
   * Returns the container of a name. With no name, as for {@code kubectl exec}, it is the first.
   */
  public Optional<Container> containerOrFirst(String name) {
    return name.isEmpty() ? containers().stream().findFirst() : container(name);
  }

  public List<String> portNames() {
    return allContainers().stream().map(Container::portNames).flatMap(List::stream).toList();
  }

  public List<LifecycleAction> actions() {
    if (actions == null) {
      actions = LifecycleAction.in(resource);
    }
    return actions;
  }

  public Optional<LifecycleAction> action(String name) {
    Node action = spec().get("lifecycleActions").get(name);
    return action.isMap() ? Optional.of(new LifecycleAction(action)) : Optional.empty();
  }

  /** Returns the container whose mounts all actions share. */
  public Optional<Container> actionContainer() {
    for (LifecycleAction action : actions()) {
      Optional<Container> named = container(action.exec().get("container").text());
      if (named.isPresent()) {
        return named;
      }
    }
    return Optional.empty();
  }

  /** Returns the ShardingDefinitions whose actions run in this definition's pods. */
  public List<Resource> shardings() {
    if (shardings == null) {
      shardings =
          addon.all(ResourceKind.SHARDING_DEFINITION).stream()
              .filter(
                  each -> addon.definitions(each.spec().get("template", "compDef")).contains(this))
              .toList();
    }
    return shardings;
  }

  public List<FileTemplate> templates() {
    if (templates == null) {
      templates = FileTemplate.in(resource);
    }
    return templates;
  }

  public List<Var> vars() {
    if (vars == null) {
      vars = spec().each("vars").map(Var::new).toList();
    }
    return vars;
  }

  /** Returns the definitions that a variable reads from: this one, unless it names others. */
  public List<Definition> referents(Var variable) {
    Node compDef = variable.source().get("compDef");
    boolean own =
        !compDef.hasText()
            || (!variable.source().get("multipleClusterObjectOption").isPresent()
                && new NamePattern(compDef.text()).matches(name));
    return own ? List.of(this) : addon.definitions(compDef);
  }

  /** Returns the releases that compatibility rules tie to this definition. */
  public List<ComponentRelease> releases() {
    if (releases == null) {
      releases =
          addon.covering(ResourceKind.COMPONENT_VERSION, name).stream()
              .map(addon::releases)
              .flatMap(List::stream)
              .filter(release -> release.definitions().contains(this))
              .toList();
    }
    return releases;
  }

  /** Returns the service versions that a Cluster can ask this definition for. */
  public List<String> serviceVersions() {
    if (serviceVersions == null) {
      serviceVersions =
          releases().stream().map(ComponentRelease::serviceVersion).distinct().toList();
    }
    return serviceVersions;
  }

  /**
   * Returns the images that apply to a service version, by container name or by action name in
   * lower case. KubeBlocks merges every release of that version in the ComponentVersions that cover
   * the definition, whichever rule names it, and the last release by name wins.
   */
  public Map<String, Node> images(String serviceVersion) {
    return images.computeIfAbsent(serviceVersion, this::mergedImages);
  }

  private Map<String, Node> mergedImages(String serviceVersion) {
    Map<String, Node> merged = new HashMap<>();
    releases().stream()
        .map(ComponentRelease::owner)
        .distinct()
        .flatMap(owner -> addon.releases(owner).stream())
        .filter(release -> release.offers(serviceVersion))
        .sorted(
            Comparator.comparing(
                    (ComponentRelease release) -> release.serviceVersion().equals(serviceVersion))
                .thenComparing(ComponentRelease::name))
        .flatMap(release -> release.images().stream())
        .forEach(image -> merged.put(imageKey(image.key()), image));
    return Collections.unmodifiableMap(merged);
  }

  /** Returns a release's image key as KubeBlocks compares it: only action names ignore case. */
  public static String imageKey(String key) {
    for (String action : LifecycleAction.NAMES) {
      if (action.equalsIgnoreCase(key)) {
        return key.toLowerCase(Locale.ROOT);
      }
    }
    return key;
  }

  /** Returns every image that a container may run. */
  public List<String> imagesOf(Container container) {
    List<Node> named = new ArrayList<>();
    named.add(container.node().get("image"));
    String name = container.name();
    for (ComponentRelease release : releases()) {
      named.add(release.node().get("images").get(name));
    }
    return Node.texts(named).stream().distinct().toList();
  }

  /** Without a {@code replicasLimit}, KubeBlocks asks for one replica. */
  public long minReplicas() {
    return spec().get("replicasLimit", "minReplicas").integer().orElse(1);
  }

  public long maxReplicas() {
    return spec().get("replicasLimit", "maxReplicas").integer().orElse(Long.MAX_VALUE);
  }

  public boolean canScale() {
    return maxReplicas() > Math.max(1, minReplicas());
  }

  public boolean hasJoinStep() {
    return container(Container.JOIN_STEP).filter(Container::isInit).isPresent();
  }

  /** Whether a variable of this name is among the vars, or in any container's or action's env. */
  public boolean declares(String variable) {
    if (variableNames == null) {
      variableNames =
          Stream.of(
                  spec().each("vars"),
                  allContainers().stream().flatMap(container -> container.node().each("env")),
                  actionsInPods().flatMap(action -> action.exec().each("env")))
              .flatMap(entries -> entries)
              .map(entry -> entry.get("name").text())
              .collect(Collectors.toSet());
    }
    return variableNames.contains(variable);
  }

  /** Returns its own actions, and those of the shardings that run in its pods. */
  public Stream<LifecycleAction> actionsInPods() {
    return Stream.concat(
        actions().stream(), shardings().stream().map(LifecycleAction::in).flatMap(List::stream));
  }

  /** Returns its own service version, and those of its releases. */
  public List<String> offeredVersions() {
    return Stream.concat(Stream.of(spec().get("serviceVersion").text()), serviceVersions().stream())
        .filter(version -> !version.isEmpty())
        .distinct()
        .toList();
  }

  /** Returns the volumes that it declares, in any of the ways to do so. */
  public List<String> declaredVolumes() {
    return Stream.of(
            names("volumes").stream(),
            spec().get("runtime", "volumes").textsOf("name").stream(),
            templates().stream().map(FileTemplate::volume),
            Stream.of(spec().get("tls", "volumeName").text()))
        .flatMap(names -> names)
        .filter(volume -> !volume.isEmpty())
        .toList();
  }

  /** Returns the volumes that its containers mount. */
  public List<String> mountedVolumes() {
    return allContainers().stream()
        .flatMap(container -> container.mounts().stream())
        .map(mount -> mount.get("name").text())
        .distinct()
        .toList();
  }

  /**
   * Returns the volumes of its pods. KubeBlocks adds an emptyDir for a mount that names no other.
   */
  public List<String> podVolumes() {
    return Stream.concat(declaredVolumes().stream(), mountedVolumes().stream()).distinct().toList();
  }
}
