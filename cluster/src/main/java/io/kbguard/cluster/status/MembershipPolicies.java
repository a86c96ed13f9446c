package io.kbguard.cluster.status;

import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.cluster.component.DefinitionProfiles;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.ensemble.UnknownEngine;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.Plan;
import java.util.List;
import java.util.Set;

/** Reads from an ensemble's addon how its members come and go. */
record MembershipPolicies(DefinitionProfiles profiles) {
  MembershipPolicy of(Ensemble ensemble, List<Plan> plans) {
    DefinitionProfile profile = ensemble.profile();
    Set<String> newcomers = Plan.union(plans, Plan::join);
    // An operator, or an engine that kbguard does not know, may look after its own member list.
    boolean operated = profile.definition().isEmpty();
    boolean leaves =
        operated
            || profile.engine().equals(UnknownEngine.INSTANCE)
            || profile.action("memberLeave").isPresent();
    MembershipPolicy.Growth growth = MembershipPolicy.Growth.VOTES_FIRST;
    if (operated || profile.hasJoinStep()) {
      growth = MembershipPolicy.Growth.CATCHES_UP_FIRST;
    } else if (!newcomers.isEmpty() && profiles.deadlocks(profile)) {
      growth = MembershipPolicy.Growth.DEADLOCKS;
    }
    return new MembershipPolicy(
        growth, leaves, drains(ensemble, plans), profiles.nonVotingJoiners(profile, newcomers));
  }

  private boolean drains(Ensemble ensemble, List<Plan> plans) {
    if (plans.stream().anyMatch(plan -> plan.kind() == Plan.Kind.SHARD_REMOVAL)) {
      return ensemble.profile().action("preTerminate").isPresent()
          || profiles.hasShardRemove(ensemble);
    }
    return !Plan.union(plans, Plan::leave).isEmpty() && ensemble.profile().leaveDrains();
  }
}
