package io.kbguard.engines.zookeeper.join;

import io.kbguard.engines.zookeeper.client.ZooKeeperClient;
import io.kbguard.engines.zookeeper.config.QuorumConfig;
import io.kbguard.engines.zookeeper.config.ServerEntry;
import io.kbguard.engines.zookeeper.config.ZooCfg;
import io.kbguard.engines.zookeeper.join.ZooKeeperPeerView.LiveEnsemble;
import io.kbguard.engines.zookeeper.storage.DataFolders;
import io.kbguard.engines.zookeeper.storage.StoredData;
import io.kbguard.engines.zookeeper.storage.VolumeStamp;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.JoiningPod;
import io.kbguard.ensemble.join.VolumeFiles;
import io.kbguard.ensemble.probe.MemberEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The join step for a pod of the Pravega operator. The operator's start script founds and registers
 * by itself, but skips both once its files exist. This step repairs those files, and moves aside
 * data that a majority contradicts.
 */
public final class PravegaJoin implements JoinStep {
  private static final long FOUNDER = 1;
  private static final String AWAITS_OTHERS =
      ", and other pods have volumes: waits for them as an observer. To found a new ensemble"
          + " instead, delete the PVCs of all pods";
  private static final String NEW = " has not started before: left it to the operator's script";

  private final String pod;
  private final Path conf;
  private final Path data;
  private final Path configFile;
  private final Path listFile;
  private final MemberClaims claims;
  private final Path claimNote;
  private final JoinProgress progress;
  private final VolumeFiles disk;

  public PravegaJoin(String pod, Path conf, Path data, MemberClaims claims, JoinProgress progress) {
    this.pod = pod;
    this.conf = conf;
    this.data = data;
    this.configFile = data.resolve("conf/zoo.cfg");
    this.listFile = data.resolve("zoo.cfg.dynamic");
    this.claims = claims;
    this.claimNote = data.resolve("kbguard/claim");
    this.progress = progress;
    this.disk = new VolumeFiles(progress);
  }

  @Override
  public String run() throws JoinException, IOException, InterruptedException {
    long id =
        JoiningPod.ordinalIn(pod)
                .orElseThrow(
                    () ->
                        new JoinException(
                            "the pod's name, " + pod + ", does not end in an ordinal"))
            + 1;
    String server = "ZooKeeper server " + id;
    Optional<ZooCfg> config = VolumeFiles.read(configFile).map(ZooCfg::new);
    ZooCfg env = environment();
    if (config.isEmpty() && (id != FOUNDER || env.get("DOMAIN").isEmpty())) {
      return server + NEW;
    }
    String domain =
        env.get("DOMAIN")
            .orElseThrow(
                () ->
                    new JoinException(
                        conf.resolve("env.sh")
                            + " sets no DOMAIN, so this is not a pod of the Pravega operator"));
    int clientPort = env.port("CLIENT_PORT");
    String ports =
        env.get("QUORUM_PORT").orElse("2888") + ":" + env.get("LEADER_PORT").orElse("3888");
    Optional<ZooCfg> settings = config.isPresent() ? config : operatorsConfig();
    String client = settings.isPresent() ? settings.get().clientAddress() : "";
    ServerEntry self =
        new ServerEntry(
            id,
            pod + "." + domain,
            ports,
            true,
            client.isEmpty() ? String.valueOf(clientPort) : client);
    JoiningPod member =
        new JoiningPod(pod, hosts(env.number("CLUSTER_SIZE", 3, MemberEntry.MOST), domain), conf);
    String outcome =
        config.isPresent()
            ? repair(config.get(), member, self, clientPort)
            : keepFromFounding(member, self, clientPort);
    if (isOnNewClaim()) {
      disk.writeReadOnly(claimNote, claims.replacement() + "\n");
    }
    return server + outcome;
  }

  /** A replacement PVC stays newer than the others, so the step notes that it has run on it. */
  private boolean isOnNewClaim() throws IOException {
    return !claims.replacement().isEmpty()
        && !VolumeFiles.read(claimNote).orElse("").strip().equals(claims.replacement());
  }

  /**
   * Returns a list in which only the other pods that have a volume vote. With it, the server runs
   * and so lets them be created, elects nobody, and takes over the list of the first one that
   * starts.
   */
  private Optional<QuorumConfig> listOfClaimedPods(JoiningPod member, ServerEntry self) {
    List<ServerEntry> voters =
        claims.ordinals().stream()
            .filter(ordinal -> ordinal < member.peers().size())
            .map(
                ordinal ->
                    new ServerEntry(
                        ordinal + 1L, member.peers().get(ordinal), self.ports(), false, ""))
            .toList();
    return voters.isEmpty()
        ? Optional.empty()
        : Optional.of(QuorumConfig.of(voters.stream()).with(self));
  }

  /** The operator's script may found a second ensemble on the first pod's empty volume. */
  private String keepFromFounding(JoiningPod member, ServerEntry self, int port)
      throws IOException, InterruptedException {
    ComponentHosts names = new ComponentHosts(member, QuorumConfig.NONE, QuorumConfig.NONE);
    Optional<QuorumConfig> known =
        new ZooKeeperPeerView(
                names,
                new ZooKeeperClient(port, Optional.empty()).peers(names.others(), any -> self))
            .newestListWith(self.id());
    Optional<ZooCfg> settings = operatorsConfig();
    Optional<QuorumConfig> list =
        known.map(each -> each.with(self)).or(() -> listOfClaimedPods(member, self));
    if (list.isEmpty() || settings.isEmpty()) {
      return NEW;
    }
    disk.write(data.resolve("myid"), self.id() + "\n");
    disk.write(listFile, list.get().text());
    disk.write(configFile, settings.get().withListFile(listFile));
    return known
        .map(
            each ->
                " has lost its files: follows the other pods (" + each.ids() + ") as an observer")
        .orElse(" has no files" + AWAITS_OTHERS);
  }

  private String repair(ZooCfg config, JoiningPod member, ServerEntry self, int clientPort)
      throws IOException, InterruptedException, JoinException {
    long id = self.id();
    QuorumConfig saved = config.members().orElse(QuorumConfig.NONE);
    DataFolders folders = new DataFolders(data, config.path("dataLogDir").orElse(data));
    StoredData stored = seesLogs(folders) ? StoredData.read(folders) : StoredData.NONE;
    ZooKeeperPeerView evidence = awaitEvidence(member, self, stored, saved, clientPort);
    Optional<LiveEnsemble> ensemble = trusted(evidence, stored, saved, id);
    Optional<String> objection = ensemble.flatMap(each -> each.objectionTo(stored, saved, id));
    String moved = "";
    if (objection.isPresent()) {
      moved =
          " moved its data to " + folders.moveAside(disk) + ", since " + objection.get() + ". It";
    }
    if (stored.exists()) {
      new VolumeStamp(folders).renew(objection.isPresent() ? 0 : stored.zxid(), disk);
    }
    Optional<QuorumConfig> live = ensemble.map(LiveEnsemble::list);
    if (live.isPresent() && !live.get().has(id)) {
      // Either file's absence makes the script register, so a crash between the two does no harm.
      Path aside = disk.moveAside(data.resolve("conf"));
      if (Files.exists(listFile)) {
        disk.moveAside(listFile);
      }
      return moved
          + " is not in the live ensemble ("
          + live.get().ids()
          + "): moved its config to "
          + aside
          + ", so that it registers again";
    }
    Optional<QuorumConfig> claimed = listOfClaimedPods(member, self);
    if (live.isEmpty()
        && saved.quorum() == 1
        && saved.hasVoter(id)
        && claimed.isPresent()
        && isOnNewClaim()) {
      disk.write(listFile, claimed.get().text());
      disk.write(configFile, config.withListFile(listFile));
      return " has a restored volume from its time alone" + AWAITS_OTHERS;
    }
    if (saved.has(id) && objection.isEmpty() && live.map(saved::hasVotersOf).orElse(true)) {
      return moved + " is in its saved list (" + saved.ids() + "): kept it";
    }
    disk.write(listFile, live.orElse(saved.with(self)).text());
    disk.write(configFile, config.withListFile(listFile));
    return moved
        + (saved.has(id) ? " has an outdated list (" : " is not in its saved list (")
        + saved.ids()
        + ")"
        + live.map(list -> ": took the live one (" + list.ids() + ")")
            .orElse(", and " + evidence + ": added itself as an observer");
  }

  /** Returns the ensemble that most pods serve in, or a smaller one that needs no data moved. */
  private static Optional<LiveEnsemble> trusted(
      ZooKeeperPeerView evidence, StoredData stored, QuorumConfig saved, long id) {
    return evidence
        .majority()
        .or(
            () ->
                evidence
                    .undisputed(saved)
                    .filter(live -> live.objectionTo(stored, saved, id).isEmpty()));
  }

  /** Looks until the member may start. The operator's script gives it no way to start voteless. */
  private ZooKeeperPeerView awaitEvidence(
      JoiningPod member, ServerEntry self, StoredData stored, QuorumConfig saved, int port)
      throws IOException, InterruptedException, JoinException {
    ComponentHosts names = new ComponentHosts(member, QuorumConfig.NONE, saved);
    List<String> others = names.others();
    boolean alone = saved.quorum() == 1 && saved.hasVoter(self.id()) && !others.isEmpty();
    // Old files in this pod's own PVC look like a scale-out over the PVCs that a scale-in has kept.
    boolean othersMayHaveRun = listOfClaimedPods(member, self).isPresent() && !isOnNewClaim();
    PeerWait wait = new PeerWait(progress);
    while (true) {
      ZooKeeperPeerView evidence =
          new ZooKeeperPeerView(
              names, new ZooKeeperClient(port, Optional.empty()).peers(others, any -> self));
      boolean late = others.isEmpty() || wait.hasPassed();
      Optional<String> doubt = stored.flaw();
      if (trusted(evidence, stored, saved, self.id()).isPresent()) {
        doubt = Optional.empty();
      } else if (alone && !evidence.disputing(saved).isEmpty()) {
        doubt = Optional.of("other pods dispute its saved list (" + saved.ids() + ")");
      } else if (alone && othersMayHaveRun && evidence.newestListWith(self.id()).isEmpty()) {
        doubt = Optional.of("it is alone in its saved list, while other pods have volumes");
      } else if (alone && doubt.isEmpty() && !late) {
        // This ends with the wait, since a new pod runs no server until this one has registered it.
        doubt = Optional.of("its saved list (" + saved.ids() + ") may be from before a scale-out");
      }
      if (evidence.foreigners().stream()
          .anyMatch(other -> !other.live() || other.list().version() > saved.version())) {
        doubt = Optional.of("it would be drawn into another ensemble");
      }
      if (doubt.isEmpty()) {
        return evidence;
      }
      String reason =
          "ZooKeeper server " + self.id() + " cannot start, since " + doubt.get() + ": " + evidence;
      if (late) {
        throw new JoinException(
            reason
                + ". Nothing was moved. If this pod has the real data, take the label"
                + " kbguard.io/inject off its template; if it has not, delete its PVCs");
      }
      wait.waitFor(reason);
    }
  }

  /** Whether the logs are on a volume that this container has too. */
  private boolean seesLogs(DataFolders folders) {
    return folders.logDir().startsWith(data) || Files.isDirectory(folders.logDir());
  }

  private Optional<ZooCfg> operatorsConfig() throws IOException {
    return VolumeFiles.read(conf.resolve("zoo.cfg")).map(ZooCfg::new);
  }

  private ZooCfg environment() throws IOException {
    return new ZooCfg(
        VolumeFiles.read(conf.resolve("env.sh")).orElse("").replaceAll("(?m)^export |\"", ""));
  }

  private List<String> hosts(int size, String domain) {
    String stem = pod.substring(0, pod.lastIndexOf('-') + 1);
    return Stream.concat(
            IntStream.range(0, size).mapToObj(ordinal -> stem + ordinal), Stream.of(pod))
        .distinct()
        .map(name -> name + "." + domain)
        .toList();
  }
}
