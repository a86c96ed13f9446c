package io.kbguard.cluster.inject;

import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.kubeblocks.JsonFields;
import io.kbguard.rules.model.Container;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * All that injection adds to one definition. It is either planned from the definition, or read back
 * from a stored one, so that an update restores exactly what an earlier kbguard wrote.
 *
 * @param container the name of the engine's container
 * @param wrapper the words that go before that container's own command
 * @param actions the lifecycle actions that replace the addon's
 * @param policy the {@code podManagementPolicy}, or empty to keep the addon's
 */
public record Injection(
    ListItem step,
    ListItem volume,
    String container,
    ListItem variable,
    List<String> wrapper,
    Map<String, JsonNode> actions,
    String policy) {
  private static final int WRAPPER_WORDS = 5;

  /** An entry of a list of named things, and its position there. */
  public record ListItem(JsonNode value, int index) {
    static ListItem last(JsonNode value) {
      return new ListItem(value, Integer.MAX_VALUE);
    }

    static Optional<ListItem> in(JsonNode list, String name) {
      return IntStream.range(0, list.size())
          .filter(i -> list.path(i).path("name").asString("").equals(name))
          .mapToObj(i -> new ListItem(list.path(i), i))
          .findFirst();
    }

    void putInto(ArrayNode list) {
      in(list, value.path("name").asString("")).ifPresent(old -> list.remove(old.index));
      list.insert(Math.min(index, list.size()), value.deepCopy());
    }
  }

  /** Plans an injection in which the engine's {@code homeVariable} has {@code value}. */
  public static Injection planned(
      InjectedEngine engine,
      DefinitionLayout layout,
      StepContainer step,
      String value,
      List<String> wrapper,
      Map<String, JsonNode> actions)
      throws InjectionException {
    String variable = engine.homeVariable();
    if (layout.sets(variable)) {
      throw new InjectionException(
          "the container `" + layout.container().name() + "` sets " + variable + " itself");
    }
    // KubeBlocks panics when an upgrade adds an item to such a volume, so it must always have one.
    ObjectNode volume =
        JsonNodeFactory.instance.objectNode().put("name", InjectionMetadata.PERMIT_VOLUME);
    volume
        .putObject("downwardAPI")
        .putArray("items")
        .addObject()
        .put("path", "founders")
        .putObject("fieldRef")
        .put("apiVersion", "v1")
        .put("fieldPath", "metadata.annotations['" + InjectionMetadata.FOUNDERS + "']");
    JsonNode env = JsonNodeFactory.instance.objectNode().put("name", variable).put("value", value);
    return new Injection(
        ListItem.last(step.json()),
        ListItem.last(volume),
        layout.container().name(),
        ListItem.last(env),
        wrapper,
        actions,
        engine.podManagementPolicy().orElse(""));
  }

  /** Reads back what a definition was given, if it has the join step. */
  static Optional<Injection> in(JsonNode definition) {
    JsonNode spec = definition.path("spec");
    JsonNode pod = spec.path("runtime");
    Optional<StepContainer> step = StepContainer.in(pod);
    Optional<ListItem> volume = ListItem.in(pod.path("volumes"), InjectionMetadata.PERMIT_VOLUME);
    Optional<InjectedEngine> engine = step.flatMap(StepContainer::engine);
    Optional<JsonNode> container = step.flatMap(each -> each.engineContainer(pod));
    if (engine.isEmpty() || container.isEmpty() || volume.isEmpty()) {
      return Optional.empty();
    }
    Map<String, JsonNode> actions = new TreeMap<>();
    spec.path("lifecycleActions").properties().stream()
        .filter(
            action ->
                JsonFields.strings(action.getValue().at("/exec/command"))
                    .contains(InjectionMetadata.MEMBER_SCRIPT))
        .forEach(action -> actions.put(action.getKey(), action.getValue()));
    return Optional.of(
        new Injection(
            ListItem.in(pod.path("initContainers"), Container.JOIN_STEP).orElseThrow(),
            volume.get(),
            container.get().path("name").asString(""),
            ListItem.in(container.get().path("env"), engine.get().homeVariable()).orElseThrow(),
            wrapperOf(JsonFields.strings(container.get().path("command"))),
            actions,
            engine.get().podManagementPolicy().isPresent()
                ? spec.path("podManagementPolicy").asString("")
                : ""));
  }

  /** Returns a copy of a definition that has all of this, and has it once. */
  ObjectNode applyTo(JsonNode definition) throws InjectionException {
    ObjectNode result = (ObjectNode) definition.deepCopy();
    ObjectNode engine =
        Patches.named(result.at("/spec/runtime/containers"), container)
            .orElseThrow(
                () ->
                    new InjectionException(
                        "the container `"
                            + container
                            + "` is gone; give the changed definition a new name"));
    ObjectNode spec = result.withObjectProperty("spec");
    step.putInto(spec.withObjectProperty("runtime").withArrayProperty("initContainers"));
    volume.putInto(spec.withObjectProperty("runtime").withArrayProperty("volumes"));
    variable.putInto(engine.withArrayProperty("env"));
    if (!wrapper.isEmpty()) {
      List<String> command = JsonFields.strings(engine.path("command"));
      List<String> own = command.subList(wrapperOf(command).size(), command.size());
      if (own.isEmpty()) {
        throw new InjectionException(
            "the container `"
                + container
                + "` has no `command` to wrap; spell out its image's entry point");
      }
      ArrayNode wrapped = engine.putArray("command");
      Stream.concat(wrapper.stream(), own.stream()).forEach(wrapped::add);
    }
    actions.forEach(
        (name, action) -> spec.withObjectProperty("lifecycleActions").set(name, action.deepCopy()));
    if (!policy.isEmpty()) {
      spec.put("podManagementPolicy", policy);
    }
    spec.withObjectProperty("labels").put(InjectionMetadata.INJECTED, "true");
    result
        .withObjectProperty("metadata")
        .withObjectProperty("labels")
        .put(InjectionMetadata.INJECTED, "true");
    return result;
  }

  private static List<String> wrapperOf(List<String> command) {
    return command.size() >= WRAPPER_WORDS && command.get(3).equals(InjectionMetadata.START_SCRIPT)
        ? command.subList(0, WRAPPER_WORDS)
        : List.of();
  }
}
