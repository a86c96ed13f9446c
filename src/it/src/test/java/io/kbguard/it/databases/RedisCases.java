package io.kbguard.it.databases;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.guard.Component;
import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.guard.Namespace;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Redis under Sentinels. */
abstract class RedisCases extends DatabaseCases<RedisReplicas> {
  private Component sentinels;

  RedisCases(ApiServer api, KbguardServer kbguard) {
    super(api, kbguard, new RedisReplicas());
  }

  @Override
  Component deploy() {
    return withSentinels(super.deploy());
  }

  private Component withSentinels(Component db) {
    sentinels =
        servers.sentinels.deploy(
            db.namespace, "sentinel", servers.sentinels.definition().with(Trait.NO_ROLES));
    return db;
  }

  @Test
  void replicaWithoutItsLinkIsNoCandidateAndMayBeMended() {
    int primary = servers.primary().orElseThrow();
    int cut = servers.replicas().get(0);
    Component db = deploy();
    servers.cutLink(cut);
    db.switchover(primary, cut).isDenied("candidate", "its link to the primary is down");
    mayBeMended(db, cut);
    db.evict(primary).passes();
    servers.mendLink(cut);
  }

  @Test
  void replicaOfPriorityZeroIsNoCandidateAndNoSuccessor() {
    int primary = servers.primary().orElseThrow();
    List<Integer> replicas = servers.replicas();
    Component db = deploy();
    servers.cli(replicas.get(0), "config", "set", "replica-priority", 0);
    db.switchover(primary, replicas.get(0)).isDenied("candidate", "replica-priority 0");
    servers.cutLink(replicas.get(1));
    db.evict(primary).isDenied("quorum", db.pod(replicas.get(1)));
    servers.cli(replicas.get(0), "config", "set", "replica-priority", 100);
    servers.mendLink(replicas.get(1));
  }

  @Test
  @Tag("long")
  void healthySentinelsAreNotHeldUpAndRollToTheEnd() {
    deploy();
    judgeOften(sentinels, servers.sentinels);
    roll(sentinels, servers.sentinels);
    servers.sentinels.awaitAgreement();
  }

  @Test
  void sentinelsThatRefuseTheLoginOnlyCauseAWarning() {
    Component db = deploy();
    sentinels.storeSecret("account-root", Map.of("username", "default", "password", "wrong"), true);
    db.evict(servers.primary().orElseThrow()).isAllowed("could ask no Sentinel");
  }

  @Test
  void healthySentinelsGoOneAtATime() {
    deploy();
    sentinels.restart().passes();
    sentinels.scaleOut(2).passes();
    sentinels.scaleIn(1).passes();
    sentinels.scaleIn(2).isDenied("quorum", "1 of 3 Sentinels, 2 needed");
    sentinels.changeImage(0).real().passes();
    sentinels.evict(1).isDenied("busy", sentinels.pod(0));
  }

  @Test
  void sentinelsThatMonitorNothingKeepThePrimaryAndTheLastOfThem() {
    int primary = servers.primary().orElseThrow();
    Component db = deploy();
    List<Integer> blind = List.of(0, 1);
    blind.forEach(each -> servers.sentinels.cli(each, "sentinel", "remove", "demo"));
    staysUp(db, primary, "no-failover", "monitored by 1 of 3 Sentinels, 2 needed");
    sentinels.evict(2).isDenied("quorum", "it monitors nothing");
    sentinels.evict(0).passes();
    db.evict(servers.replicas().get(0)).passes();
    assertThat(
            check(
                    "--sentinels",
                    servers.sentinels.addresses(),
                    "--plan",
                    "evict=" + servers.address(primary))
                .failure())
        .contains("[no-failover]");
    blind.forEach(servers.sentinels::monitor);
    servers.sentinels.awaitAgreement();
    db.evict(primary).passes();
  }

  @Test
  void rollOfANewComponentDoesNotWaitForThePostProvisionThatWaitsForIt() {
    int primary = servers.primary().orElseThrow();
    int replica = servers.replicas().get(0);
    Component plain = deploy();
    Component db =
        withSentinels(
            servers.deploy(
                Namespace.create(api), "db", servers.definition().with(Trait.POST_PROVISION)));
    List<Integer> all = List.of(0, 1, 2);
    all.forEach(each -> servers.sentinels.cli(each, "sentinel", "remove", "demo"));
    try {
      plain.patchComponent("status: {phase: Creating}").run();
      plain.changeImage(primary).isDenied("no-failover");
      db.patchComponent("status: {phase: Updating}").run();
      db.changeImage(primary).isDenied("no-failover");

      db.patchComponent("status: {phase: Creating}").run();
      db.changeImage(primary).passes();
      db.replace(primary).passes();
      db.evict(primary).isDenied("no-failover");

      db.setReady(replica, false);
      db.changeImage(primary).isDenied("no-failover");
      db.setReady(replica, true);
      db.patchComponent("metadata: {annotations: {kubeblocks.io/post-provision-done: now}}").run();
      db.changeImage(primary).isDenied("no-failover");
    } finally {
      all.forEach(servers.sentinels::monitor);
      servers.sentinels.awaitAgreement();
    }
  }

  @Test
  @Order(LAST)
  void primaryWhoseReplicasAreAllCutOffStaysSinceItsLossCostsWrites() {
    int primary = servers.primary().orElseThrow();
    List<Integer> replicas = servers.replicas();
    Component db = deploy();
    replicas.forEach(servers::cutLink);
    assertThat(servers.cli(primary, "set", "order", "paid")).isEqualTo("OK");
    staysUp(db, primary, "quorum", "its link to the primary is down");

    servers.node(primary).kill();
    assertThat(servers.cli(servers.primary().orElseThrow(), "get", "order")).isEmpty();
  }
}
