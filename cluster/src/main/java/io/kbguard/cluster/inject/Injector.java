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
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Adds the join step to objects. It is pure, so that the webhook and the command line agree. */
public final class Injector {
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
  public JsonNode definition(JsonNode definition, List<Resource> others) throws InjectionException {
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
      throw new InjectionException(
          "only " + ResourceKind.COMPONENT_DEFINITION.apiVersion() + " is supported");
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
  public static JsonNode restore(JsonNode definition, JsonNode stored) throws InjectionException {
    requireKnownVersion(stored);
    Optional<Injection> injection = Injection.in(stored);
    return injection.isPresent() ? injection.get().applyTo(definition) : definition;
  }

  /** Says why a definition's step cannot be read back, if a later kbguard has written it. */
  public static Optional<String> whyTooNew(JsonNode definition) {
    return StepContainer.in(definition.at("/spec/runtime")).flatMap(StepContainer::whyTooNew);
  }

  private static void requireKnownVersion(JsonNode definition) throws InjectionException {
    Optional<String> reason = whyTooNew(definition);
    if (reason.isPresent()) {
      throw new InjectionException(reason.get());
    }
  }

  private Injection plan(Definition definition) throws InjectionException {
    if (definition.container(Container.JOIN_STEP).isPresent()) {
      throw new InjectionException(
          "it has a container named "
              + Container.JOIN_STEP
              + ", but not the rest of the step; remove that container");
    }
    Optional<String> chosenEngine = DefinitionLayout.annotation(definition, "engine");
    Optional<String> chosenContainer = DefinitionLayout.annotation(definition, "container");
    List<Container> candidates =
        definition.containers().stream()
            .filter(each -> chosenContainer.map(each.name()::equals).orElse(true))
            .toList();
    if (candidates.isEmpty()) {
      throw new InjectionException(
          "there is no container "
              + chosenContainer.map(name -> "`" + name + "`").orElse("at all"));
    }
    List<DefinitionLayout> layouts =
        candidates.stream().map(each -> new DefinitionLayout(definition, each)).toList();
    DefinitionLayout layout =
        layouts.stream()
            .filter(each -> engineOf(each).isPresent())
            .findFirst()
            .orElse(layouts.get(0));
    return (chosenEngine.isPresent()
            ? InjectedEngine.ALL.find(chosenEngine.get())
            : engineOf(layout))
        .orElseThrow(
            () ->
                new InjectionException(
                    "no container is known to run %s; if one does, set the annotation kbguard.io/engine to %s"
                        .formatted(anyEngine(InjectedEngine::name), anyEngine(InjectedEngine::id))))
        .plan(layout, settings.image());
  }

  private static Optional<InjectedEngine> engineOf(DefinitionLayout layout) {
    List<String> detected =
        DetectedEngine.in(layout.definition(), layout.container())
            .map(found -> found.engine().id())
            .toList();
    return InjectedEngine.ALL.all().stream()
        .filter(engine -> detected.contains(engine.id()) || engine.runsIn(layout))
        .findFirst();
  }

  private static String anyEngine(Function<InjectedEngine, String> word) {
    return InjectedEngine.ALL.all().stream().map(word).collect(Collectors.joining(" or "));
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

  /** Returns a pod, or a pod template, of another operator with the step added. */
  public JsonNode statefulPod(JsonNode pod) throws InjectionException {
    if (!wants(pod) || StepContainer.in(pod.path("spec")).isPresent()) {
      return pod;
    }
    for (InjectedOperator operator : InjectedOperator.ALL.all()) {
      Optional<StepContainer> step = operator.stepFor(pod, settings.image());
      if (step.isPresent()) {
        ObjectNode result = (ObjectNode) pod.deepCopy();
        result
            .withObjectProperty("spec")
            .withArrayProperty("initContainers")
            .add(step.get().json());
        return result;
      }
    }
    throw new InjectionException(
        InjectedOperator.ALL.all().stream()
            .map(InjectedOperator::mismatch)
            .collect(Collectors.joining("; ")));
  }
}
