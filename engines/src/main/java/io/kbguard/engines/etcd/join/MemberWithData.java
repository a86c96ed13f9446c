package io.kbguard.engines.etcd.join;

import io.kbguard.engines.etcd.client.LiveCluster;
import io.kbguard.engines.etcd.client.MemberList;
import io.kbguard.engines.etcd.client.RaftStatus;
import io.kbguard.engines.etcd.storage.RaftLog;
import io.kbguard.engines.etcd.storage.WalMetadata;
import io.kbguard.ensemble.join.JoiningPod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Decides for a member whose volume has a write-ahead log. */
final class MemberWithData {
  /** The time that the other pods get to start their etcd, before a sole voter goes on alone. */
  private static final Duration SOLE_VOTER_WAIT = Duration.ofSeconds(30);

  /** Shorter, so that a volume that knows more voters starts before one that knows only itself. */
  private static final Duration SHORT_WAIT = Duration.ofSeconds(12);

  private static final Duration LONG_WAIT = Duration.ofMinutes(2);

  /**
   * Why the data cannot serve in a cluster.
   *
   * @param conceded whether the volume itself shows that it holds nothing that the cluster lacks
   */
  private record DataFlaw(String text, boolean conceded) {}

  private final Optional<WalMetadata> identity;
  private final RaftLog log;
  private final EtcdPeers peers;
  private final Instant since = Instant.now();

  /** Whether a peer has shown more voters. That stays true if the peer goes down again. */
  private boolean outgrown;

  /** {@code identity} is empty if the head of the log is damaged. */
  MemberWithData(Optional<WalMetadata> identity, RaftLog log, EtcdPeers peers) {
    this.identity = identity;
    this.log = log;
    this.peers = peers;
  }

  EtcdJoinDecision decide(EtcdPeerView evidence) {
    if (evidence.isChosenItself()) {
      return new EtcdJoinDecision.Start("has the data that a person chose: starts as it is");
    }
    Optional<LiveCluster> real = evidence.real();
    if (real.isPresent()) {
      return besideRealCluster(real.get(), evidence);
    }
    // etcd can rebuild some of what is lost, and its vote may be needed. So this wait has an end.
    if ((identity.isEmpty() || !log.isWhole()) && Instant.now().isBefore(since.plus(LONG_WAIT))) {
      return new EtcdJoinDecision.Wait(
          "a part of this member's data is lost, and no majority is live");
    }
    if (identity.isEmpty()) {
      return new EtcdJoinDecision.Start(
          "has a damaged log, and no majority is live: starts as it is");
    }
    if (evidence.chosen().isPresent()) {
      return evidence.chosenList().filter(list -> list.has(identity.get())).isPresent()
          ? new EtcdJoinDecision.Start("has data of the chosen pod's cluster: starts as it is")
          : new EtcdJoinDecision.Wait(
              "the chosen pod " + evidence.chosen().get() + " is not live yet");
    }
    return besideMinority(identity.get(), evidence)
        .or(() -> asAnotherPodsCopy(identity.get(), evidence))
        .or(() -> asPossibleOldCopy(identity.get(), evidence))
        .or(() -> asPossiblyRemoved(identity.get(), evidence))
        .orElseGet(() -> startWithoutMajority(identity.get(), evidence));
  }

  private EtcdJoinDecision besideRealCluster(LiveCluster cluster, EtcdPeerView evidence) {
    Optional<DataFlaw> flaw = flawIn(cluster, evidence);
    if (flaw.isEmpty()) {
      return new EtcdJoinDecision.Start("has data, and the live cluster lists it: starts as it is");
    }
    if (evidence.chosen().isEmpty() && cluster.view().unused() && log.hasWrites()) {
      return new EtcdJoinDecision.Wait(
          "a majority of the pods runs a cluster that has never taken a write, and this member's"
              + " data has writes. "
              + JoiningPod.HOW_TO_CHOOSE);
    }
    return new EtcdJoinDecision.SetAside(flaw.get().text(), cluster);
  }

  /** This pod's own voice may complete a majority, as it must when 1 grows to 3 on kept volumes. */
  private Optional<EtcdJoinDecision> besideMinority(WalMetadata own, EtcdPeerView evidence) {
    for (LiveCluster cluster : evidence.live()) {
      Optional<DataFlaw> flaw = flawIn(cluster, evidence).filter(DataFlaw::conceded);
      if (flaw.isEmpty()) {
        continue;
      }
      if (cluster.voters().size() + 1 >= evidence.majority() && !evidence.opposes(cluster)) {
        return Optional.of(new EtcdJoinDecision.SetAside(flaw.get().text(), cluster));
      }
      if (!cluster.view().has(own)) {
        return Optional.of(
            new EtcdJoinDecision.Wait(
                "this member was removed, but no majority of the pods vouches for the live cluster"
                    + " yet. "
                    + JoiningPod.HOW_TO_CHOOSE));
      }
    }
    return Optional.empty();
  }

  /** Two processes under one ID could vote twice. */
  private static Optional<EtcdJoinDecision> asAnotherPodsCopy(
      WalMetadata own, EtcdPeerView evidence) {
    return evidence.lists().values().stream()
        .filter(list -> list.has(own))
        .flatMap(list -> list.withId(own.memberId()).stream())
        .filter(entry -> isAnotherPods(entry, evidence))
        .findFirst()
        .map(
            entry ->
                new EtcdJoinDecision.Wait(
                    "this volume is a copy of that of "
                        + entry.host()
                        + ", and no majority is live"));
  }

  private static boolean isAnotherPods(MemberList.Member entry, EtcdPeerView evidence) {
    return !entry.name().equals(evidence.addresses().pod().name())
        && evidence.addresses().podOf(entry).isPresent();
  }

  /**
   * A volume with far fewer voters than there are pods is in the middle of a scale-out, or it is a
   * stray or an old copy. Then it would elect a leader, and take writes beside the real cluster.
   */
  private Optional<EtcdJoinDecision> asPossibleOldCopy(WalMetadata own, EtcdPeerView evidence) {
    int voters = log.voters().size();
    if (!log.electsApart(own.memberId(), evidence.pods())) {
      return Optional.empty();
    }
    String doubt =
        "this member's data knows %d of %d pods as voters".formatted(voters, evidence.pods());
    outgrown |= evidence.lists().values().stream().anyMatch(list -> outgrows(list, own));
    if (outgrown) {
      return Optional.of(
          new EtcdJoinDecision.Wait(
              doubt
                  + ", and a peer knows more, but no majority is live. "
                  + JoiningPod.HOW_TO_CHOOSE));
    }
    boolean confirmed = evidence.live().stream().anyMatch(cluster -> cluster.view().has(own));
    return confirmed || evidence.hasHeardEnough(voters == 1 ? SOLE_VOTER_WAIT : SHORT_WAIT, since)
        ? Optional.empty()
        : Optional.of(
            new EtcdJoinDecision.Wait(
                doubt
                    + ", so it may be out of date. It starts once the other pods exist, and have"
                    + " shown no data for a while. "
                    + JoiningPod.HOW_TO_CHOOSE));
  }

  /** Raft is safe across one change of voters, unless this member needs no vote but its own. */
  private boolean outgrows(MemberList list, WalMetadata own) {
    if (list.clusterId() != own.clusterId()) {
      return list.startedVoters().size() > log.voters().size();
    }
    long unknown =
        list.voterIds().stream()
            .filter(id -> !log.voters().contains(id) && !log.removed().contains(id))
            .count();
    return unknown >= Math.min(2, log.voters().size());
  }

  /**
   * A removed member exits at each start. But its peers' lists may be stale, and its vote may be
   * what the real cluster lacks, so the doubt lasts only for a while.
   */
  private Optional<EtcdJoinDecision> asPossiblyRemoved(WalMetadata own, EtcdPeerView evidence) {
    boolean outnumbered = evidence.lists().size() >= evidence.majority();
    List<MemberList> lists =
        evidence.lists().values().stream()
            .filter(list -> outnumbered || list.clusterId() == own.clusterId())
            .toList();
    boolean growing =
        lists.stream()
            .flatMap(list -> list.members().stream())
            .anyMatch(MemberList.Member::learner);
    Duration time = evidence.live().isEmpty() || growing ? LONG_WAIT : SHORT_WAIT;
    boolean unlisted = !lists.isEmpty() && lists.stream().noneMatch(list -> list.has(own));
    if (unlisted && Instant.now().isBefore(since.plus(time))) {
      return Optional.of(
          new EtcdJoinDecision.Wait(
              "the peers do not list this member, and no majority confirms that"));
    }
    return log.removed().contains(own.memberId())
            && evidence.live().stream().noneMatch(cluster -> cluster.view().has(own))
            && Instant.now().isBefore(since.plus(LONG_WAIT))
        ? Optional.of(
            new EtcdJoinDecision.Wait("this member was removed, and " + evidence.silence()))
        : Optional.empty();
  }

  private static EtcdJoinDecision startWithoutMajority(WalMetadata own, EtcdPeerView evidence) {
    if (evidence.live().isEmpty()) {
      return new EtcdJoinDecision.Start(
          "has data, and " + evidence.silence() + ": starts as it is");
    }
    return new EtcdJoinDecision.Start(
        evidence.live().stream().allMatch(cluster -> cluster.view().has(own))
            ? "has data, and the live cluster lists it: starts as it is"
            : "has data, and no majority of the pods vouches for another live cluster ("
                + evidence.describeLive()
                + "): starts as it is. "
                + JoiningPod.HOW_TO_CHOOSE);
  }

  private Optional<DataFlaw> flawIn(LiveCluster cluster, EtcdPeerView evidence) {
    if (identity.isEmpty()) {
      return Optional.of(new DataFlaw("had a damaged log", false));
    }
    if (cluster.view().clusterId() != identity.get().clusterId()) {
      return Optional.of(new DataFlaw("had the data of another cluster", false));
    }
    long id = identity.get().memberId();
    Optional<MemberList.Member> entry = cluster.view().withId(id);
    if (entry.isEmpty()) {
      return Optional.of(
          new DataFlaw("had data, but was removed from the cluster", !log.voters().contains(id)));
    }
    if (isAnotherPods(entry.get(), evidence)) {
      return Optional.of(new DataFlaw("had a copy of the data of " + entry.get().host(), true));
    }
    if (!log.isWhole()) {
      return Optional.of(new DataFlaw("had lost a part of its data", true));
    }
    if (log.voters().contains(id) && outgrows(cluster.view(), identity.get())) {
      return Optional.of(new DataFlaw("had data from when the cluster was smaller", true));
    }
    List<RaftStatus> states = peers.raftStatus(cluster);
    if (states.stream().anyMatch(state -> log.endsBefore(state.acknowledgedBy(id)))) {
      return Optional.of(new DataFlaw("had an older copy of its data", true));
    }
    // Founding again under the same names gives the same IDs.
    boolean ahead =
        !states.isEmpty() && states.stream().allMatch(state -> state.committed() < log.committed());
    return ahead || (!entry.get().started() && log.hasWrites())
        ? Optional.of(
            new DataFlaw("had entries that the live cluster lacks", entry.get().learner()))
        : Optional.empty();
  }
}
