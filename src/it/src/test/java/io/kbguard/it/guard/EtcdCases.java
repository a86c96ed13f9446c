package io.kbguard.it.guard;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** What only etcd shows. */
abstract class EtcdCases extends QuorumCases<Etcds> {
  EtcdCases(ApiServer api) {
    super(api, Etcds::new);
  }

  @Test
  void healthyVotersAreTheOnlyCandidatesBesideALearner() {
    voters.heal();
    voters.addNonVoter();
    try {
      assertOnlyVotersQualify();
    } finally {
      voters.removeNonVoter();
    }
  }

  @Test
  void healthyVotersAreAllAskedThoughOnePodIsNoLongerWanted() {
    voters.heal();
    Component db = deploy();

    db.wantPods(2);
    db.evict(0).isDenied("busy", "demo-db-2 is going down");
    db.countPods();
    db.evict(0).isDenied("busy", "demo-db-2 is going down");

    db.deletePod(2);
    db.evict(0).isDenied("quorum");
  }

  @Test
  void healthyVotersBesideAReadyPodOfAnotherClusterWaitUntilThatIsGone() {
    voters.heal();
    voters.addStray();
    Component db = deploy(voters, 4);

    // A stray that misses the deadline on its peer port too is only a silent pod with no vote.
    for (Ops request : List.of(db.restart(), db.scaleOut(1), db.remove(0))) {
      Call.patiently()
          .untilAsserted(
              () ->
                  assertThat(request.call().send().message())
                      .contains("demo-db-3 belongs to another cluster", "cluster ID")
                      .endsWith("[stray]"));
    }
    db.rebuild(Voters.SPARE, true).isAllowed();
  }

  @Test
  void withTlsAndAuthTheComponentsOwnSecretsAreUsed() {
    String password = UUID.randomUUID().toString();
    try (Etcds secured = new Etcds(0, 1, 2)) {
      Path files = secured.useTls();
      secured.heal();
      int dead = secured.followers().get(0);
      secured.ctl(0, "user", "add", "root:" + password).orFail();
      secured.ctl(0, "auth", "enable").orFail();
      assertThat(secured.ctl(0, "get", "key").failure()).contains("permission denied");
      Component db = deploy(secured, 3);
      db.enableTls();
      db.restart().isAllowed("roles and readiness", "demo-db-tls-certs");

      String certificate = Scratch.read(files.resolve("cert.pem"));
      String key = Scratch.read(files.resolve("key.pem"));
      Map<String, String> pem =
          Map.of("ca.pem", certificate, "cert.pem", certificate, "key.pem", key);
      db.storeSecret("tls-certs", pem, false);
      db.restart().isAllowed("roles and readiness", "demo-db-tls-certs");
      db.storeSecret("tls-certs", pem, true);
      db.restart().isAllowed();
      db.storeSecret("account-root", Map.of("username", "root", "password", password), true);
      db.restart().isAllowed();

      secured.node(dead).kill();
      assertThat(db.restart().isDenied("quorum", db.pod(dead)).toString()).doesNotContain(password);
    }
  }

  @Test
  void healthyVotersWithoutTlsProveNothingWhereTlsIsOn() {
    voters.heal();
    Component db = deploy();
    db.rebuild(0, true).isAllowed();
    Path files = new Etcds().useTls();
    String certificate = Scratch.read(files.resolve("cert.pem"));
    db.storeSecret(
        "tls-certs",
        Map.of(
            "ca.pem",
            certificate,
            "cert.pem",
            certificate,
            "key.pem",
            Scratch.read(files.resolve("key.pem"))),
        true);
    db.enableTls();

    db.rebuild(0, true).isDenied("silent");

    db.patchComponent("spec: {env: [{name: CLIENT_TLS, value: 'false'}]}").run();
    db.rebuild(0, true).isAllowed();
  }

  @Test
  void passwordGoesOnlyFromTheComponentsOwnSecretToItsOwnPods() throws IOException {
    Subnet subnet = Subnet.next();
    try (LoginRecorder member = new LoginRecorder(subnet.address(0), Voters.CLIENT_PORT)) {
      Component db = new Component(Namespace.create(api), "db", Definition.of(voters), subnet, 1);
      Consumer<String> ask =
          password -> {
            db.storeSecret(
                "account-root",
                Map.of("username", "root", "password", password),
                !password.equals("foreign"));
            db.restart().call().send();
          };

      ask.accept("foreign");
      Call.patiently()
          .until(
              () -> {
                ask.accept("own");
                return member.logins().contains("own");
              });
      db.patchPod(
              0,
              "metadata: {ownerReferences: [], labels: {workloads.kubeblocks.io/instance:"
                  + " demo-db}}")
          .run();
      ask.accept("unowned");

      assertThat(member.logins()).doesNotContain("foreign", "unowned");
    }
  }

  @Test
  void quotaAlarmIsNamedAndMembersStillGoOneAtATime() {
    try (Etcds full = new Etcds(0, 1, 2).with("--quota-backend-bytes=200000")) {
      full.heal();
      Call.patiently()
          .until(
              () -> full.ctl(0, "put", "key", "x".repeat(60_000)).err().contains("space exceeded"));
      for (int ordinal : full.founders) {
        full.ctl(ordinal, "put", "key", "x".repeat(60_000));
      }
      Component db = deploy(full, 3);

      db.changeImage(0).real().isAllowed("NOSPACE");
      db.evict(1).isDenied("busy", "NOSPACE");
      db.evict(2).isDenied("busy", "NOSPACE");

      assertThat(db.run("audit", "--dial=direct", "--grace=0").out())
          .contains("error [alarm]", "NOSPACE");
    }
  }

  @Test
  void evictionOfAMemberThatRestartsAndThatOfAHealthyOneDoNotBothPass()
      throws InterruptedException {
    try (Etcds five = new Etcds(0, 1, 2, 3, 4)) {
      five.heal();
      List<Integer> followers = five.followers();
      int restarting = followers.get(1);
      Component db = deploy(five, 5);
      db.restart().isAllowed();
      five.node(followers.get(0)).freeze();
      five.node(restarting).kill();

      // The first verdict waits for the frozen member, while the other comes back.
      CompletableFuture<Call.Reply> first =
          CompletableFuture.supplyAsync(db.evict(restarting).real()::send);
      Thread.sleep(1_000);
      five.start(restarting);
      five.awaitWrite(restarting);
      Call.Reply second = db.evict(followers.get(2)).real().send();

      assertThat(List.of(first.join().status(), second.status())).contains(429);
    }
  }

  @Test
  void healthyVotersAreNotTakenToAVersionThatForgetsAPromotion() {
    voters.heal();
    Component db = deploy(Definition.Trait.JOIN_STEP);
    db.settle(Map.of("serviceVersion", "3.5.15"));
    Call upgrade = db.edit(Map.of("serviceVersion", "3.6.1"));
    upgrade.isAllowed();

    voters.addNonVoter();
    try {
      upgrade.isDenied("unsafe-upgrade", "3.5.20");
      db.edit(Map.of("serviceVersion", "3.5.21")).isAllowed();
    } finally {
      voters.removeNonVoter();
    }
  }
}
