package io.kbguard.cluster.inject;

import io.kbguard.rules.engine.DetectedEngine;
import io.kbguard.rules.model.Addon;
import io.kbguard.rules.model.AddonScope;
import io.kbguard.rules.model.Container;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.NamePattern;
import io.kbguard.rules.model.Resource;
import io.kbguard.rules.model.ResourceKind;
import io.kbguard.rules.model.Target;
import io.kbguard.rules.tree.JsonTrees;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Adds the join step to objects. It is pure, so that the webhook and the command line agree. */
public final class Injector {
  private static final Set<Long> ZOOKEEPER_PORTS = Set.of(2888L, 3888L);
  private static final Set<Long> ETCD_PORTS = Set.of(2379L, 2380L);

  private final InjectionSettings settings;

  public Injector(InjectionSettings settings) {
    this.settings = settings;
  }

  public static boolean isInjected(JsonNode definition) {
    return Injection.in(definition).isPresent();
  }

  public boolean wants(JsonNode object) {
    return settings.wants(object);
  }

  /**
   * Returns a definition as it is stored at CREATE.
   *
   * @param others the addon's other objects, as far as they are known
   */
  public JsonNode definition(JsonNode definition, List<Resource> others) throws Refusal {
    requireKnownVersion(definition);
    Optional<Injection> present = Injection.in(definition);
    if (present.isPresent()) {
      return present.get().applyTo(definition);
    }
    if (!wants(definition)) {
      return definition;
    }
    Resource resource = new Resource(JsonTrees.toNode(definition));
    if (!resource.is(ResourceKind.COMPONENT_DEFINITION)) {
      throw new Refusal("only " + ResourceKind.COMPONENT_DEFINITION.apiVersion() + " is supported");
    }
    // ComponentVersions arrive later than definitions, so the result must not depend on them.
    List<Resource> known =
        Stream.concat(
                others.stream().filter(each -> each.is(ResourceKind.CONFIG_MAP)),
                Stream.of(resource))
            .toList();
    Addon addon =
        new Addon(known, Target.ofObjects(known), AddonScope.EXCERPT, Addon.Surroundings.NONE);
    return plan(addon.definition(resource).orElseThrow()).applyTo(definition);
  }

  /** Returns an updated definition, with the step exactly as the stored one has it. */
  public static JsonNode restore(JsonNode definition, JsonNode stored) throws Refusal {
    requireKnownVersion(stored);
    Optional<Injection> injection = Injection.in(stored);
    return injection.isPresent() ? injection.get().applyTo(definition) : definition;
  }

  /** Says why a definition's step cannot be read back, if a later kbguard has written it. */
  static Optional<String> whyTooNew(JsonNode definition) {
    return StepContainer.in(definition.at("/spec/runtime")).flatMap(StepContainer::whyTooNew);
  }

  private static void requireKnownVersion(JsonNode definition) throws Refusal {
    Optional<String> reason = whyTooNew(definition);
    if (reason.isPresent()) {
      throw new Refusal(reason.get());
    }
  }

  private Injection plan(Definition definition) throws Refusal {
    if (definition.container(Container.JOIN_STEP).isPresent()) {
      throw new Refusal(
          "it has a container named "
              + Container.JOIN_STEP
              + ", but not the rest of the step; remove that container");
    }
    Optional<String> chosenEngine = Layout.annotation(definition, "engine");
    Optional<String> chosenContainer = Layout.annotation(definition, "container");
    List<Container> candidates =
        definition.containers().stream()
            .filter(each -> chosenContainer.map(each.name()::equals).orElse(true))
            .toList();
    if (candidates.isEmpty()) {
      throw new Refusal(
          "there is no container "
              + chosenContainer.map(name -> "`" + name + "`").orElse("at all"));
    }
    Container container =
        candidates.stream()
            .filter(each -> engineOf(definition, each).isPresent())
            .findFirst()
            .orElse(candidates.get(0));
    Layout layout = new Layout(definition, container);
    return switch (chosenEngine.or(() -> engineOf(definition, container)).orElse("")) {
      case "zookeeper" -> ZooKeeperInjection.plan(layout, settings.image());
      case "etcd" -> EtcdInjection.plan(layout, settings.image());
      default ->
          throw new Refusal(
              "no container is known to run ZooKeeper or etcd; if one does, set the annotation"
                  + " kbguard.io/engine to zookeeper or etcd");
    };
  }

  private static Optional<String> engineOf(Definition definition, Container container) {
    List<String> engines =
        DetectedEngine.in(definition, container).map(found -> found.engine().id()).toList();
    Set<Long> ports =
        container
            .node()
            .each("ports")
            .map(port -> port.get("containerPort").integer().orElse(0))
            .collect(Collectors.toSet());
    boolean mountsZooCfg =
        container.mounts().stream().anyMatch(mount -> Layout.pathOf(mount).endsWith("/zoo.cfg"));
    if (mountsZooCfg || ports.containsAll(ZOOKEEPER_PORTS) || engines.contains("zookeeper")) {
      return Optional.of("zookeeper");
    }
    return ports.containsAll(ETCD_PORTS) || engines.contains("etcd")
        ? Optional.of("etcd")
        : Optional.empty();
  }

  /**
   * Returns a ComponentVersion with the step's image in every release, if it covers an injected
   * definition. Of several such definitions, the last one gives the image.
   */
  public static JsonNode version(JsonNode version, List<JsonNode> definitions) {
    List<NamePattern> patterns =
        version
            .at("/spec/compatibilityRules")
            .valueStream()
            .flatMap(rule -> rule.path("compDefs").valueStream())
            .map(each -> new NamePattern(each.asString("")))
            .toList();
    Optional<String> image =
        definitions.stream()
            .filter(
                each ->
                    patterns.stream()
                        .anyMatch(
                            pattern -> pattern.matches(each.at("/metadata/name").asString(""))))
            .flatMap(each -> StepContainer.in(each.at("/spec/runtime")).stream())
            .map(StepContainer::image)
            .reduce((earlier, later) -> later);
    JsonNode result = version.deepCopy();
    for (JsonNode release : result.at("/spec/releases")) {
      if (image.isPresent()
          && release.path("images") instanceof ObjectNode images
          && !images.hasNonNull(Container.JOIN_STEP)) {
        images.put(Container.JOIN_STEP, image.get());
      }
    }
    return result;
  }

  /** Returns a pod, or a pod template, of the Pravega operator with the step added. */
  public JsonNode statefulPod(JsonNode pod) throws Refusal {
    if (!wants(pod) || StepContainer.in(pod.path("spec")).isPresent()) {
      return pod;
    }
    for (JsonNode container : pod.at("/spec/containers")) {
      List<JsonNode> mounts =
          container
              .path("volumeMounts")
              .valueStream()
              .filter(mount -> mount.path("mountPath").asString("").matches("/(data|conf)/?"))
              .toList();
      if (mounts.size() == 2) {
        String user = pod.at("/metadata/annotations").path("kbguard.io/run-as-user").asString("");
        StepContainer step =
            StepContainer.beside(container, pod.path("spec"), settings.image(), user)
                .with("--engine", "pravega")
                .with("--config-file", "/conf/zoo.cfg")
                .with("--home", "/data");
        mounts.forEach(step::mount);
        ObjectNode result = (ObjectNode) pod.deepCopy();
        result.withObjectProperty("spec").withArrayProperty("initContainers").add(step.json());
        return result;
      }
    }
    throw new Refusal(
        "no container mounts /data and /conf, as a ZooKeeper pod of the Pravega operator does");
  }
}
