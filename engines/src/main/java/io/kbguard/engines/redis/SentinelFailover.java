package io.kbguard.engines.redis;

import com.google.common.collect.Sets;
import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Explanations;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Verdict;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Would anything promote a replica? Only Sentinels do, and only if enough of them agree.
 *
 * @param sentinels how many were asked, and have not refused the login
 * @param unheard how many of those did not answer
 * @param able the names of those that monitor this primary, and reach it
 */
record SentinelFailover(int sentinels, int unheard, Set<String> able, int needed)
    implements SafetyQuestion {
  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    return sentinels > 0 && able.size() < needed ? OptionalInt.of(0) : OptionalInt.empty();
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    boolean switches = plan.kind() == Plan.Kind.SWITCHOVER;
    boolean stopsPrimary = !status.where(each -> each.leads() && plan.stops(each)).isEmpty();
    if ((!switches && !stopsPrimary)
        || status.where(each -> !status.neverJoined(each)).size() < 2) {
      return Verdict.SAFE;
    }
    if (sentinels == 0) {
      return switches
          ? Verdict.SAFE
          : Verdict.warn(
              "kbguard could ask no Sentinel whether it would promote a replica during the "
                  + plan.action());
    }
    // One Sentinel is enough to force a failover.
    int wanted = switches ? 1 : needed;
    // A drain, or the loss of a node, may take Sentinels together with the primary.
    int staying = Sets.difference(able, Sets.union(status.going(), plan.down())).size();
    if (staying >= wanted) {
      return Verdict.SAFE;
    }
    Verdict denial =
        Verdict.deny(
            DenialReason.NO_FAILOVER,
            "%s would leave no primary, since no failover can be agreed: it is monitored by %d of %s, %d needed"
                .formatted(
                    plan.action(), staying, Explanations.count(sentinels, "Sentinel"), wanted),
            unheard > 0
                ? "Bring back the "
                    + Explanations.count(unheard, "Sentinel")
                    + " that kbguard does not reach"
                : able.size() >= wanted
                    ? "Retry when the Sentinels are back"
                    : "Make the Sentinels monitor it first, with `SENTINEL MONITOR`");
    return plan.released().isEmpty() ? Explanations.unlessCure(denial, plan, status) : denial;
  }
}
