package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.join.Disk;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.Pod;
import io.kbguard.ensemble.join.Progress;
import io.kbguard.ensemble.zookeeper.JoinTable.Action;
import io.kbguard.ensemble.zookeeper.JoinTable.Decision;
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

  private final Pod pod;
  private final Path source;
  private final Path home;
  private final Path ownConfig;
  private final Path ownList;
  private final Progress progress;
  private final Disk disk;

  /**
   * Prepares one pod.
   *
   * @param source the addon's read-only {@code zoo.cfg}
   * @param home the folder that the server has as {@code ZOOCFGDIR}
   */
  public ZooKeeperJoin(Pod pod, Path source, Path home, Progress progress) {
    this.pod = pod;
    this.source = source;
    this.home = home;
    this.ownConfig = home.resolve("zoo.cfg");
    // ZooKeeper takes a suffix that parses as hex for the list's version.
    this.ownList = home.resolve("members.list");
    this.progress = progress;
    this.disk = new Disk(progress);
  }

  @Override
  public String run() throws JoinException, IOException, InterruptedException {
    ZooCfg config =
        new ZooCfg(
            Disk.read(source)
                .orElseThrow(
                    () ->
                        new JoinException(
                            source
                                + " does not exist; name zoo.cfg in the annotation"
                                + " kbguard.io/config-file")));
    DataFolders folders = DataFolders.of(config, source);
    Roster roster = new Roster(config.members().orElse(Members.NONE), config.clientAddress());
    Server self = roster.selfLine(ownId(folders, roster), pod.host());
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
    ZooCfg own = new ZooCfg(Disk.read(ownConfig).orElse(""));
    Members saved = data.exists() ? own.members().orElse(Members.NONE) : Members.NONE;
    if (!saved.isEmpty()) {
      requireOwnCluster(saved);
    }

    Decision decision = decide(config, roster, self, data, saved);
    String moved = prepareData(decision.action(), folders, data, held);
    boolean keepsList = decision.action() == Action.KEEP && decision.list().equals(saved);
    Path listFile = keepsList ? own.listFile().orElse(ownList) : ownList;
    disk.write(folders.myId(), self.id() + "\n");
    disk.write(home.resolve("self"), self + "\n");
    if (listFile.equals(ownList)) {
      disk.write(listFile, decision.list().text());
    }
    if (decision.action() == Action.VOTE_EMPTY) {
      disk.write(folders.initialize(), "");
    } else {
      disk.removeNote(folders.initialize());
    }
    disk.write(ownConfig, config.managed(listFile));
    return "ZooKeeper server " + self.id() + " " + decision.summary() + moved;
  }

  private Decision decide(ZooCfg config, Roster roster, Server self, StoredData data, Members saved)
      throws IOException, InterruptedException, JoinException {
    ComponentNames names = new ComponentNames(pod, roster.rendered(), saved);
    List<String> others = names.others();
    Deadline deadline = new Deadline(progress);
    while (true) {
      boolean late = others.isEmpty() || deadline.hasPassed();
      Evidence evidence =
          new Evidence(names, ZooKeeperProbe.of(config).survey(others, roster::entry));
      Optional<String> chosen = pod.chosen().map(pod::hostOf);
      Decision decision =
          new JoinTable(pod, roster, self, data, saved, evidence, pod.founders(), chosen, late)
              .decide();
      if (decision.action() != Action.WAIT) {
        return decision;
      }
      String reason = "ZooKeeper server " + self.id() + " " + decision.summary();
      if (late) {
        throw new JoinException(reason + ". Nothing was moved. " + Pod.HOW_TO_CHOOSE);
      }
      deadline.waitFor(reason + ". " + Pod.HOW_TO_CHOOSE);
    }
  }

  /** Returns what is to be said of any data that was moved. */
  private String prepareData(Action action, DataFolders folders, StoredData data, HeldFiles held)
      throws IOException, JoinException {
    if (action == Action.KEEP) {
      if (data.flaw().isPresent()) {
        makeStartable(folders, data);
      }
      new VolumeStamp(folders).renew(data.zxid(), disk);
      return "";
    }
    disk.removeNote(home.resolve("zoo.cfg.dynamic.next"));
    if (action == Action.HOLD) {
      // Without a held copy, the idle server's list would later pass for a saved one.
      for (Path file : List.of(ownConfig, ownList)) {
        disk.write(file, Disk.read(file).orElse(""));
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

  private long ownId(DataFolders folders, Roster roster) throws IOException, JoinException {
    String written = Disk.read(folders.myId()).orElse("").strip();
    if (written.matches("[0-9]{1,18}")) {
      return Long.parseLong(written);
    }
    if (Pod.ordinalIn(pod.name()).isEmpty()) {
      throw new JoinException("the pod's name, " + pod.name() + ", does not end in an ordinal");
    }
    return roster.entry(pod.host()).id();
  }

  private void requireOwnCluster(Members saved) throws JoinException {
    Predicate<Server> ours =
        server ->
            !server.host().matches("[a-z].*\\..*")
                || (pod.hostOf(Pod.nameIn(server.host())) + ".")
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
