package io.kbguard.it.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.json.JsonMapper;

/** {@code kbguard join} beside real etcd members, some of which do not tell the whole truth. */
class EtcdEvidenceIT {
  private static final String CHOOSE = "kbguard choose CLUSTER --pod POD";

  private final EtcdPods db = new EtcdPods();
  private final EtcdPods neighbour = new EtcdPods();
  private final EtcdPod first = db.pod(0);
  private final EtcdPod second = db.pod(1);
  private final EtcdPod third = db.pod(2);

  @AfterEach
  void stop() {
    db.close();
    neighbour.close();
  }

  @Test
  void anotherEtcdAtAPeersAddressIsNeitherTrustedNorTouched() {
    foundThree();
    neighbour.found(1);
    neighbour.pod(0).insist("put", "foreign", "1");
    db.close();
    db.resolve(third, neighbour.pod(0).address);

    assertThat(first.replace()).contains("starts as it is");
    second.shell("mv data kept");
    assertThat(second.beginStep().verdict()).contains("waiting", "no other pod of this Component");
    second.shell("mv kept data");

    List.of(second, third).forEach(EtcdPod::beginStep);
    List.of(second, third).forEach(EtcdPod::finishStep);
    db.assertWhole();
    assertThat(first.setAside()).isEmpty();
    assertThat(neighbour.members()).hasSize(1);
  }

  @Test
  void aNamesakeWithTheSameServiceNamesIsNotJoinedThroughAStaleAddress() {
    for (EtcdPods cluster : List.of(db, neighbour)) {
      cluster.found(1);
      String peerUrl = "--peer-urls=http://db-0:" + cluster.peerPort;
      cluster.pod(0).insist("member", "update", cluster.idOf(cluster.pod(0)), peerUrl);
    }
    db.setReplicas(2);
    db.resolveToOtherNamespace(first, neighbour.pod(0).address);

    Daemon step =
        second
            .step()
            .env("PEER_ENDPOINT", "db-0,db-1")
            .start(Scratch.folder("step").resolve("log"));
    try {
      await().atMost(Duration.ofMinutes(3)).until(() -> step.log().contains("kbguard join: "));
      assertThat(step.log()).contains("waiting", "another namespace");
      db.resolve(first, first.address);
      await().atMost(Duration.ofMinutes(3)).until(() -> step.log().contains("added itself"));
    } finally {
      step.kill();
    }

    assertThat(neighbour.members()).hasSize(1);
    assertThat(db.members()).hasSize(2);
  }

  @Test
  void aStrayClusterOfOneGivesWay() {
    foundThree();
    db.close();
    third.stray();

    List.of(first, second).forEach(EtcdPod::beginStep);
    assertThat(first.finishStep()).contains("starts as it is", CHOOSE);
    second.finishStep();
    assertThat(first.keys()).isEqualTo(EtcdPods.KEYS);
    second.keys();

    assertThat(third.replace()).contains("another cluster");
    db.assertWhole();
    assertThat(first.setAside()).isEmpty();
    assertThat(third.setAside()).hasSize(1);
  }

  @Test
  void aWipedMemberDoesNotJoinAStrayUnlessAPersonChoosesIt() {
    foundThree();
    db.close();
    first.stray();
    second.start();
    third.wipe();

    assertThat(third.beginStep().verdict()).contains("waiting", CHOOSE);
    assertThat(db.members()).hasSize(1);

    Scratch.write(second.file("permit"), "chosen=db-0");
    assertThat(second.replace()).contains("another cluster", "starts as a learner");
    db.promote(second);
    assertThat(second.keys()).containsExactly("foreign");
    assertThat(second.setAside()).hasSize(1);
  }

  @Test
  void underTlsAnAnswerWithoutItProvesNothing() {
    foundThree();
    third.wipe();
    Path pem = Scratch.folder("tls").resolve("all.pem");
    Program.of("openssl", "req", "-x509", "-newkey=rsa:2048", "-nodes", "-subj=/CN=db")
        .with("-keyout", pem + ".key", "-out", pem)
        .run()
        .orFail();

    try (Daemon step =
        third
            .step()
            .with("--tls-files", pem + "," + pem + "," + pem + ".key")
            .start(third.file("log"))) {
      step.awaitUntil(() -> step.log().contains("no peer is live"));
    }

    assertThat(third.file("etcd.conf")).doesNotExist();
  }

  @Test
  void anOlderCopyOfAVolumeRejoinsAndAMerelyLateOneIsKept() {
    db.found(3);
    EtcdPod follower =
        third.ctl("endpoint", "status").out().split(", ")[4].equals("true") ? second : third;
    follower.stop();
    follower.shell("cp -a --sparse=always data copy");
    db.writeKeys();
    assertThat(follower.replace()).contains("starts as it is");
    db.assertWhole();

    follower.stop();
    follower.shell("rm -r data; mv copy data");
    String outcome = follower.replace();

    db.assertWhole();
    assertThat(outcome).contains("an older copy");
    assertThat(follower.setAside()).hasSize(1);
  }

  @Test
  void aMemberWithHalfOfItsDataOrWithAPeersRejoins() {
    foundThree();
    for (String damage :
        List.of(
            "rm data/member/snap/db",
            "rm -r data; cp -a --sparse=always " + second.file("data") + " data")) {
      third.stop();
      third.shell(damage);

      String outcome = third.replace();

      db.assertWhole();
      assertThat(outcome).as(damage).contains("moved it to");
    }
  }

  @Test
  @Tag("long")
  void aCopyFromWhenTheMemberWasAloneTakesNoWrites() {
    db.found(1);
    first.stop();
    first.shell("cp -a --sparse=always data copy");
    first.start();
    db.grow();
    db.grow();
    db.writeKeys();
    db.assertWhole();
    db.close();
    first.shell("rm -r data; mv copy data; echo served=db-1,served=db-2 >permit");

    assertThat(first.beginStep().verdict()).contains("waiting", "1 of 3 pods", CHOOSE);
    // Pods that refuse connections for 30 s would pass for new ones, had they not served.
    await()
        .during(Duration.ofSeconds(36))
        .atMost(Duration.ofMinutes(1))
        .until(() -> !first.verdict().contains("starts as it is"));
    List.of(second, third).forEach(EtcdPod::start);

    assertThat(first.finishStep()).contains("moved it to");
    db.assertWhole();
  }

  @Test
  void oneGrowsToThreeOverKeptVolumes() {
    foundThree();
    for (EtcdPod leaver : List.of(third, second)) {
      first.insist("member", "remove", db.idOf(leaver));
      leaver.stop();
    }
    first.keys();

    List.of(second, third).forEach(EtcdPod::beginStep);
    // Either may take the one slot for a learner.
    await().atMost(Duration.ofMinutes(3)).until(() -> db.members().size() > 1);
    boolean secondLeads = db.members().toString().contains("//" + second.address + ":");
    for (EtcdPod pod : secondLeads ? List.of(second, third) : List.of(third, second)) {
      pod.finishStep();
      db.promote(pod);
    }

    db.assertWhole();
  }

  @Test
  void anEmptyMajorityDoesNotOustTheOnlyData() {
    db.found(1);
    db.writeKeys();
    first.stop();
    db.setReplicas(3);
    List.of(second, third).forEach(EtcdPod::start);
    List.of(second, third).forEach(EtcdPod::keys);

    assertThat(first.beginStep().verdict()).contains("never taken a write", CHOOSE);
    Scratch.write(first.file("permit"), "chosen=db-0");

    first.finishStep();
    assertThat(first.keys()).isEqualTo(EtcdPods.KEYS);
  }

  @Test
  void aStagedBackupGivesWayToTheLiveCluster() {
    db.found(3);
    third.shell("mkdir backup");
    first.insist("snapshot", "save", third.file("backup/snapshot.db"));
    db.writeKeys();
    third.wipe();
    second.stop();

    assertThat(third.beginStep().verdict()).contains("waiting", "lacks quorum");
    second.start();

    third.finishStep();
    db.assertWhole();
    assertThat(third.setAside()).singleElement().asString().startsWith("backup.");
  }

  @Test
  @Tag("long")
  void aRestoreOfAllPodsGoesAheadAndALateOneJoins() {
    neighbour.found(1);
    neighbour.writeKeys();
    for (EtcdPod pod : db.all()) {
      pod.shell("mkdir backup");
      neighbour.pod(0).insist("snapshot", "save", pod.file("backup/snapshot.db"));
    }
    db.resolve(third, "");

    List.of(first, second).forEach(EtcdPod::beginStep);
    List.of(first, second).forEach(EtcdPod::finishStep);
    List.of(first, second).forEach(EtcdPod::keys);
    third.replace();

    db.assertWhole();
  }

  @Test
  void memberJoinPromotesUnderAuthenticationWhenAFollowerComesFirst() {
    db.found(2);
    db.setReplicas(3);
    third.replace();
    String leader = db.idOf(second);
    Program.of(
            Tools.find("etcdctl"),
            "move-leader",
            leader,
            "--endpoints",
            endpoints(":" + db.clientPort))
        .run()
        .orFail();
    first.insist("user", "add", "root:s3cret");
    first.ctl("user", "grant-role", "root", "root");
    first.insist("auth", "enable");
    String script = injectedMemberJoin();

    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                Program.of("sh", "-c", script, "action", db.clientPort)
                    .env(
                        "PATH",
                        Tools.find("etcdctl").getParent()
                            + File.pathSeparator
                            + System.getenv("PATH"))
                    .env("PEER_FQDNS", endpoints(""))
                    .env("KB_JOIN_MEMBER_POD_NAME", third.name)
                    .env("ETCDCTL_USER", "root:s3cret")
                    .run()
                    .orFail());

    third.insist("--user=root:s3cret", "put", "through-the-new-voter", "1");
  }

  private static String injectedMemberJoin() {
    Path addon = Tools.ROOT.resolve("src/it/src/test/resources/io/kbguard/it/join/etcd.yaml");
    String injected =
        Program.of(Tools.KBGUARD, "inject", "--inject=etcd", addon).run().orFail().out();
    Object definition = Iterables.getLast(new Yaml().loadAll(injected));
    return JsonMapper.shared()
        .valueToTree(definition)
        .at("/spec/lifecycleActions/memberJoin/exec/command/2")
        .asString();
  }

  private String endpoints(String port) {
    return first.address + port + "," + second.address + port;
  }

  private void foundThree() {
    db.found(3);
    db.writeKeys();
    db.assertWhole();
  }
}
