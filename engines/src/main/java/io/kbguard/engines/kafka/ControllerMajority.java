package io.kbguard.engines.kafka;

import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Majority;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Verdict;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Does a majority of the controllers remain? A node that is also a broker may lag as that, and
 * still be a good voter.
 *
 * @param caughtUp the voters that answer, and have the whole metadata log
 * @param isDynamic whether a memberLeave could take a voter off the list
 */
record ControllerMajority(Set<String> caughtUp, boolean isDynamic) implements SafetyQuestion {
  private EnsembleStatus asVoters(EnsembleStatus status) {
    return status
        .withSnapshot(
            status
                .snapshot()
                .map(each -> caughtUp.contains(each.name()) ? each.with(State.SERVING, "") : each))
        .withMembership(status.membership().leaving(isDynamic && status.membership().leaves()));
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    return new Majority().judge(asVoters(status), plan);
  }

  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    return new Majority().failuresTolerated(asVoters(status));
  }
}
