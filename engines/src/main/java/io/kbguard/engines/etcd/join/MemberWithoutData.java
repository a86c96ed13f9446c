package io.kbguard.engines.etcd.join;

import io.kbguard.engines.etcd.client.LiveCluster;
import io.kbguard.engines.etcd.client.MemberList;
import io.kbguard.ensemble.join.JoiningPod;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Decides for a member whose volume has no write-ahead log. */
final class MemberWithoutData {
  /** The time that the other pods get to start their etcd, before a backup is restored. */
  private static final Duration RESTORE_WAIT = Duration.ofSeconds(20);

  private static final Duration LONG_WAIT = Duration.ofMinutes(2);

  private final EtcdFiles files;
  private final Optional<Long> vouchedFor;
  private final Instant since = Instant.now();
  private boolean peersHaveRun;

  /** {@code vouchedFor} is the ID of the cluster for which this run has set data aside. */
  MemberWithoutData(EtcdFiles files, Optional<Long> vouchedFor) {
    this.files = files;
    this.vouchedFor = vouchedFor;
  }

  EtcdJoinDecision decide(EtcdPeerView evidence) throws IOException {
    peersHaveRun |=
        evidence.lists().values().stream().anyMatch(list -> !list.startedVoters().isEmpty());
    Optional<LiveCluster> real = evidence.real();
    if (real.isPresent()) {
      return new EtcdJoinDecision.Enter(real.get());
    }
    boolean staged = files.stagedBackup().isPresent();
    if (evidence.isChosenItself() && staged) {
      return new EtcdJoinDecision.Start(
          "has the staged backup that a person chose: starts as it is");
    }
    if (evidence.chosen().isPresent() && !evidence.isChosenItself()) {
      boolean restoring =
          evidence.chosenList().filter(list -> list.startedVoters().isEmpty()).isPresent();
      return staged && restoring
          ? restore()
          : new EtcdJoinDecision.Wait(
              "the chosen pod " + evidence.chosen().get() + " is not live yet");
    }
    if (!evidence.live().isEmpty()) {
      LiveCluster cluster = evidence.live().get(0);
      return !evidence.opposes(cluster) && isCredible(cluster, evidence)
          ? new EtcdJoinDecision.Enter(cluster)
          : new EtcdJoinDecision.Wait(
              "no majority of the pods vouches for a live cluster (there is "
                  + evidence.describeLive()
                  + "), so it may be a stray. "
                  + JoiningPod.HOW_TO_CHOOSE);
    }
    boolean permitted = !evidence.addresses().pod().founders().isEmpty();
    if (staged) {
      return withBackup(evidence, permitted);
    }
    return permitted
        ? new EtcdJoinDecision.Found()
        : new EtcdJoinDecision.Wait(
            "this member has no data and no permit, and "
                + evidence.silence()
                + ". To found a new cluster, run `kbguard permit`");
  }

  /** A restore founds a cluster with a log of its own, so it must not meet one that has run. */
  private EtcdJoinDecision withBackup(EtcdPeerView evidence, boolean permitted) {
    if (peersHaveRun) {
      return new EtcdJoinDecision.Wait(
          "this member has a staged backup, but its peers have a cluster, which lacks quorum. "
              + JoiningPod.HOW_TO_CHOOSE);
    }
    return permitted || evidence.hasHeardEnough(RESTORE_WAIT, since)
        ? restore()
        : new EtcdJoinDecision.Wait(
            "this member has a staged backup, and "
                + evidence.silence()
                + ". It is restored once the other pods exist, and have shown no data for a while. "
                + JoiningPod.HOW_TO_CHOOSE);
  }

  private static EtcdJoinDecision restore() {
    return new EtcdJoinDecision.Start("has a staged backup: left the restore to the start script");
  }

  /** Whether a cluster that most pods do not vouch for is the Component's all the same. */
  private boolean isCredible(LiveCluster cluster, EtcdPeerView evidence) {
    PeerAddresses addresses = evidence.addresses();
    MemberList view = cluster.view();
    if (view.at(addresses.ownHost()).isPresent()
        || Files.exists(files.voterNote())
        || vouchedFor.equals(Optional.of(view.clusterId()))) {
      return true;
    }
    // A database without its log is data too, and gives way only to a majority.
    if (Files.exists(files.snapDir().resolve("db"))
        || !view.members().stream().allMatch(addresses::isOfComponent)) {
      return false;
    }
    List<String> members =
        view.members().stream().flatMap(member -> addresses.podOf(member).stream()).toList();
    // A Component grows at the end of its list, so a cluster that lacks earlier pods is suspect.
    List<String> earlier =
        addresses.pod().peers().stream()
            .takeWhile(host -> !host.equals(addresses.pod().host()))
            .toList();
    return members.size() >= Math.min(evidence.majority(), evidence.pods() - 1)
        || (!earlier.isEmpty() && members.containsAll(earlier))
        || addresses.others().stream()
            .filter(pod -> !members.contains(pod))
            .allMatch(
                pod ->
                    evidence
                        .presentSince()
                        .getOrDefault(pod, Instant.MAX)
                        .isBefore(Instant.now().minus(LONG_WAIT)));
  }
}
