package io.kbguard.cluster.guard;

import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Plan;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Foresees a memberLeave that KubeBlocks will retry for ever, because its member is down. */
final class StalledLeave {
  private StalledLeave() {}

  static List<String> warnings(Look look, Plan plan) {
    Set<String> unjoined = look.ensemble().unjoined();
    return look.health().members().stream()
        .filter(member -> plan.leave().contains(member.name()) && !unjoined.contains(member.name()))
        .flatMap(
            member ->
                cause(look.ensemble(), member).stream()
                    .map(
                        cause ->
                            "memberLeave will stall for %s, since %s. %s, then see \"A leave that stalls\" in kbguard's runbook"
                                .formatted(
                                    member.name(), cause, byHand(look.health().engine(), member))))
        .toList();
  }

  private static Optional<String> cause(Ensemble ensemble, Member member) {
    Profile profile = ensemble.profile();
    if (profile.memberLeave().isEmpty()
        || member.serves()
        || member.state() == Member.State.LAGGING) {
      return Optional.empty();
    }
    JsonNode pod = ensemble.pod(member.name());
    if (pod.isMissingNode()) {
      return Optional.of("KubeBlocks needs its pod to exist");
    }
    boolean onItself = !profile.memberLeave().get().selector().hasText();
    if (onItself && !Pods.isRunning(pod)) {
      return Optional.of("it runs in that pod, which is not running");
    }
    boolean asksIt =
        profile.engine() == EngineType.ETCD
            ? !profile.hasJoinStep()
            : onItself && profile.engine().votes();
    return asksIt ? Optional.of("it asks that member, which does not serve") : Optional.empty();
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
