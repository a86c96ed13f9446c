package io.kbguard.it.databases;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.guard.Call;
import io.kbguard.it.guard.Component;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Result;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** PostgreSQL under Patroni. */
abstract class PatroniCases extends DatabaseCases<PatroniServers> {
  PatroniCases(ApiServer api, KbguardServer kbguard) {
    super(api, kbguard, new PatroniServers());
  }

  @Test
  void replicaThatLagsIsNoCandidateAndMayBeMended() {
    int leader = servers.primary().orElseThrow();
    int slow = servers.replicas().get(0);
    Component db = deploy();
    servers.configure("postgresql: {recovery_conf: {recovery_min_apply_delay: 1h}}");
    servers
        .replicas()
        .forEach(
            each ->
                servers.await(
                    each,
                    () ->
                        servers.sql(each, "show recovery_min_apply_delay").out().startsWith("1h")));
    servers.sql(leader, "insert into writes values ('held back')").orFail();
    servers.sql(leader, "insert into writes select 'bulk' from generate_series(1, 20000)").orFail();
    Call.together(
        List.of(db.switchover(leader, slow).call(), db.evict(leader)),
        call ->
            call.isDenied(
                call.path().contains("eviction") ? "quorum" : "candidate", "has not caught up"));
    mayBeMended(db, slow);
    servers.configure("postgresql: {recovery_conf: null}");
    db.evict(leader).passes();
  }

  @Test
  void pausedPatroniKeepsItsLeader() {
    int leader = servers.primary().orElseThrow();
    Component db = deploy();
    servers.configure("pause: true");
    servers.await(leader, () -> servers.status(leader).path("pause").asBoolean(false));
    staysUp(db, leader, "no-failover", "Patroni is paused", "patronictl resume");
    db.evict(servers.replicas().get(0)).passes();
    servers.configure("pause: null");
    db.evict(leader).passes();
  }

  @Test
  void onlySynchronousStandbyStaysInStrictMode() {
    int leader = servers.primary().orElseThrow();
    Component db = deploy();
    servers.configure("{synchronous_mode: true, synchronous_mode_strict: true}");
    int standby =
        servers
            .find(each -> servers.status(each).path("sync_standby").asBoolean(false))
            .orElseThrow();
    int other = 3 - leader - standby;
    db.evict(standby).passes();
    db.switchover(leader, other).isDenied("candidate", "is not a synchronous standby");

    servers.admitReplicas(false, List.of(other));
    staysUp(db, standby, "blocked-commits", db.pod(other), "does not stream");
    mayBeMended(db, other);

    servers.admitReplicas(false, List.of(standby));
    CompletableFuture<Result> commit =
        CompletableFuture.supplyAsync(
            () -> servers.sql(leader, "insert into writes values ('blocked')"),
            task -> new Thread(task).start());
    servers.await(
        leader,
        () ->
            servers
                .sql(leader, "select wait_event from pg_stat_activity")
                .out()
                .contains("SyncRep"));
    servers.configure("{synchronous_mode: null, synchronous_mode_strict: null}");
    commit.join().orFail();
    servers.admitReplicas(true, servers.replicas());
  }

  @Test
  @Order(LAST)
  void leaderWhoseReplicasAreAllCutOffStaysSinceItsLossCostsWrites() {
    int leader = servers.primary().orElseThrow();
    List<Integer> replicas = servers.replicas();
    Component db = deploy();
    db.evict(leader).passes();
    servers.admitReplicas(false, replicas);
    servers.sql(leader, "insert into writes values ('paid')").orFail();
    staysUp(db, leader, "quorum", "does not stream from the leader");
    db.switchover(leader, replicas.get(0)).isDenied("candidate", "does not stream");

    servers.node(leader).stop();
    assertThat(
            servers
                .sql(
                    servers.primary().orElseThrow(),
                    "select count(*) from writes where note = 'paid'")
                .out())
        .isEqualTo("0\n");
  }
}
