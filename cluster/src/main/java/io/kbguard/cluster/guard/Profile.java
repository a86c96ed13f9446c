package io.kbguard.cluster.guard;

import io.kbguard.ensemble.EngineType;
import io.kbguard.rules.model.Definition;
import io.kbguard.rules.model.LifecycleAction;
import io.kbguard.rules.tree.Node;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a ComponentDefinition says of the ensembles that it makes.
 *
 * @param container the name of the one that runs the engine; empty if that is not known
 */
record Profile(EngineType engine, String container, Optional<Definition> definition) {
  static final Profile UNKNOWN = new Profile(EngineType.OTHER, "", Optional.empty());

  Node spec() {
    return definition.map(Definition::spec).orElseGet(Node::absent);
  }

  boolean hasJoinStep() {
    return definition.filter(Definition::hasJoinStep).isPresent();
  }

  Optional<LifecycleAction> action(String name) {
    return definition.flatMap(each -> each.action(name));
  }

  /** Whether its members depend on each other, or may: an unknown definition shows nothing. */
  boolean isReplicated() {
    return engine != EngineType.OTHER
        || definition.isEmpty()
        || !spec().get("roles").items().isEmpty()
        || action("memberJoin").isPresent()
        || action("memberLeave").isPresent();
  }

  /** Whether a role is the one that takes the writes. */
  boolean leads(String role) {
    return role.matches("leader|primary|master")
        || spec()
            .each("roles")
            .anyMatch(
                each ->
                    each.get("isExclusive").isTrue()
                        && each.get("name").text().equalsIgnoreCase(role));
  }

  Set<String> roles(boolean voting) {
    return spec()
        .each("roles")
        .filter(role -> role.get("participatesInQuorum").isTrue() == voting)
        .map(role -> role.get("name").text().toLowerCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }
}
