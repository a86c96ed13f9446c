package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.harness.ApiServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** The tests share one HDFS, and each leaves it healthy, but for the last two. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class HdfsCases {
  private final ApiServer api;
  private final Hdfs hdfs = new Hdfs();
  private Component nameNodes;
  private Component journalNodes;
  private Component dataNodes;

  HdfsCases(ApiServer api) {
    this.api = api;
  }

  @BeforeAll
  void start() {
    hdfs.start();
    for (int file = 0; file < 4; file++) {
      hdfs.order("write /file-" + file + " 3");
    }
  }

  @AfterAll
  void stop() {
    hdfs.close();
  }

  @BeforeEach
  void deployHealthy() {
    Namespace namespace = Namespace.create(api);
    nameNodes =
        new Component(
            namespace,
            "name",
            Definition.ofHdfs("namenode", Trait.NO_ROLES, Trait.NO_MEMBER_LEAVE),
            hdfs.nameNet,
            2);
    journalNodes =
        new Component(
            namespace,
            "journal",
            Definition.ofHdfs("journalnode", Trait.NO_ROLES, Trait.NO_MEMBER_LEAVE),
            hdfs.journalNet,
            3);
    dataNodes =
        new Component(
            namespace, "data", Definition.ofHdfs("datanode", Trait.NO_ROLES), Subnet.next(), 4);
    dataNodes.scaleIn(1).isAllowed();
  }

  @Test
  void healthyDaemonsMayRestartAndDataNodesMayScale() {
    dataNodes.edit(Map.of("replicas", 3)).isAllowed();
    dataNodes.scaleOut(3).isAllowed();
    dataNodes.restart().isAllowed();
    nameNodes.restart().isAllowed();
    nameNodes.switchover(0, 1).isAllowed();
    journalNodes.restart().isAllowed();
    journalNodes.scaleOut(2).isDenied("fixed-members");
  }

  @Test
  void scaleInBelowTheReplicationFactorIsDeniedSinceItNeverFinishes() {
    dataNodes.scaleIn(2).isDenied("replication", "2 usable DataNodes", "factor of 3");
    try {
      hdfs.exclude(3);
      Call.patiently()
          .until(() -> hdfs.order("report").contains(Hdfs.host("data", 3) + "=Decommissioned"));

      hdfs.exclude(3, 2);
      // The NameNode looks at the leaver every second.
      Call.patiently()
          .during(Duration.ofSeconds(5))
          .until(
              () ->
                  hdfs.order("report")
                      .contains(Hdfs.host("data", 2) + "=Decommission In Progress"));
    } finally {
      hdfs.exclude();
    }
  }

  @Test
  void scaleInIsDeniedInSafeMode() {
    hdfs.order("-safemode enter");
    try {
      dataNodes.scaleIn(1).isDenied("safe-mode");
      dataNodes.scaleOut(1).isAllowed();
    } finally {
      hdfs.order("-safemode leave");
    }
  }

  @Test
  void scaleInIsDeniedWhileABlockIsMissing() {
    hdfs.order("write /single 1");
    hdfs.order("spoil /single");
    try {
      dataNodes.scaleIn(1).isDenied("missing-blocks", "1 missing block");
      dataNodes.scaleOut(1).isAllowed();
    } finally {
      hdfs.order("delete /single");
    }
  }

  @Test
  void dataNodeWithTheOnlyCopyOfABlockIsNotWiped() {
    hdfs.order("write /single 1");
    try {
      String host = hdfs.order("locate /single");
      int holder = Integer.parseInt(host.replaceFirst("done demo-data-(\\d).*", "$1"));

      dataNodes.rebuild(holder, true).isDenied("last-copy", "1 block");
      dataNodes.rebuild((holder + 1) % 4, true).isAllowed();
      dataNodes.rebuild(holder, false).isAllowed();
    } finally {
      hdfs.order("delete /single");
    }
  }

  /**
   * The NameNode goes on taking the wiped node for live, which would stall a later decommission.
   */
  @Test
  @Order(Order.DEFAULT + 1)
  void dataNodeIsNotWipedJustAfterTheOtherHolderWas() {
    hdfs.order("write /pair 2");
    List<Integer> holders =
        Stream.of(hdfs.order("locate /pair").split(","))
            .map(host -> Integer.valueOf(host.replaceFirst(".*demo-data-(\\d).*", "$1")))
            .toList();
    int wiped = holders.get(0);
    hdfs.stopDataNode(wiped);
    try {
      hdfs.startEmptyDataNode(wiped);
      Call.patiently()
          .untilAsserted(
              () ->
                  assertThat(dataNodes.rebuild(holders.get(1), true).call().send().message())
                      .endsWith("[last-copy]"));
    } finally {
      hdfs.stopDataNode(wiped);
      hdfs.startDataNode(wiped);
      hdfs.order("delete /pair");
    }
  }

  @Test
  void activeNameNodeStaysWhileItsZooKeeperHasNoQuorum() {
    Definition definition = new Definition("zookeeper", "client", Voters.CLIENT_PORT, Set.of());
    Component zooKeeper = new Component(nameNodes.namespace, "zk", definition, Subnet.next(), 3);
    nameNodes.evict(0).isAllowed();

    zooKeeper.setReady(1, false);
    zooKeeper.setReady(2, false);

    nameNodes.evict(0).isDenied("quorum", "ZooKeeper demo-zk");
    nameNodes.evict(1).isAllowed();
  }

  @Test
  void scaleInIsDeniedJustAfterAnotherDataNodeStopped() {
    hdfs.stopDataNode(1);
    try {
      dataNodes.deletePod(1);
      dataNodes.scaleIn(1).isDenied("replication", "demo-data-1 is down");

      // Behind a Ready pod only the missed heartbeats tell: the NameNode still counts it as live.
      dataNodes.runPod(1);
      Call.patiently().until(() -> !dataNodes.scaleIn(1).call().send().allowed());
      dataNodes.scaleIn(1).isDenied("replication", "demo-data-1", "no heartbeat");
      assertThat(hdfs.order("report")).contains(Hdfs.host("data", 1) + "=In Service");
      dataNodes.scaleOut(1).isAllowed();
    } finally {
      hdfs.startDataNode(1);
    }
  }

  @Test
  void activeNameNodeStaysWhileTheStandbyIsFrozen() {
    hdfs.standby.freeze();
    try {
      Call.areDenied(
          List.of(nameNodes.evict(0), nameNodes.restart().call()),
          "quorum",
          "demo-name-1 does not answer");
      nameNodes.switchover(0, 1).isDenied("candidate", "demo-name-1");
    } finally {
      hdfs.standby.thaw();
    }
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void secondJournalNodeStaysUntilTheFirstTakesEditsAgainSinceTheNameNodeWouldExit() {
    hdfs.journalNodes.get(2).kill();
    journalNodes.evict(0).isDenied("quorum", "demo-journal-2 is down");
    journalNodes.evict(2).isAllowed();

    hdfs.startJournalNode(2);
    journalNodes
        .replace(0)
        .isDenied("quorum", "demo-journal-2 has not caught up", "next log segment");
    Call.patiently()
        .until(
            () ->
                hdfs.attempt("-rollEdits").startsWith("done")
                    && journalNodes.replace(0).send().allowed());

    hdfs.journalNodes.get(2).kill();
    journalNodes.evict(0).isDenied("quorum");
    hdfs.order("mkdir /with-two");
    hdfs.journalNodes.get(0).kill();
    assertThat(hdfs.attempt("mkdir /with-one")).doesNotStartWith("done");
    Call.patiently().until(hdfs.active::hasExited);
  }
}
