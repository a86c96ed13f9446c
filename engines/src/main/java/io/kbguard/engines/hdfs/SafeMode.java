package io.kbguard.engines.hdfs;

import io.kbguard.ensemble.safety.DataCopies;
import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Verdict;

/** A NameNode in safe mode copies no block, so no DataNode may leave. */
record SafeMode(boolean isOn) implements SafetyQuestion {
  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    return !isOn || DataCopies.destroyed(status, plan).isEmpty()
        ? Verdict.SAFE
        : Verdict.deny(
            DenialReason.SAFE_MODE,
            plan.action()
                + " is unsafe while the NameNode is in safe mode, in which no block is copied",
            "Retry when safe mode has ended");
  }
}
