package io.kbguard.engines.hdfs;

import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Explanations;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Verdict;
import java.util.OptionalInt;

/** What DataNodes may do while no single NameNode can tell where the blocks lie. */
record NoActiveNameNode() implements SafetyQuestion {
  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    return OptionalInt.of(-1);
  }

  @Override
  public String outage(EnsembleStatus status) {
    return "no single NameNode is active";
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    if (!plan.leave().isEmpty() || !plan.wipe().isEmpty()) {
      return denial(status, plan);
    }
    if (status.unready().containsAll(plan.down())) {
      return Verdict.SAFE;
    }
    boolean changes = plan.kind() == Plan.Kind.CHANGE || plan.kind() == Plan.Kind.STEP;
    return changes && !status.isElecting()
        ? denial(status, plan).relaxed()
        : Explanations.unlessCure(denial(status, plan), plan, status);
  }

  private static Verdict denial(EnsembleStatus status, Plan plan) {
    if (status.snapshot().status() == Snapshot.Status.SPLIT) {
      return Verdict.deny(
          DenialReason.SPLIT,
          plan.action() + " is unsafe while " + status.snapshot().detail(),
          "Make all but one of them standby");
    }
    return status.isElecting()
        ? Explanations.electing(plan, "HDFS has no active NameNode")
        : Verdict.deny(
            DenialReason.NO_QUORUM,
            plan.action() + " is unsafe while HDFS has no active NameNode",
            "Repair the NameNodes first");
  }
}
