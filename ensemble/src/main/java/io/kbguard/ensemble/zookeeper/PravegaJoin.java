package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.join.Disk;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.Pod;
import io.kbguard.ensemble.join.Progress;
import io.kbguard.ensemble.probe.Seat;
import io.kbguard.ensemble.zookeeper.Evidence.Ensemble;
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
  private final String pod;
  private final Path conf;
  private final Path data;
  private final Progress progress;
  private final Disk disk;

  public PravegaJoin(String pod, Path conf, Path data, Progress progress) {
    this.pod = pod;
    this.conf = conf;
    this.data = data;
    this.progress = progress;
    this.disk = new Disk(progress);
  }

  @Override
  public String run() throws JoinException, IOException, InterruptedException {
    long id =
        Pod.ordinalIn(pod)
                .orElseThrow(
                    () ->
                        new JoinException(
                            "the pod's name, " + pod + ", does not end in an ordinal"))
            + 1;
    String server = "ZooKeeper server " + id;
    Path configFile = data.resolve("conf/zoo.cfg");
    Path listFile = data.resolve("zoo.cfg.dynamic");
    Optional<ZooCfg> config = Disk.read(configFile).map(ZooCfg::new);
    if (config.isEmpty()) {
      return server + " has not started before: left it to the operator's script";
    }
    ZooCfg env = environment();
    String domain =
        env.get("DOMAIN")
            .orElseThrow(
                () ->
                    new JoinException(
                        conf.resolve("env.sh")
                            + " sets no DOMAIN, so this is not a pod of the Pravega operator"));
    int clientPort = env.port("CLIENT_PORT");
    Members saved = config.get().members().orElse(Members.NONE);
    String ports =
        env.get("QUORUM_PORT").orElse("2888") + ":" + env.get("LEADER_PORT").orElse("3888");
    Server self = new Server(id, pod + "." + domain, ports, true, String.valueOf(clientPort));
    Pod member = new Pod(pod, hosts(env.number("CLUSTER_SIZE", 3, Seat.MOST), domain), conf);
    DataFolders folders = new DataFolders(data, config.get().path("dataLogDir").orElse(data));
    StoredData stored = seesLogs(folders) ? StoredData.read(folders) : StoredData.NONE;
    Evidence evidence = awaitEvidence(member, self, stored, saved, clientPort);
    Optional<Ensemble> ensemble = trusted(evidence, stored, saved, id);
    Optional<String> objection = ensemble.flatMap(each -> each.objectionTo(stored, saved, id));
    if (objection.isPresent()) {
      server +=
          " moved its data to " + folders.moveAside(disk) + ", since " + objection.get() + ". It";
    }
    if (stored.exists()) {
      new VolumeStamp(folders).renew(objection.isPresent() ? 0 : stored.zxid(), disk);
    }
    Optional<Members> live = ensemble.map(Ensemble::list);
    if (live.isPresent() && !live.get().has(id)) {
      // Either file's absence makes the script register, so a crash between the two does no harm.
      Path aside = disk.moveAside(data.resolve("conf"));
      if (Files.exists(listFile)) {
        disk.moveAside(listFile);
      }
      return server
          + " is not in the live ensemble ("
          + live.get().ids()
          + "): moved its config to "
          + aside
          + ", so that it registers again";
    }
    if (saved.has(id) && objection.isEmpty() && live.map(saved::hasVotersOf).orElse(true)) {
      return server + " is in its saved list (" + saved.ids() + "): kept it";
    }
    disk.write(listFile, live.orElse(saved.with(self)).text());
    disk.write(configFile, config.get().withListFile(listFile));
    return server
        + (saved.has(id) ? " has an outdated list (" : " is not in its saved list (")
        + saved.ids()
        + ")"
        + live.map(list -> ": took the live one (" + list.ids() + ")")
            .orElse(", and " + evidence + ": added itself as an observer");
  }

  /** Returns the ensemble that most pods serve in, or a smaller one that needs no data moved. */
  private static Optional<Ensemble> trusted(
      Evidence evidence, StoredData stored, Members saved, long id) {
    return evidence
        .majority()
        .or(
            () ->
                evidence
                    .undisputed(saved)
                    .filter(live -> live.objectionTo(stored, saved, id).isEmpty()));
  }

  /** Looks until the member may start. The operator's script gives it no way to start voteless. */
  private Evidence awaitEvidence(
      Pod member, Server self, StoredData stored, Members saved, int port)
      throws InterruptedException, JoinException {
    ComponentNames names = new ComponentNames(member, Members.NONE);
    List<String> others = names.others(saved);
    boolean alone = saved.quorum() == 1 && saved.hasVoter(self.id()) && !others.isEmpty();
    Deadline deadline = new Deadline(progress);
    while (true) {
      Evidence evidence = new Evidence(names, new ZooKeeperProbe(port).survey(others, any -> self));
      Optional<String> doubt = stored.flaw();
      if (trusted(evidence, stored, saved, self.id()).isPresent()) {
        doubt = Optional.empty();
      } else if (alone && !evidence.disputing(saved).isEmpty()) {
        doubt = Optional.of("other pods dispute its saved list (" + saved.ids() + ")");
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
      if (others.isEmpty() || deadline.hasPassed()) {
        throw new JoinException(
            reason
                + ". Nothing was moved. If this pod has the real data, take the label"
                + " kbguard.io/inject off its template; if it has not, delete its PVCs");
      }
      deadline.waitFor(reason);
    }
  }

  /** Whether the logs are on a volume that this container has too. */
  private boolean seesLogs(DataFolders folders) {
    return folders.logDir().startsWith(data) || Files.isDirectory(folders.logDir());
  }

  private ZooCfg environment() throws IOException {
    return new ZooCfg(
        Disk.read(conf.resolve("env.sh")).orElse("").replaceAll("(?m)^export |\"", ""));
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
