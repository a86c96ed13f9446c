package io.kbguard.ensemble.etcd;

import io.kbguard.ensemble.Survey;
import io.kbguard.ensemble.join.Disk;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.Pod;
import io.kbguard.ensemble.join.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The join step for an etcd pod. A new member enters as a learner, which costs the cluster no
 * quorum, and memberJoin promotes it. After each change the step looks at the cluster afresh.
 */
public final class EtcdJoin implements JoinStep {
  private final PeerAddresses addresses;
  private final Pod pod;
  private final EtcdFiles files;
  private final Optional<EtcdClient> client;
  private final Progress progress;
  private final Disk disk;
  private final Instant doubtUntil = Instant.now().plus(Duration.ofMinutes(2));
  private final List<String> done = new ArrayList<>();

  /** {@code client} is empty if the cluster needs a certificate that the pod was not given. */
  public EtcdJoin(
      PeerAddresses addresses, EtcdFiles files, Optional<EtcdClient> client, Progress progress) {
    this.addresses = addresses;
    this.pod = addresses.pod();
    this.files = files;
    this.client = client;
    this.progress = progress;
    this.disk = new Disk(progress);
  }

  @Override
  public String run() throws JoinException, IOException, InterruptedException {
    Optional<String> result = attempt();
    while (result.isEmpty()) {
      result = attempt();
    }
    done.add(result.get());
    return "etcd member " + pod.name() + " " + String.join("; ", done);
  }

  /** Takes one step, and returns the outcome once there is nothing more to do. */
  private Optional<String> attempt() throws JoinException, IOException, InterruptedException {
    Optional<Path> wal = files.wal();
    if (wal.isEmpty() && files.hasStagedBackup()) {
      return startAsIs("has a staged backup: left the restore to the start script");
    }
    if (client.isEmpty()) {
      if (wal.isPresent()) {
        return startAsIs("has data, and no certificate to ask its peers with: starts as it is");
      }
      throw new JoinException(
          "TLS is on, but this container has no certificate, because the kbguard server did not see"
              + " the pod being created. Delete the pod once the server runs");
    }
    Survey<Membership> survey = client.get().survey(others());
    if (wal.isPresent()) {
      return withData(wal.get(), survey);
    }
    if (survey.answers().isEmpty()) {
      return withoutPeers(survey);
    }
    if (isSplit(survey)) {
      return waitBecause("the peers belong to different clusters; remove the stray ones");
    }
    return enter(client.get(), survey.answers().get(0));
  }

  private List<String> others() {
    return pod.peers().stream().filter(host -> !host.equals(pod.host())).toList();
  }

  /**
   * Whether peers are up, and none of them knows this member. Were it removed, it would exit at
   * each start, and this step would not run again. But their lists may be stale, and its vote may
   * be what they lack, so the doubt lasts only for a while.
   */
  private boolean seemsRemoved(Identity identity) throws InterruptedException {
    if (Instant.now().isAfter(doubtUntil)) {
      return false;
    }
    List<Membership> lists = client.orElseThrow().glance(others()).answers();
    return !lists.isEmpty() && lists.stream().noneMatch(list -> list.has(identity));
  }

  private static boolean isSplit(Survey<Membership> survey) {
    return survey.answers().stream().map(Membership::clusterId).distinct().count() > 1;
  }

  private Optional<String> withData(Path wal, Survey<Membership> survey)
      throws IOException, InterruptedException {
    Optional<Identity> identity = Identity.in(wal);
    if (survey.answers().isEmpty()) {
      if (identity.isPresent() && seemsRemoved(identity.get())) {
        return waitBecause("the peers do not list this member, and have no quorum to confirm that");
      }
      return startAsIs("has data, and " + survey.silence() + ": starts as it is");
    }
    if (identity.isEmpty() || isSplit(survey)) {
      return startAsIs("has data that cannot be matched with one live cluster: starts as it is");
    }
    if (survey.answers().stream().anyMatch(cluster -> cluster.has(identity.get()))) {
      return startAsIs("has data, and the live cluster lists it: starts as it is");
    }
    boolean foreign = survey.answers().get(0).clusterId() != identity.get().clusterId();
    done.add(
        (foreign ? "had the data of another cluster" : "had data, but was removed from the cluster")
            + ": moved it to "
            + moveDataAside());
    return Optional.empty();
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

  private Optional<String> withoutPeers(Survey<Membership> survey)
      throws IOException, InterruptedException, JoinException {
    List<String> founders = pod.founders();
    if (founders.isEmpty()) {
      return waitBecause(
          "this member has no data and no permit, and "
              + survey.silence()
              + ". To found a new cluster, run `kbguard permit`");
    }
    configure("new", founders.stream().map(addresses::hostOf).toList());
    return Optional.of("has no data, and a permit: founds a cluster of " + founders.size());
  }

  private Optional<String> enter(EtcdClient etcd, Membership cluster)
      throws IOException, InterruptedException, JoinException {
    Optional<Membership.Member> entry = cluster.at(addresses.ownHost());
    if (entry.isPresent() && !entry.get().started()) {
      configure("existing", cluster.members().stream().map(Membership.Member::host).toList());
      return Optional.of(
          "starts as a "
              + (entry.get().learner() ? "learner" : "voter")
              + " of the live cluster of "
              + cluster.members().size());
    }
    if (entry.isPresent()) {
      // No memberJoin follows for a wiped member, so a voter must come back as one.
      if (!entry.get().learner()) {
        disk.write(files.voterNote(), "");
      }
      return change(
          "remove its old entry",
          "has lost its data: removed its old entry",
          () -> etcd.remove(cluster, entry.get()));
    }
    boolean learner = !Files.exists(files.voterNote());
    Optional<Membership.Member> rival =
        cluster.members().stream().filter(Membership.Member::learner).findFirst();
    if (learner && rival.isPresent()) {
      return waitBecause("the learner " + rival.get().host() + " must be promoted first");
    }
    return change(
        "add itself",
        "was not listed: added itself",
        () -> etcd.add(cluster, addresses.ownUrl(cluster), learner));
  }

  private interface Change {
    void make() throws IOException;
  }

  private Optional<String> change(String aim, String outcome, Change change)
      throws InterruptedException, JoinException {
    progress.checkpoint(aim);
    try {
      change.make();
    } catch (EtcdClient.NotAllowedException e) {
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
    disk.removeNote(files.voterNote());
    disk.write(files.overrides(), addresses.overrides(hosts));
    disk.write(files.config(), files.configText(state));
  }

  private Optional<String> startAsIs(String outcome) throws IOException {
    disk.removeNote(files.overrides());
    return Optional.of(outcome);
  }

  private Optional<String> waitBecause(String reason) throws InterruptedException {
    progress.waiting(reason);
    return Optional.empty();
  }
}
