package io.kbguard.cluster.guard;

import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.safety.Member;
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
final class Stalls {
  private Stalls() {}

  static List<String> warnings(Ensemble ensemble, Health health, Plan plan) {
    Set<String> unjoined = ensemble.unjoined();
    Stream<String> leaves =
        health.members().stream()
            .filter(
                member -> plan.leave().contains(member.name()) && !unjoined.contains(member.name()))
            .flatMap(
                member ->
                    leave(ensemble, member).stream()
                        .map(
                            cause ->
                                "memberLeave will stall for %s, since %s. %s, then follow \"A leave that stalls\" in kbguard's runbook"
                                    .formatted(
                                        member.name(), cause, byHand(health.engine(), member))));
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
  static Optional<String> leave(Ensemble ensemble, Member member) {
    return ensemble
        .profile()
        .action("memberLeave")
        .flatMap(action -> lack(action, ensemble, member).or(() -> unmet(action, ensemble)));
  }

  private static Optional<String> lack(LifecycleAction leave, Ensemble ensemble, Member member) {
    JsonNode pod = ensemble.pod(member.name());
    if (pod.isMissingNode()) {
      return Optional.of("KubeBlocks needs its pod to exist");
    }
    boolean onItself = !leave.selector().hasText();
    if (onItself && !Pods.isRunning(pod)) {
      return Optional.of("it runs in that pod, which is not running");
    }
    Profile profile = ensemble.profile();
    boolean asksIt =
        profile.engine() == EngineType.ETCD
            ? !profile.hasJoinStep()
            : onItself && profile.engine().votes();
    return asksIt && !member.serves() && member.state() != Member.State.LAGGING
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

  private static String byHand(EngineType engine, Member member) {
    String id = member.id().matches("[0-9a-f]+") ? member.id() : "ID";
    return switch (engine) {
      case ETCD -> "Run `etcdctl member remove " + id + "` on a live member";
      case ZOOKEEPER -> "Run `reconfig -remove " + id + "` in zkCli.sh on a live member";
      default -> "Take it out of the engine by hand";
    };
  }
}
