package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.Survey;
import io.kbguard.ensemble.join.Disk;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.Pod;
import io.kbguard.ensemble.join.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The join step for a ZooKeeper pod of KubeBlocks. It writes local files only, and never waits.
 *
 * <p>The server gets a config folder on its own volume, where it can save each list that the
 * ensemble agrees on. {@code zoo.cfg} is written last: until then, no list counts as saved.
 */
public final class ZooKeeperJoin implements JoinStep {
  // ZooKeeper takes a suffix that parses as hex for the list's version.
  private static final String LIST_FILE = "members.list";

  private record Choice(Members members, boolean founds, String summary) {}

  private final Pod pod;
  private final Path source;
  private final Path home;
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
    Optional<ZooCfg> own = Disk.read(home.resolve("zoo.cfg")).map(ZooCfg::new);
    Optional<Members> saved =
        own.isPresent() && folders.hasData() ? own.get().members() : Optional.empty();
    if (saved.isPresent()) {
      requireOwnCluster(saved.get());
    }

    Path listFile = home.resolve(LIST_FILE);
    Choice choice;
    if (saved.isEmpty()) {
      choice = ask(config, folders, roster, self);
    } else if (saved.get().has(self.id())) {
      listFile = own.orElseThrow().listFile().orElse(listFile);
      choice =
          new Choice(
              saved.get(), false, "has data and a saved list (" + saved.get().ids() + "): kept it");
    } else {
      choice =
          new Choice(
              saved.get().with(self),
              false,
              "has data, but its saved list ("
                  + saved.get().ids()
                  + ") lacks its id: added itself as an observer");
    }

    disk.write(folders.myId(), self.id() + "\n");
    disk.write(home.resolve("self"), self + "\n");
    if (listFile.equals(home.resolve(LIST_FILE))) {
      disk.write(listFile, choice.members().text());
    }
    if (choice.founds()) {
      disk.write(folders.initialize(), "");
    } else {
      disk.removeNote(folders.initialize());
    }
    disk.write(home.resolve("zoo.cfg"), config.managed(listFile));
    return "ZooKeeper server " + self.id() + " " + choice.summary();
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

  /** Decides for a volume that has no saved list to go by. */
  private Choice ask(ZooCfg config, DataFolders folders, Roster roster, Server self)
      throws IOException, InterruptedException, JoinException {
    List<String> others =
        Stream.concat(
                pod.peers().stream(),
                roster.rendered().servers().stream()
                    .map(server -> pod.hostOf(Pod.nameIn(server.host()))))
            .filter(host -> !host.equals(pod.host()))
            .toList();
    Survey<Members> survey = ZooKeeperProbe.of(config).survey(others);
    Optional<Members> live = ZooKeeperProbe.newest(survey);
    if (folders.hasData()) {
      Members rendered =
          roster.rendered().servers().isEmpty()
              ? Members.of(pod.peers().stream().map(roster::entry))
              : roster.rendered();
      return live.map(
              list ->
                  new Choice(
                      list.withIfAbsent(self),
                      false,
                      "has data but no saved list: took the live one (" + list.ids() + ")"))
          .orElse(
              new Choice(
                  rendered.withIfAbsent(self),
                  false,
                  "has data but no saved list, and "
                      + survey.silence()
                      + ". WARNING: took the addon's list ("
                      + rendered.ids()
                      + "), which may be out of date"));
    }
    String cleared = clear(folders, live.isPresent(), survey);
    if (live.isPresent()) {
      return new Choice(
          live.get().with(self),
          false,
          "has no data"
              + cleared
              + ": follows the live ensemble ("
              + live.get().ids()
              + ") as an observer");
    }
    List<String> founders = pod.founders();
    if (!founders.isEmpty()) {
      Members list = Members.of(founders.stream().map(roster::entry)).withIfAbsent(self);
      return new Choice(
          list, true, "has no data, and a permit: founds the ensemble (" + list.ids() + ")");
    }
    // db.autocreate=false keeps only a participant out of elections. An empty observer echoes
    // votes, which count with peers whose unversioned list has it as a participant.
    return new Choice(
        Members.of(pod.peers().stream().map(roster::entry)).with(self.asVoter()),
        false,
        "has no data and no permit, and "
            + survey.silence()
            + ": it idles until a leader appears. To found a new ensemble, run `kbguard permit`");
  }

  /** Leaves nothing that would let a server without data vote, or keep it from starting. */
  private String clear(DataFolders folders, boolean live, Survey<Members> survey)
      throws IOException, JoinException {
    String moved = "";
    if (folders.hasLogs()) {
      if (!live) {
        throw new JoinException(
            folders.logs()
                + " holds transaction logs, but the snapshots are lost, and "
                + survey.silence()
                + ". Restore the data volume, or bring the other members back");
      }
      moved = " (logs without a snapshot were moved to " + disk.moveAside(folders.logs()) + ")";
    }
    if (!Disk.list(folders.snapshots(), ".*").isEmpty()) {
      disk.moveAside(folders.snapshots());
    }
    disk.removeNote(home.resolve("zoo.cfg.dynamic.next"));
    return moved;
  }
}
