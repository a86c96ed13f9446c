package io.kbguard.cluster.component;

import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.shell.trace.Trace;
import io.kbguard.rules.tree.Node;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * What a ComponentDefinition says of the ensembles that it makes.
 *
 * @param container the name of the one that runs the engine; empty if that is not known
 * @param operator the one that runs the ensemble with no definition, if KubeBlocks does not
 */
public record DefinitionProfile(
    Engine engine,
    String container,
    Optional<Definition> definition,
    Optional<StatefulSetOperator> operator) {
  public static final DefinitionProfile UNKNOWN =
      new DefinitionProfile(UnknownEngine.INSTANCE, "", Optional.empty(), Optional.empty());

  public static DefinitionProfile of(Engine engine, String container, Definition definition) {
    return new DefinitionProfile(engine, container, Optional.of(definition), Optional.empty());
  }

  public GuardedEngine guarded() {
    return GuardedEngine.of(engine);
  }

  /** Returns the port to dial. A pod on the host's network keeps only the names of its ports. */
  public int clientPortOf(JsonNode pod, boolean tls) {
    List<Engine.ClientPort> wanted = engine.clientPorts(tls);
    return wanted.stream()
        .flatMap(port -> Stream.concat(Stream.of(port.name()), namesOfPort(port.number())))
        .flatMap(
            name ->
                Pods.containers(pod, container).stream()
                    .flatMap(each -> Patches.named(each.path("ports"), name).stream()))
        .map(port -> port.path("containerPort").asInt(0))
        .findFirst()
        .orElse(wanted.get(0).number());
  }

  private Stream<String> namesOfPort(int number) {
    return definition.flatMap(each -> each.container(container)).stream()
        .flatMap(each -> each.node().each("ports"))
        .filter(port -> port.get("containerPort").text().equals(String.valueOf(number)))
        .map(port -> port.get("name").text());
  }

  /** Whether its memberLeave moves the data off a member first. */
  public boolean leaveDrains() {
    return action("memberLeave")
        .filter(leave -> guarded().drains(Trace.ofAction(definition.orElseThrow(), leave)))
        .isPresent();
  }

  public Node spec() {
    return definition.map(Definition::spec).orElseGet(Node::absent);
  }

  public boolean hasJoinStep() {
    return definition.filter(Definition::hasJoinStep).isPresent();
  }

  public Optional<LifecycleAction> action(String name) {
    return definition.flatMap(each -> each.action(name));
  }

  /** Whether its members depend on each other, or may: an unknown definition shows nothing. */
  public boolean isReplicated() {
    return !engine.equals(UnknownEngine.INSTANCE)
        || definition.isEmpty()
        || !spec().get("roles").items().isEmpty()
        || action("memberJoin").isPresent()
        || action("memberLeave").isPresent();
  }

  /** Whether a role is the one that takes the writes. */
  public boolean leads(String role) {
    return role.matches("leader|primary|master")
        || spec()
            .each("roles")
            .anyMatch(
                each ->
                    each.get("isExclusive").isTrue()
                        && each.get("name").text().equalsIgnoreCase(role));
  }

  public Set<String> roles(boolean voting) {
    return spec()
        .each("roles")
        .filter(role -> role.get("participatesInQuorum").isTrue() == voting)
        .map(role -> role.get("name").text().toLowerCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }
}
