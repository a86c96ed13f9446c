package io.kbguard.cluster.inject;

import io.kbguard.cluster.api.Patches;
import io.kbguard.ensemble.etcd.EtcdPatch;
import io.kbguard.ensemble.zookeeper.ZooKeeperPatch;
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
record Injection(
    Item step,
    Item volume,
    String container,
    Item variable,
    List<String> wrapper,
    Map<String, JsonNode> actions,
    String policy) {
  private static final int WRAPPER_WORDS = 5;

  /** An entry of a list of named things, and its position there. */
  record Item(JsonNode value, int index) {
    static Item last(JsonNode value) {
      return new Item(value, Integer.MAX_VALUE);
    }

    static Optional<Item> in(JsonNode list, String name) {
      return IntStream.range(0, list.size())
          .filter(i -> list.path(i).path("name").asString("").equals(name))
          .mapToObj(i -> new Item(list.path(i), i))
          .findFirst();
    }

    void putInto(ArrayNode list) {
      in(list, value.path("name").asString("")).ifPresent(old -> list.remove(old.index));
      list.insert(Math.min(index, list.size()), value.deepCopy());
    }
  }

  static Injection planned(
      StepContainer step,
      Layout layout,
      String variable,
      String value,
      List<String> wrapper,
      Map<String, JsonNode> actions,
      String policy)
      throws Refusal {
    if (layout.sets(variable)) {
      throw new Refusal(
          "the container `" + layout.container().name() + "` sets " + variable + " itself");
    }
    // KubeBlocks panics when an upgrade adds an item to such a volume, so it must always have one.
    ObjectNode volume = JsonNodeFactory.instance.objectNode().put("name", Marks.PERMIT_VOLUME);
    volume
        .putObject("downwardAPI")
        .putArray("items")
        .addObject()
        .put("path", "founders")
        .putObject("fieldRef")
        .put("apiVersion", "v1")
        .put("fieldPath", "metadata.annotations['" + Marks.FOUNDERS + "']");
    JsonNode env = JsonNodeFactory.instance.objectNode().put("name", variable).put("value", value);
    return new Injection(
        Item.last(step.json()),
        Item.last(volume),
        layout.container().name(),
        Item.last(env),
        wrapper,
        actions,
        policy);
  }

  /** Reads back what a definition was given, if it has the join step. */
  static Optional<Injection> in(JsonNode definition) {
    JsonNode spec = definition.path("spec");
    JsonNode pod = spec.path("runtime");
    Optional<StepContainer> step = StepContainer.in(pod);
    Optional<Item> volume = Item.in(pod.path("volumes"), Marks.PERMIT_VOLUME);
    if (step.isEmpty() || volume.isEmpty()) {
      return Optional.empty();
    }
    Map<String, JsonNode> actions = new TreeMap<>();
    spec.path("lifecycleActions").properties().stream()
        .filter(
            action -> words(action.getValue().at("/exec/command")).contains(Marks.MEMBER_SCRIPT))
        .forEach(action -> actions.put(action.getKey(), action.getValue()));
    boolean etcd = step.get().isEtcd();
    String home = step.get().option("--home");
    for (JsonNode container : pod.path("containers")) {
      Optional<Item> variable =
          Item.in(
                  container.path("env"),
                  etcd ? EtcdPatch.OVERRIDES_VARIABLE : ZooKeeperPatch.HOME_VARIABLE)
              .filter(item -> item.value().path("value").asString("").startsWith(home));
      if (variable.isPresent()) {
        return Optional.of(
            new Injection(
                Item.in(pod.path("initContainers"), Container.JOIN_STEP).orElseThrow(),
                volume.get(),
                container.path("name").asString(""),
                variable.get(),
                wrapperOf(words(container.path("command"))),
                actions,
                etcd ? spec.path("podManagementPolicy").asString("") : ""));
      }
    }
    return Optional.empty();
  }

  /** Returns a copy of a definition that has all of this, and has it once. */
  ObjectNode applyTo(JsonNode definition) throws Refusal {
    ObjectNode result = (ObjectNode) definition.deepCopy();
    ObjectNode engine =
        Patches.named(result.at("/spec/runtime/containers"), container)
            .orElseThrow(
                () ->
                    new Refusal(
                        "the container `"
                            + container
                            + "` is gone; give the changed definition a new name"));
    ObjectNode spec = result.withObjectProperty("spec");
    step.putInto(spec.withObjectProperty("runtime").withArrayProperty("initContainers"));
    volume.putInto(spec.withObjectProperty("runtime").withArrayProperty("volumes"));
    variable.putInto(engine.withArrayProperty("env"));
    if (!wrapper.isEmpty()) {
      List<String> command = words(engine.path("command"));
      List<String> own = command.subList(wrapperOf(command).size(), command.size());
      if (own.isEmpty()) {
        throw new Refusal(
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
    spec.withObjectProperty("labels").put(Marks.INJECTED, "true");
    result.withObjectProperty("metadata").withObjectProperty("labels").put(Marks.INJECTED, "true");
    return result;
  }

  private static List<String> wrapperOf(List<String> command) {
    return command.size() >= WRAPPER_WORDS && command.get(3).equals(Marks.START_SCRIPT)
        ? command.subList(0, WRAPPER_WORDS)
        : List.of();
  }

  private static List<String> words(JsonNode list) {
    return list.valueStream().map(word -> word.asString("")).toList();
  }
}
