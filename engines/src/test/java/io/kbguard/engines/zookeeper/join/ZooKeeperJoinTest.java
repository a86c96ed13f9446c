package io.kbguard.engines.zookeeper.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kbguard.engines.zookeeper.LiveServer;
import io.kbguard.engines.zookeeper.inject.ZooKeeperPatch;
import io.kbguard.ensemble.join.JoinException;
import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.JoiningPod;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each row of the join table, run whole and killed at each of its writes. */
class ZooKeeperJoinTest {
  private static final String LIST = "data/kbguard/members.list";
  private static final String CONFIG = "data/kbguard/zoo.cfg";
  private static final String LOG = "log/version-2/log.100000001";
  private static final Map<String, String> DATA =
      Map.of(
          "data/version-2/snapshot.100000000",
          "tree",
          "data/version-2/currentEpoch",
          "1",
          LOG,
          "writes");

  @TempDir private static Path serverFolder;
  private static LiveServer live;

  @TempDir private Path folder;
  private final Map<String, String> volume = new HashMap<>();
  private String domain = "silent.test";
  private int pods = 4;
  private int ordinal = 3;

  @BeforeAll
  static void startServer() throws Exception {
    live = new LiveServer(serverFolder, 0, "");
  }

  @AfterAll
  static void stopServer() {
    live.close();
  }

  @Test
  void keepsASavedListThatHasItsId() throws Exception {
    saved(voter(0) + voter(3));

    Map<String, String> after = converged();

    assertThat(after.get(CONFIG))
        .contains(
            "dynamicConfigFile=/data/kbguard/zoo.cfg.dynamic.100000002\n",
            "maxClientCnxns=7",
            "db.autocreate=false");
    assertThat(after).doesNotContainKey(LIST).containsEntry("data/myid", "3\n");
  }

  @Test
  void addsItselfToAnUnversionedCopyOfAListThatLacksIt() throws Exception {
    saved(voter(0) + voter(1) + "version=100000002\n");

    Map<String, String> after = converged();

    assertThat(after.get(LIST)).isEqualTo(voter(0) + voter(1) + self());
    assertThat(after.get(CONFIG)).endsWith("dynamicConfigFile=/" + LIST + "\n");
  }

  @Test
  void adoptsTheLiveListWhenItHasDataButNoneSaved() throws Exception {
    domain = "live.test";
    volume.putAll(DATA);

    assertThat(converged().get(LIST)).isEqualTo(live.entry + "\n" + self());
  }

  @Test
  void adoptsTheRenderedListWithAWarningWhenNoPeerAnswers() throws Exception {
    volume.putAll(DATA);

    assertThat(converged().get(LIST)).isEqualTo(voter(0) + voter(1) + voter(2) + self());
    assertThat(runOnce()).contains("WARNING", "zk-1.silent.test:" + live.port + " (no such host)");
  }

  @Test
  void followsALiveEnsembleEvenWithAPermit() throws Exception {
    domain = "live.test";
    volume.putAll(Map.of("permit", "zk-2,zk-3", "log/initialize", ""));

    assertThat(converged())
        .containsEntry(LIST, live.entry + "\n" + self())
        .doesNotContainKey("log/initialize");
  }

  @Test
  void foundsWithAPermitAndMovesOldEpochFilesAside() throws Exception {
    volume.putAll(Map.of("permit", "zk-2,zk-3", "data/version-2/currentEpoch", "-1"));

    assertThat(converged())
        .containsEntry(LIST, voter(2) + voter(3))
        .containsKey("log/initialize")
        .containsEntry("data/version-2.aside/currentEpoch", "-1");
  }

  @Test
  void idlesWithoutAPermitEvenIfItOnceHadOne() throws Exception {
    volume.putAll(
        Map.of(
            "permit",
            "zk-0,zk-1,zk-2",
            "log/initialize",
            "",
            "data/version-2/snapshot.0",
            "",
            "data/version-2/currentEpoch",
            "0"));

    assertThat(converged())
        .containsEntry(
            LIST, voter(0) + voter(1) + voter(2) + self().replace("observer", "participant"))
        .doesNotContainKeys("log/initialize", "data/version-2/snapshot.0");
  }

  @Test
  void listsALonePodAsAVoterThatMayNotInitialise() throws Exception {
    pods = 1;

    assertThat(converged())
        .containsEntry(LIST, self().replace("observer", "participant"))
        .doesNotContainKey("log/initialize");
  }

  @Test
  void movesLogsWithoutASnapshotAsideForAChosenPodsEnsemble() throws Exception {
    domain = "live.test";
    volume.putAll(Map.of("log/version-2/log.100000001", "writes", "permit", "chosen=zk-0"));

    assertThat(converged())
        .containsEntry("log/version-2.aside/log.100000001", "writes")
        .containsEntry(LIST, live.entry + "\n" + self());
  }

  @Test
  void onlyHoldsBackHalfAVolumeWhenOnePodOfFourServes() throws Exception {
    domain = "live.test";
    volume.putAll(DATA);
    volume.remove(LOG);

    assertThat(runOnce()).contains("the transaction logs are lost", "kbguard choose");
    assertThat(Crashes.files(folder.resolve("once")))
        .containsKey("data/version-2.held/snapshot.100000000")
        .doesNotContainKey("data/version-2/snapshot.100000000");
  }

  @Test
  void holdsBackHalfAVolumeSoThatLaterPodsCanStartAndGetsItBackWhenChosen() throws Exception {
    ordinal = 0;
    saved(voter(0) + voter(1) + voter(2));
    volume.remove(LOG);

    Map<String, String> held = converged();

    assertThat(held)
        .containsKeys("data/version-2.held/snapshot.100000000", CONFIG + ".held")
        .doesNotContainKeys("data/version-2/snapshot.100000000", "log/initialize");
    volume.clear();
    held.forEach((file, text) -> volume.put(file, text.replace("=/", "=ROOT/")));
    volume.put("permit", "chosen=zk-0");
    assertThat(runOnce()).contains("was chosen", "kept it");
    assertThat(Crashes.files(folder.resolve("once")))
        .containsKey("data/version-2/snapshot.100000000")
        .doesNotContainKey(CONFIG + ".held");
  }

  @Test
  void aLoneMemberThatLostItsLogsAsksAPerson() {
    pods = 1;
    saved(voter(3));
    volume.remove(LOG);

    assertThatThrownBy(this::runOnce)
        .hasMessageContainingAll("logs are lost", "Nothing was moved", "kbguard choose");
  }

  @Test
  void startsFromASnapshotThatAPersonHasPutThere() throws Exception {
    volume.put("data/version-2/snapshot.500000009", "tree");

    assertThat(converged()).containsKey("data/version-2/snapshot.500000009");
  }

  @Test
  void refusesLogsWithoutASnapshotWhenNoPeerAnswers() throws Exception {
    volume.putAll(Map.of("log/version-2/log.100000001", "writes", "permit", "zk-3"));

    assertThatThrownBy(this::runOnce)
        .isInstanceOf(JoinException.class)
        .hasMessageContaining("the snapshots are lost");
    assertThat(Crashes.files(folder.resolve("once")))
        .containsKey("log/version-2/log.100000001")
        .doesNotContainKey(CONFIG);
  }

  @Test
  void refusesAVolumeOfAnotherCluster() {
    saved("server.3=old-3.old-headless.test:2888:3888:participant\n");

    assertThatThrownBy(this::runOnce)
        .isInstanceOf(JoinException.class)
        .hasMessageContaining("another cluster")
        .hasMessageContaining("old-3");
  }

  @Test
  void theStartScriptRepairsAListThatTheServerSavedWithoutItsId() throws Exception {
    saved(voter(0) + voter(3));
    runOnce();
    Path root = folder.resolve("once");
    Crashes.write(
        root,
        Map.of(
            "data/kbguard/zoo.cfg.dynamic.100000002",
            voter(0) + voter(1),
            "conf/logback.xml",
            "<configuration/>"));
    String rebuilt =
        Crashes.files(root).get(CONFIG).replace("zoo.cfg.dynamic.100000002", "members.list");

    ProcessBuilder shell =
        new ProcessBuilder(
            "/bin/sh",
            "-c",
            ZooKeeperPatch.START_SCRIPT,
            "start",
            root + "/conf/zoo.cfg",
            "sh",
            "-c",
            "exit 42");
    shell.environment().put("ZOOCFGDIR", root + "/data/kbguard");

    assertThat(shell.start().waitFor()).isEqualTo(42);
    assertThat(Crashes.files(root))
        .containsEntry(LIST, voter(0) + voter(1) + self())
        .containsEntry(CONFIG, rebuilt)
        .containsEntry("data/kbguard/logback.xml", "<configuration/>");
  }

  /** Returns the files of a whole run, which every killed and repeated run must leave too. */
  private Map<String, String> converged() throws Exception {
    List<Map<String, String>> outcomes = Crashes.outcomes(folder, this::scene);
    Map<String, String> whole = outcomes.get(outcomes.size() - 1);
    assertThat(outcomes).hasSizeGreaterThan(6).containsOnly(whole);
    // ZooKeeper's own reader accepts the result, and finds this server in it.
    QuorumPeerConfig config = new QuorumPeerConfig();
    config.parse(folder.resolve("run-0").resolve(CONFIG).toString());
    assertThat(config.getServers()).containsKey(config.getServerId());
    return whole;
  }

  private String runOnce() throws Exception {
    return scene(folder.resolve("once")).apply(Crashes.never()).run();
  }

  private Function<JoinProgress, JoinStep> scene(Path root) throws IOException {
    Crashes.write(root, volume);
    Crashes.write(
        root,
        Map.of(
            "conf/zoo.cfg",
            "tickTime=2000\n"
                + "initLimit=5\n"
                + "syncLimit=5\n"
                + "dataDir=ROOT/data\n"
                + "dataLogDir=ROOT/log\n"
                + "maxClientCnxns=7\n"
                + "clientPort="
                + live.port
                + "\ndynamicConfigFile=ROOT/conf/rendered",
            "conf/rendered",
            voter(0) + voter(1) + voter(2)));
    JoiningPod pod =
        new JoiningPod(
            "zk-" + ordinal,
            IntStream.range(4 - pods, 4).mapToObj(n -> "zk-" + n + "." + domain).toList(),
            root.resolve("permit"));
    return progress ->
        new ZooKeeperJoin(
            pod, root.resolve("conf/zoo.cfg"), root.resolve("data/kbguard"), progress);
  }

  private void saved(String list) {
    volume.putAll(DATA);
    volume.put(CONFIG, "dynamicConfigFile=ROOT/data/kbguard/zoo.cfg.dynamic.100000002\n");
    volume.put("data/kbguard/zoo.cfg.dynamic.100000002", list);
  }

  private String voter(int id) {
    return "server." + id + "=zk-" + id + "." + domain + ":2888:3888:participant\n";
  }

  private String self() {
    return "server.3=zk-3." + domain + ":2888:3888:observer;" + live.port + "\n";
  }
}
