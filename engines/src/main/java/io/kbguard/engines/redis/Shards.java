package io.kbguard.engines.redis;

import com.google.common.collect.Sets;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Explanations;
import io.kbguard.ensemble.safety.Failover;
import io.kbguard.ensemble.safety.LeaderlessMajority;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.ShardData;
import io.kbguard.ensemble.safety.Verdict;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Asks of each shard whether a replica can take over, and of their primaries whether a majority
 * remains to vote for that.
 *
 * @param own the shards that the Component in question has pods in
 * @param works whether any node says that the cluster serves
 */
record Shards(List<Shard> all, List<Shard> own, Map<String, Failover.Bar> barred, boolean works)
    implements SafetyQuestion {
  /**
   * A primary, the members with its data, and the slots that it owns or is half way through.
   *
   * @param isMatched whether a pod stands for the primary. If none does, it may be any that is down
   */
  record Shard(
      String primary, boolean isMatched, Set<String> members, int slots, Set<Integer> openSlots) {
    boolean mayHoldKeys() {
      return slots > 0 || !openSlots.isEmpty();
    }

    EnsembleStatus in(EnsembleStatus status) {
      return status.withSnapshot(status.snapshot().part(members));
    }
  }

  /** A pod of the Component that belongs to no shard with slots counts as a replica that is out. */
  @Override
  public SafetyQuestion narrowedTo(Set<String> pods) {
    Set<String> spare = new HashSet<>(pods);
    all.forEach(shard -> spare.removeAll(shard.members()));
    boolean isLost = spare.equals(pods);
    return new Shards(
        all,
        all.stream()
            .filter(
                shard -> isLost ? !shard.isMatched() : !Collections.disjoint(shard.members(), pods))
            .map(
                shard ->
                    new Shard(
                        shard.primary(),
                        shard.isMatched(),
                        Sets.union(shard.members(), spare),
                        shard.slots(),
                        shard.openSlots()))
            .toList(),
        barred,
        works);
  }

  private Failover failover() {
    return new Failover("node", barred);
  }

  private LeaderlessMajority majority(EnsembleStatus status) {
    Set<String> voters =
        all.stream()
            .filter(each -> each.slots() > 0)
            .map(Shard::primary)
            .collect(Collectors.toSet());
    Set<String> able =
        status.named(voters).stream()
            .filter(MemberStatus::serves)
            .map(MemberStatus::name)
            .collect(Collectors.toSet());
    return new LeaderlessMajority("shard", "vote on a failover", voters, able, voters.size(), 1);
  }

  @Override
  public OptionalInt failuresTolerated(EnsembleStatus status) {
    return works
        ? Stream.concat(
                Stream.of(majority(status).failuresTolerated(status)),
                own.stream()
                    .filter(Shard::mayHoldKeys)
                    .map(shard -> failover().failuresTolerated(shard.in(status))))
            .flatMapToInt(OptionalInt::stream)
            .min()
        : OptionalInt.of(-1);
  }

  @Override
  public Verdict judge(EnsembleStatus status, Plan plan) {
    if (plan.kind() == Plan.Kind.SWITCHOVER) {
      return own.stream()
          .max(
              Comparator.comparing(
                  each -> plan.candidate().filter(each.members()::contains).isPresent()))
          .map(shard -> failover().judge(shard.in(status), plan))
          .orElseGet(() -> Explanations.noCandidate(plan, "it is in no shard", List.of()));
    }
    Verdict verdict = Verdict.SAFE;
    for (Shard shard : own.stream().filter(Shard::mayHoldKeys).toList()) {
      verdict =
          verdict.and(
              () ->
                  plan.kind() != Plan.Kind.REBUILD && plan.leave().containsAll(shard.members())
                      ? data(List.of(shard), status).judge(plan, false)
                      : failover().judge(shard.in(status), plan));
    }
    // A primary that is scaled in hands over first, so its shard keeps its vote.
    return verdict.and(() -> majority(status).judge(status, plan.removing(Set.of())));
  }

  @Override
  public Optional<Verdict> judgeShardRemoval(EnsembleStatus status, Plan plan) {
    List<Shard> removed =
        own.stream()
            .filter(each -> !each.isMatched() || plan.leave().contains(each.primary()))
            .toList();
    return Optional.of(data(removed, status).judge(plan, status.membership().drains()));
  }

  /** {@code redis-cli --cluster rebalance} refuses a cluster with any open slot or lost primary. */
  private ShardData data(List<Shard> removed, EnsembleStatus status) {
    int slots = removed.stream().mapToInt(Shard::slots).sum();
    Optional<String> open =
        (slots > 0 ? all : removed)
            .stream()
                .flatMap(shard -> shard.openSlots().stream())
                .findFirst()
                .map(slot -> "the slot " + slot + " is half migrated");
    LeaderlessMajority primaries = majority(status);
    Optional<String> lost =
        Sets.difference(primaries.voters(), primaries.able()).stream()
            .filter(name -> slots > 0)
            .min(Comparator.naturalOrder())
            .map(name -> "the primary " + name + " does not serve");
    Set<String> leaving = removed.stream().map(Shard::primary).collect(Collectors.toSet());
    return new ShardData(
        "slot",
        slots,
        Sets.difference(primaries.voters(), Sets.union(leaving, status.going())).size(),
        open.or(() -> lost));
  }
}
