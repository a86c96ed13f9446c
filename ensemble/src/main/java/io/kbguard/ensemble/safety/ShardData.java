package io.kbguard.ensemble.safety;

import java.util.Optional;

/**
 * What one shard holds, which must move to the other shards before it is removed.
 *
 * @param piece what the engine calls the unit that moves
 * @param held how many of those it has
 * @param otherShards how many shards stay, and can take them
 * @param obstacle why they cannot be moved now, as a phrase
 */
public record ShardData(String piece, long held, long otherShards, Optional<String> obstacle) {
  /** Judges the shard's removal, by an addon that drains it first or by one that does not. */
  public Verdict judge(Plan plan, boolean drains) {
    if (held > 0 && (!drains || otherShards == 0)) {
      return Verdict.deny(
          DenialReason.LAST_COPY,
          "%s would destroy the only copies of %s, since %s"
              .formatted(
                  plan.action(),
                  Explanations.count(held, piece),
                  drains ? "no other shard would be left" : "nothing moves them first"),
          "Move them to a shard that stays first");
    }
    return obstacle
        .map(
            phrase ->
                Verdict.deny(
                    DenialReason.SHARD_HANDOVER,
                    plan.action() + " is unsafe while " + phrase,
                    "Mend that first"))
        .orElse(Verdict.SAFE);
  }
}
