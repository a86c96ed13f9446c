package io.kbguard.engines.mongodb;

import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.ShardData;
import io.kbguard.ensemble.safety.Verdict;
import java.util.Optional;

/**
 * Judges the removal of a shard by the config servers' word.
 *
 * @param data empty if they did not answer
 */
record ShardRemoval(Optional<ShardData> data) implements SafetyQuestion {
  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    return Verdict.SAFE;
  }

  @Override
  public Optional<Verdict> judgeShardRemoval(EnsembleStatus status, Plan plan) {
    if (data.isEmpty()) {
      return Optional.of(
          Verdict.deny(
              DenialReason.SILENT,
              plan.action() + " cannot be judged, since no primary of the config servers answers",
              "Repair the config servers first"));
    }
    ShardData held = data.get();
    Optional<String> obstacle =
        held.obstacle()
            .or(
                () ->
                    Optional.of("the shard has no primary to hand its data over")
                        .filter(phrase -> held.held() > 0 && !status.snapshot().isLed()));
    return Optional.of(
        new ShardData(held.piece(), held.held(), held.otherShards(), obstacle)
            .judge(plan, status.membership().drains()));
  }
}
