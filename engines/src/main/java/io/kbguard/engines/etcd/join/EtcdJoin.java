package io.kbguard.engines.etcd.join;

import static java.util.Objects.requireNonNull;

import io.kbguard.engines.etcd.client.EtcdClient;
import io.kbguard.engines.etcd.client.LiveCluster;
import io.kbguard.engines.etcd.client.MemberList;
import io.kbguard.engines.etcd.client.NotAllowedException;
import io.kbguard.engines.etcd.storage.RaftLog;
import io.kbguard.engines.etcd.storage.WalMetadata;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.JoiningPod;
import io.kbguard.ensemble.join.VolumeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The join step for an etcd pod. A new member enters as a learner, which costs the cluster no
 * quorum, and memberJoin promotes it. After each change the step looks at the cluster afresh.
 */
public final class EtcdJoin implements JoinStep {
  /** The kubelet restarts a container that has run for this long without a growing delay. */
  private static final Duration LONGEST_DOUBT = Duration.ofMinutes(10);

  private static final Duration TURN = Duration.ofSeconds(20);

  private final PeerAddresses addresses;
  private final JoiningPod pod;
  private final EtcdFiles files;
  private final Optional<EtcdClient> client;
  private final JoinProgress progress;
  private final VolumeFiles disk;
  private final List<String> done = new ArrayList<>();
  private final Map<Long, Instant> turns = new HashMap<>();

  /** {@code client} is empty if the cluster needs a certificate that the pod was not given. */
  public EtcdJoin(
      PeerAddresses addresses,
      EtcdFiles files,
      Optional<EtcdClient> client,
      JoinProgress progress) {
    this.addresses = addresses;
    this.pod = addresses.pod();
    this.files = files;
    this.client = client;
    this.progress = progress;
    this.disk = new VolumeFiles(progress);
  }

  @Override
  public String run() throws JoinException, IOException, InterruptedException {
    VolumeFiles.restrict(requireNonNull(files.overrides().toAbsolutePath().getParent()), false);
    VolumeFiles.restrict(files.config(), true);
    String outcome = client.isPresent() ? join(new EtcdPeers(addresses, client.get())) : unheard();
    done.add(outcome);
    return "etcd member " + pod.name() + " " + String.join("; ", done);
  }

  private String unheard() throws JoinException, IOException {
    Optional<Path> wal = files.wal();
    if (wal.isPresent() && !needsPeersWord(wal.get())) {
      return startAsIs("has data, and no certificate to ask its peers with: starts as it is");
    }
    throw new JoinException(
        "TLS is on, but this container has no certificate, because the kbguard server did not see"
            + " the pod being created. Delete the pod once the server runs");
  }

  private boolean needsPeersWord(Path wal) throws IOException {
    RaftLog log = RaftLog.read(files.walDir(), files.snapDir());
    return !pod.chosen().equals(Optional.of(pod.name()))
        && WalMetadata.in(wal)
            .filter(own -> log.electsApart(own.memberId(), addresses.others().size() + 1))
            .isPresent();
  }

  private String join(EtcdPeers peers) throws JoinException, IOException, InterruptedException {
    Optional<Long> vouchedFor = Optional.empty();
    Optional<Path> wal = files.wal();
    if (wal.isPresent()) {
      EtcdJoinDecision decision = judgeData(wal.get(), peers);
      if (decision instanceof EtcdJoinDecision.Start start) {
        return startAsIs(start.outcome());
      }
      EtcdJoinDecision.SetAside aside = (EtcdJoinDecision.SetAside) decision;
      done.add(aside.cause() + ": moved it to " + moveDataAside());
      vouchedFor = Optional.of(aside.cluster().view().clusterId());
    }
    MemberWithoutData member = new MemberWithoutData(files, vouchedFor);
    Optional<String> outcome = Optional.empty();
    while (outcome.isEmpty()) {
      EtcdJoinDecision decision = member.decide(peers.ask());
      if (decision instanceof EtcdJoinDecision.Start start) {
        outcome = Optional.of(startAsIs(start.outcome()));
      } else if (decision instanceof EtcdJoinDecision.Enter enter) {
        outcome = enter(client.orElseThrow(), peers, enter.cluster());
      } else if (decision instanceof EtcdJoinDecision.Wait wait) {
        outcome = waitBecause(wait.reason());
      } else {
        outcome = found();
      }
    }
    return outcome.get();
  }

  /** Waits until the member can start, or its data must give way. */
  private EtcdJoinDecision judgeData(Path wal, EtcdPeers peers)
      throws JoinException, IOException, InterruptedException {
    RaftLog log = RaftLog.read(files.walDir(), files.snapDir());
    MemberWithData member = new MemberWithData(WalMetadata.in(wal), log, peers);
    Instant end = Instant.now().plus(LONGEST_DOUBT);
    EtcdJoinDecision decision = member.decide(peers.ask());
    while (decision instanceof EtcdJoinDecision.Wait wait) {
      // Only a new container sees a new list of pods, as after a scale-out that was undone.
      if (Instant.now().isAfter(end)) {
        throw new JoinException(wait.reason());
      }
      progress.waiting(wait.reason());
      decision = member.decide(peers.ask());
    }
    return decision;
  }

  /** The WAL goes last, so that a crash before that leaves the same case to the next run. */
  private Path moveDataAside() throws IOException {
    Path wal = files.walDir();
    Path aside = Files.exists(files.dataDir()) ? disk.moveAside(files.dataDir()) : wal;
    if (Files.exists(wal)) {
      disk.moveAside(wal);
    }
    return aside;
  }

  private Optional<String> found() throws IOException, JoinException {
    List<String> founders = pod.founders();
    if (founders.isEmpty()) {
      return Optional.empty();
    }
    configure("new", founders.stream().map(addresses::hostOf).toList());
    return Optional.of("has no data, and a permit: founds a cluster of " + founders.size());
  }

  private Optional<String> enter(EtcdClient etcd, EtcdPeers peers, LiveCluster live)
      throws IOException, InterruptedException, JoinException {
    MemberList cluster = live.view();
    Optional<MemberList.Member> entry = cluster.at(addresses.ownHost());
    // A member can confirm entries before it announces its start, and the leader remembers that.
    if (entry.isPresent()
        && !entry.get().started()
        && peers.raftStatus(live).stream()
            .allMatch(state -> state.acknowledgedBy(entry.get().id()) == 0)) {
      Optional<MemberList.Member> earlier = startingEarlier(cluster, entry.get());
      if (earlier.isPresent()) {
        return waitBecause("the new member " + earlier.get().host() + " starts first");
      }
      for (Optional<Path> backup = files.stagedBackup();
          backup.isPresent();
          backup = files.stagedBackup()) {
        done.add("had a staged backup: moved it to " + disk.moveAside(backup.get()));
      }
      configure("existing", cluster.members().stream().map(MemberList.Member::host).toList());
      return Optional.of(
          "starts as a "
              + (entry.get().learner() ? "learner" : "voter")
              + " of the live cluster of "
              + cluster.members().size());
    }
    if (entry.isPresent()) {
      // No memberJoin follows for a wiped member, so a voter must come back as one.
      if (!entry.get().learner()) {
        disk.writeReadOnly(files.voterNote(), "");
      }
      return change(
          "remove its old entry",
          "has lost its data: removed its old entry",
          () -> etcd.remove(cluster, entry.get()));
    }
    boolean learner = !Files.exists(files.voterNote());
    Optional<MemberList.Member> rival =
        cluster.members().stream().filter(MemberList.Member::learner).findFirst();
    if (learner && rival.isPresent()) {
      return waitBecause("the learner " + rival.get().host() + " must be promoted first");
    }
    return change(
        "add itself",
        "was not listed: added itself",
        () -> etcd.add(cluster, addresses.ownUrl(cluster), learner));
  }

  /**
   * Two new members that start together can wait for ever for each other's version. So they take
   * turns, in the order of their hosts. One that does not come holds up no other for long.
   */
  private Optional<MemberList.Member> startingEarlier(MemberList cluster, MemberList.Member own) {
    return cluster.members().stream()
        .filter(other -> !other.started() && other.host().compareTo(own.host()) < 0)
        .filter(
            other ->
                turns
                    .computeIfAbsent(other.id(), id -> Instant.now().plus(TURN))
                    .isAfter(Instant.now()))
        .findFirst();
  }

  private interface MembershipChange {
    void make() throws IOException;
  }

  private Optional<String> change(String aim, String outcome, MembershipChange change)
      throws InterruptedException, JoinException {
    progress.checkpoint(aim);
    try {
      change.make();
    } catch (NotAllowedException e) {
      throw new JoinException(
          "etcd does not let this member "
              + aim
              + " ("
              + e.getMessage()
              + "); the definition needs variables for an account with the root role");
    } catch (IOException e) {
      return waitBecause("it could not " + aim + " yet: " + e.getMessage());
    }
    progress.checkpoint(outcome);
    done.add(outcome);
    return Optional.empty();
  }

  private void configure(String state, List<String> hosts) throws IOException, JoinException {
    // Without a WAL, what a failed start or a half-lost volume has left cannot be trusted.
    if (Files.exists(files.dataDir().resolve("member"))) {
      disk.moveAside(files.dataDir());
    }
    disk.writeReadOnly(files.overrides(), addresses.overrides(hosts));
    disk.write(files.config(), files.configText(state));
    disk.removeNote(files.voterNote());
  }

  private String startAsIs(String outcome) throws IOException {
    disk.removeNote(files.overrides());
    return outcome;
  }

  private Optional<String> waitBecause(String reason) throws InterruptedException {
    progress.waiting(reason);
    return Optional.empty();
  }
}
