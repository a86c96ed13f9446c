package io.kbguard.engines.zookeeper.join;

import io.kbguard.engines.zookeeper.client.ZooKeeperClient;
import io.kbguard.engines.zookeeper.config.QuorumConfig;
import io.kbguard.engines.zookeeper.config.ServerEntry;
import io.kbguard.engines.zookeeper.config.ZooCfg;
import io.kbguard.engines.zookeeper.join.JoinTable.StartDecision;
import io.kbguard.engines.zookeeper.join.JoinTable.StartMode;
import io.kbguard.engines.zookeeper.storage.DataFolders;
import io.kbguard.engines.zookeeper.storage.HeldFiles;
import io.kbguard.engines.zookeeper.storage.StoredData;
import io.kbguard.engines.zookeeper.storage.VolumeStamp;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.JoiningPod;
import io.kbguard.ensemble.join.VolumeFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The join step for a ZooKeeper pod of KubeBlocks. It carries out what {@link JoinTable} decides,
 * and writes local files only.
 *
 * <p>The server gets a config folder on its own volume, where it can save each list that the
 * ensemble agrees on. {@code zoo.cfg} is written last: until then, no list counts as saved.
 */
public final class ZooKeeperJoin implements JoinStep {
  /** How long a step in doubt keeps asking the other pods. */
  public static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  private final JoiningPod pod;
  private final Path source;
  private final Path home;
  private final Path ownConfig;
  private final Path ownList;
  private final JoinProgress progress;
  private final VolumeFiles disk;

  /**
   * Prepares one pod.
   *
   * @param source the addon's read-only {@code zoo.cfg}
   * @param home the folder that the server has as {@code ZOOCFGDIR}
   */
  public ZooKeeperJoin(JoiningPod pod, Path source, Path home, JoinProgress progress) {
    this.pod = pod;
    this.source = source;
    this.home = home;
    this.ownConfig = home.resolve("zoo.cfg");
    // ZooKeeper takes a suffix that parses as hex for the list's version.
    this.ownList = home.resolve("members.list");
    this.progress = progress;
    this.disk = new VolumeFiles(progress);
  }

  @Override
  public String run() throws JoinException, IOException, InterruptedException {
    ZooCfg config =
        new ZooCfg(
            VolumeFiles.read(source)
                .orElseThrow(
                    () ->
                        new JoinException(
                            source
                                + " does not exist; name zoo.cfg in the annotation"
                                + " kbguard.io/config-file")));
    DataFolders folders = DataFolders.of(config, source);
    ServerEntryTemplate template =
        new ServerEntryTemplate(config.members().orElse(QuorumConfig.NONE), config.clientAddress());
    ServerEntry self = template.selfLine(ownId(folders, template), pod.host());
    HeldFiles held =
        new HeldFiles(
            List.of(folders.snapshots(), folders.logs(), ownConfig, ownList), disk, progress);
    if (held.exist()) {
      if (folders.hasSnapshot() && StoredData.read(folders).exists()) {
        held.moveAside();
      } else {
        held.putBack();
      }
    }
    StoredData data = StoredData.read(folders);
    ZooCfg own = new ZooCfg(VolumeFiles.read(ownConfig).orElse(""));
    QuorumConfig saved =
        data.exists() ? own.members().orElse(QuorumConfig.NONE) : QuorumConfig.NONE;
    if (!saved.isEmpty()) {
      requireOwnCluster(saved);
    }

    StartDecision decision = decide(config, template, self, data, saved);
    String moved = prepareData(decision.action(), folders, data, held);
    boolean keepsList = decision.action() == StartMode.KEEP && decision.list().equals(saved);
    Path listFile = keepsList ? own.listFile().orElse(ownList) : ownList;
    disk.write(folders.myId(), self.id() + "\n");
    disk.write(home.resolve("self"), self + "\n");
    if (listFile.equals(ownList)) {
      disk.write(listFile, decision.list().text());
    }
    if (decision.action() == StartMode.VOTE_EMPTY) {
      disk.write(folders.initialize(), "");
    } else {
      disk.removeNote(folders.initialize());
    }
    disk.write(ownConfig, config.managed(listFile));
    return "ZooKeeper server " + self.id() + " " + decision.summary() + moved;
  }

  private StartDecision decide(
      ZooCfg config,
      ServerEntryTemplate template,
      ServerEntry self,
      StoredData data,
      QuorumConfig saved)
      throws IOException, InterruptedException, JoinException {
    ComponentHosts names = new ComponentHosts(pod, template.rendered(), saved);
    List<String> others = names.others();
    PeerWait wait = new PeerWait(progress);
    while (true) {
      boolean late = others.isEmpty() || wait.hasPassed();
      ZooKeeperPeerView evidence =
          new ZooKeeperPeerView(names, ZooKeeperClient.of(config).peers(others, template::entry));
      Optional<String> chosen = pod.chosen().map(pod::hostOf);
      StartDecision decision =
          new JoinTable(pod, template, self, data, saved, evidence, pod.founders(), chosen, late)
              .decide();
      if (decision.action() != StartMode.WAIT) {
        return decision;
      }
      String reason = "ZooKeeper server " + self.id() + " " + decision.summary();
      if (late) {
        throw new JoinException(reason + ". Nothing was moved. " + JoiningPod.HOW_TO_CHOOSE);
      }
      wait.waitFor(reason + ". " + JoiningPod.HOW_TO_CHOOSE);
    }
  }

  /** Returns what is to be said of any data that was moved. */
  private String prepareData(StartMode action, DataFolders folders, StoredData data, HeldFiles held)
      throws IOException, JoinException {
    if (action == StartMode.KEEP) {
      if (data.flaw().isPresent()) {
        makeStartable(folders, data);
      }
      new VolumeStamp(folders).renew(data.zxid(), disk);
      return "";
    }
    disk.removeNote(home.resolve("zoo.cfg.dynamic.next"));
    if (action == StartMode.HOLD) {
      // Without a held copy, the idle server's list would later pass for a saved one.
      for (Path file : List.of(ownConfig, ownList)) {
        disk.write(file, VolumeFiles.read(file).orElse(""));
      }
      held.hold();
      return "";
    }
    List<Path> aside = folders.moveAside(disk);
    new VolumeStamp(folders).renew(0, disk);
    return data.exists() ? ". Its data was moved to " + aside : "";
  }

  /** Lets the server start from a flawed volume that a person has chosen. */
  private void makeStartable(DataFolders folders, StoredData data)
      throws IOException, JoinException {
    if (!folders.hasSnapshot()) {
      throw new JoinException(
          "this pod was chosen, but its snapshots are lost, and no server starts from logs alone."
              + " Choose another pod, or restore "
              + folders.dataDir());
    }
    String epoch = String.valueOf(Math.max(data.acceptedEpoch(), data.zxid() >> 32));
    disk.write(folders.acceptedEpoch(), epoch);
    if (data.zxid() >> 32 > StoredData.number(folders.currentEpoch()).orElse(0)) {
      disk.write(folders.currentEpoch(), String.valueOf(data.zxid() >> 32));
    }
  }

  private long ownId(DataFolders folders, ServerEntryTemplate template)
      throws IOException, JoinException {
    String written = VolumeFiles.read(folders.myId()).orElse("").strip();
    if (written.matches("[0-9]{1,18}")) {
      return Long.parseLong(written);
    }
    if (JoiningPod.ordinalIn(pod.name()).isEmpty()) {
      throw new JoinException("the pod's name, " + pod.name() + ", does not end in an ordinal");
    }
    return template.entry(pod.host()).id();
  }

  private void requireOwnCluster(QuorumConfig saved) throws JoinException {
    Predicate<ServerEntry> ours =
        server ->
            !server.host().matches("[a-z].*\\..*")
                || (pod.hostOf(JoiningPod.nameIn(server.host())) + ".")
                    .startsWith(server.host().replaceFirst("\\.?$", "."));
    if (saved.servers().stream().noneMatch(ours)) {
      throw new JoinException(
          "this volume comes from another cluster: its saved list names "
              + saved.servers().get(0).host()
              + ". Starting would contact that cluster. Restore through a backup, or start with an"
              + " empty volume");
    }
  }
}
