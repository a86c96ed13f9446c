package io.kbguard.cluster.guard;

import io.kbguard.ensemble.EngineType;
import io.kbguard.ensemble.etcd.LearnerUpgrade;
import io.kbguard.ensemble.safety.Judgement;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Reason;
import io.kbguard.ensemble.safety.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One look at an ensemble.
 *
 * @param held the Lease as it was before the probe
 * @param ledger what is known after the probe
 */
record Look(Ensemble ensemble, Health health, Leases.Held held, Ledger ledger) {
  Judgement judge(Plan plan) {
    return upgrade(plan)
        .and(() -> health.judge(plan))
        .and(() -> new Judgement(Optional.empty(), Stalls.warnings(ensemble, health, plan)));
  }

  private Judgement upgrade(Plan plan) {
    if (health.engine() != EngineType.ETCD || !ensemble.profile().hasJoinStep()) {
      return Judgement.SAFE;
    }
    String running = ensemble.owner().at("/spec/serviceVersion").asString("");
    Optional<String> id =
        health.situation().snapshot() instanceof Snapshot.Quorum quorum
            ? quorum.id()
            : Optional.empty();
    List<String> members =
        health.members().stream()
            .filter(each -> each.vote() != Member.Vote.UNLISTED)
            .map(Member::id)
            .toList();
    return plan.versions().stream()
        .flatMap(version -> LearnerUpgrade.refusal(running, version, id, members).stream())
        .map(why -> why.split("\\. (?=Upgrade)", 2))
        .map(parts -> Judgement.deny(Reason.UNSAFE_UPGRADE, parts[0], parts[1]))
        .findFirst()
        .orElse(Judgement.SAFE);
  }

  /** Returns the members that are not known to be down. */
  Set<String> up() {
    return health.members().stream()
        .filter(member -> !health.situation().isDead(member))
        .map(Member::name)
        .collect(Collectors.toSet());
  }

  /** Whether the ledger holds something that only further looks can keep true. */
  boolean isOpen() {
    return ledger.leaderlessSince() > 0
        || (health.presumed().isPresent() && !ledger.awaited().isEmpty());
  }
}
