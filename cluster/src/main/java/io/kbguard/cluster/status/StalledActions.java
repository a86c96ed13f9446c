package io.kbguard.cluster.status;

import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.rules.model.LifecycleAction;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Foresees a memberLeave or a memberJoin that KubeBlocks will retry for ever, for a sick member.
 */
public final class StalledActions {
  private StalledActions() {}

  static List<String> warnings(Ensemble ensemble, EnsembleStatus status, Plan plan) {
    if (plan.kind() == Plan.Kind.SHARD_REMOVAL) {
      return List.of();
    }
    Set<String> unjoined = ensemble.unjoined();
    Stream<String> leaves =
        status.members().stream()
            .filter(
                member -> plan.leave().contains(member.name()) && !unjoined.contains(member.name()))
            .flatMap(
                member ->
                    leave(ensemble, member).stream()
                        .map(
                            cause ->
                                "memberLeave will stall for %s, since %s. %s, then follow \"A leave that stalls\" in kbguard's runbook"
                                    .formatted(member.name(), cause, byHand(ensemble, member))));
    Stream<String> joins =
        ensemble
            .profile()
            .action("memberJoin")
            .filter(action -> !plan.join().isEmpty())
            .flatMap(action -> unmet(action, ensemble))
            .map(
                cause ->
                    "memberJoin will stall, since "
                        + cause
                        + (plan.kind() == Plan.Kind.REBUILD
                            ? ". Rebuild with inPlace: true instead"
                            : ""))
            .stream();
    return Stream.concat(joins, leaves).toList();
  }

  /** Returns why a member's memberLeave cannot succeed now, if it cannot. */
  public static Optional<String> leave(Ensemble ensemble, MemberStatus member) {
    return ensemble
        .profile()
        .action("memberLeave")
        .flatMap(action -> lack(action, ensemble, member).or(() -> unmet(action, ensemble)));
  }

  private static Optional<String> lack(
      LifecycleAction leave, Ensemble ensemble, MemberStatus member) {
    JsonNode pod = ensemble.pod(member.name());
    if (pod.isMissingNode()) {
      return Optional.of("KubeBlocks needs its pod to exist");
    }
    boolean onItself = !leave.selector().hasText();
    if (onItself && !Pods.isRunning(pod)) {
      return Optional.of("it runs in that pod, which is not running");
    }
    DefinitionProfile profile = ensemble.profile();
    boolean asksIt = profile.guarded().leaveAsksLeaver(profile, onItself);
    return asksIt && !member.serves() && member.state() != MemberStatus.State.LAGGING
        ? Optional.of("it asks that member, which does not serve")
        : Optional.empty();
  }

  private static Optional<String> unmet(LifecycleAction action, Ensemble ensemble) {
    String condition = action.preCondition().text();
    return ensemble.unready().stream()
        .filter(pod -> condition.endsWith("Ready"))
        .min(Comparator.naturalOrder())
        .map(pod -> "it waits for " + condition + ", and " + pod + " is not Ready");
  }

  private static String byHand(Ensemble ensemble, MemberStatus member) {
    String id = member.id().matches("[0-9a-f]+") ? member.id() : "ID";
    return ensemble.profile().guarded().removalByHand(id);
  }
}
