package io.kbguard.it.fault;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kbguard.ensemble.join.VolumeFiles;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code kbguard join} beside real servers, where a volume or a peer is not what it seems. */
class ZooKeeperEvidenceIT {
  private static final Path EARLIER_VOLUMES =
      Tools.ROOT.resolve(
          "src/it/src/test/resources/io/kbguard/it/fault/zookeeper-volumes-0.1.0.tar.gz");

  private final Path hostsFile = Scratch.write(Scratch.folder("names").resolve("hosts"), "");
  private final HostsFile hosts = new HostsFile(hostsFile);
  private final List<ZooKeeperPods> clusters = new ArrayList<>();
  private final ZooKeeperPods pods = cluster(new ZooKeeperCommandDriver(hostsFile), "own.test");
  private final Component component = pods.component;

  @AfterEach
  void endAll() throws InterruptedException {
    for (ZooKeeperPods cluster : clusters) {
      cluster.component.killAll();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoMembersWithLostOrOlderLogsDoNotOutvoteTheIntactOne(boolean older) throws Exception {
    pods.found(3);
    if (older) {
      pods.write(0, 1);
      pods.kill(1, 2);
      List.of(1, 2).forEach(component::backUp);
      pods.start(1, 2);
      List.of(1, 2).forEach(pods::awaitServing);
    }
    pods.write(0, 20);
    pods.writePastSnapshots(0);
    pods.kill(0, 1, 2);
    for (int pod : List.of(1, 2)) {
      if (older) {
        component.rollBack(pod, "log");
      } else {
        component.wipe(pod, "log");
      }
    }

    pods.start(1, 2);
    List.of(1, 2).forEach(pods::awaitVerdict);
    String verdict = pods.said(2);
    List<Path> moved = pods.moved(2);
    pods.start(0);
    component.choose(0);

    pods.assertWhole();
    assertThat(verdict).contains("cannot vote", "kbguard choose CLUSTER --pod POD");
    assertThat(moved).isEmpty();
    assertThat(pods.moved(0)).noneMatch(folder -> folder.resolve("currentEpoch").toFile().exists());
  }

  @Test
  void aMemberWithoutItsLogsElectsNobodyWithOneThatHadBeenDown() throws Exception {
    pods.found(3);
    pods.kill(0);
    pods.write(1, 20);
    pods.kill(1, 2);
    component.wipe(2, "log");

    pods.start(0, 2);
    pods.awaitVerdict(2);
    pods.start(1);

    pods.assertWhole();
    assertThat(pods.said(0) + pods.said(1)).contains("kept it").doesNotContain("waits");
  }

  @Test
  void aMemberWithAnOlderSnapshotVolumeSyncs() throws Exception {
    pods.found(3);
    component.backUp(1);
    pods.kill(0, 1, 2);
    pods.start(0, 1, 2);
    pods.write(1, 20);
    pods.kill(1);
    component.rollBack(1, "data");

    pods.start(1);

    pods.assertWhole();
    assertThat(pods.said(1)).contains("its snapshots are older", "version-2.aside-");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aVolumeFromTheTimeAloneFollowsTheLiveEnsemble(boolean pravega) throws Exception {
    ZooKeeperPods grown = pravega ? cluster(new PravegaDriver(hostsFile), "operated.test") : pods;
    growAndRollBackPodZero(grown);

    grown.start(0);

    grown.write(0, 5);
    grown.assertWhole();
  }

  @Test
  void aVolumeFromTheTimeAloneLeadsNobodyInAnOrderedRestart() throws Exception {
    growAndRollBackPodZero(pods);
    pods.kill(1, 2);

    for (int pod : component.ordinals()) {
      pods.start(pod);
      pods.awaitServer(pod);
    }

    pods.write(0, 5);
    pods.assertWhole();
  }

  @Test
  void aWipedMemberIgnoresAnotherTenantAtAPeersName() throws Exception {
    ZooKeeperPods tenant = cluster(new ZooKeeperCommandDriver(hostsFile), "tenant.test");
    tenant.found(1);
    tenant.write(0, 3);
    pods.found(3);
    pods.write(0, 20);
    pods.kill(0, 1, 2);
    List.of("data", "log").forEach(volume -> component.wipe(2, volume));
    component.resolve(0, tenant.component.member(0).address());

    pods.start(2);
    pods.awaitVerdict(2);
    pods.start(0, 1);

    pods.assertWhole();
    tenant.assertWhole();
  }

  @Test
  void aStrayGivesWayToTwoMembersThatRestartBesideIt() throws Exception {
    pods.found(3);
    pods.write(0, 20);
    pods.kill(0, 1, 2);
    List.of("data", "log").forEach(volume -> component.wipe(2, volume));
    component.found(List.of(2));
    pods.awaitServing(2);
    component.endPermit(2);

    pods.start(0, 1);
    List.of(0, 1).forEach(pods::awaitServing);
    pods.kill(2);
    pods.start(2);

    pods.assertWhole();
    assertThat(pods.said(2)).contains("version-2.aside-");
  }

  @Test
  void aRestoredBackupOfAnotherClusterIsNotMixedIntoTheLiveOne() throws Exception {
    ZooKeeperPods tenant = cluster(new ZooKeeperCommandDriver(hostsFile), "tenant.test");
    tenant.found(1);
    tenant.write(0, 50);
    tenant.kill(0);
    pods.found(3);
    pods.write(0, 60);
    // A server with the lowest id and no newer data never leads, so the epoch stays the backup's.
    int restored = 0;
    pods.kill(restored);
    List.of("data", "log").forEach(volume -> component.wipe(restored, volume));
    Path snapshots = Path.of("data", "version-2");
    Path backup =
        VolumeFiles.list(tenant.component.member(0).folder().resolve(snapshots), "snapshot[.].*")
            .stream()
            .max(Comparator.comparing(file -> file.toFile().length()))
            .orElseThrow();
    Path staged = Files.createDirectories(component.member(restored).folder().resolve(snapshots));
    Files.copy(backup, staged.resolve(backup.getFileName()));

    pods.start(restored);

    pods.assertWhole();
    assertThat(pods.said(restored)).contains("restored backup", "version-2.aside-");
  }

  @Test
  void theOperatorsFirstPodFoundsNothingOnAWipedVolume() throws Exception {
    ZooKeeperPods operated = cluster(new PravegaDriver(hostsFile), "operated.test");
    operated.found(1);
    operated.scaleOut(3);
    operated.kill(0);
    operated.write(1, 20);
    operated.component.wipe(0, "data");

    operated.start(0);

    operated.assertWhole();
  }

  /** Version 0.1.0 founded this ensemble with one member, and grew it to three. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void volumesOfAnEarlierReleaseStartWithTheirData(int running) throws Exception {
    component.setReplicas(3);
    for (int pod : component.ordinals()) {
      Path folder = Files.createDirectories(component.member(pod).folder());
      Program.of("tar", "-xzf", EARLIER_VOLUMES, "--strip-components=1", "db-" + pod)
          .in(folder)
          .run()
          .orFail();
      Path config = ZooKeeperDriver.home(component.member(pod)).resolve("zoo.cfg");
      Scratch.write(config, Scratch.read(config).replaceAll("=/\\S*/db-\\d/", "=" + folder + "/"));
    }
    pods.expect(IntStream.range(0, 20).mapToObj(n -> n + "-db-0.own.test").collect(toSet()));

    component.ordinals().subList(0, running).forEach(component::start);
    pods.write(0, 1);
    pods.start(2);

    pods.assertWhole();
    for (int pod : component.ordinals()) {
      assertThat(pods.said(pod)).contains("kept it").doesNotContain("waits");
      assertThat(pods.moved(pod)).isEmpty();
    }
  }

  @Test
  void aVolumeOfALaterReleaseIsRefused() {
    component.setReplicas(1);
    Member member = component.member(0);
    Path version = Scratch.write(ZooKeeperDriver.home(member).resolve("version"), "2\n");

    assertThatThrownBy(() -> new ZooKeeperCommandDriver(hostsFile).join(member, any -> {}))
        .hasMessageContaining(version.toString());

    assertThat(ZooKeeperDriver.home(member).toFile().list()).containsExactly("version");
  }

  private static void growAndRollBackPodZero(ZooKeeperPods cluster) throws InterruptedException {
    cluster.found(1);
    cluster.write(0, 2);
    cluster.component.backUp(0);
    cluster.scaleOut(3);
    cluster.kill(0);
    cluster.write(1, 20);
    cluster.awaitServing(2);
    List.of("data", "log").forEach(volume -> cluster.component.rollBack(0, volume));
  }

  private ZooKeeperPods cluster(ZooKeeperDriver driver, String domain) {
    ZooKeeperPods cluster = new ZooKeeperPods(driver, hosts, domain);
    clusters.add(cluster);
    return cluster;
  }
}
