package io.kbguard.cluster.guard;

import io.kbguard.ensemble.safety.Member;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import tools.jackson.databind.JsonNode;

/**
 * A running Component's health, with the objects that it was read from.
 *
 * @param wanted the names of the pods that the InstanceSet asks for
 * @param pods those that exist, by name
 * @param replicated whether its members hold data or roles
 * @param keepsNonVoters whether the definition has a role that does not vote
 * @param deadlocks whether the definition has a join-deadlock error; it runs the rules
 * @param leaveStalls why memberLeave would stall, by the name of each member for which it would
 */
public record Inspected(
    JsonNode component,
    JsonNode workload,
    List<String> wanted,
    Map<String, JsonNode> pods,
    Health health,
    boolean replicated,
    boolean keepsNonVoters,
    BooleanSupplier deadlocks,
    Map<String, String> leaveStalls) {
  static Inspected of(Look look, Profiles profiles) {
    Ensemble ensemble = look.ensemble();
    Map<String, String> stalls = new HashMap<>();
    for (Member member : look.health().members()) {
      Stalls.leave(ensemble, member).ifPresent(cause -> stalls.put(member.name(), cause));
    }
    return new Inspected(
        ensemble.owner(),
        ensemble.workload(),
        ensemble.wanted(),
        ensemble.pods(),
        look.health(),
        ensemble.isReplicated(),
        !ensemble.profile().roles(false).isEmpty(),
        () -> profiles.deadlocks(ensemble.profile()),
        stalls);
  }
}
