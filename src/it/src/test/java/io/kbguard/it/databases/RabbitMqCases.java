package io.kbguard.it.databases;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.guard.Call;
import io.kbguard.it.guard.Component;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** RabbitMQ, with quorum queues and classic ones. */
abstract class RabbitMqCases extends DatabaseCases<RabbitMqServers> {
  RabbitMqCases(ApiServer api, KbguardServer kbguard) {
    super(api, kbguard, new RabbitMqServers());
  }

  @Test
  void nodeWithMessagesInAClassicQueueMayRestartAndKeepsItsVolume() {
    Component db = deploy();
    servers.declare(2, "classic", "classic");
    db.scaleIn(1).passes();
    servers.publish(2, "classic");
    servers.await(
        2, () -> servers.api(2).get("/api/queues").findValuesAsString("messages").contains("1"));
    db.evict(2).isAllowed("outage of 1 queue");
    Call.areDenied(
        List.of(db.scaleIn(1).call(), db.rebuild(2, true).call()), "last-copy", "1 queue");
    servers.api(2).send("DELETE", "/api/queues/%2F/classic", "");
  }

  @Test
  @Tag("long")
  void frozenNodeMayGoAndKeepsTheOthersUp() {
    Component db = deploy();
    db.restart().passes();
    servers.node(2).freeze();
    try {
      db.evict(2).passes();
      db.evict(0).isDenied("silent", "one that hangs", db.pod(2));
    } finally {
      servers.node(2).thaw();
    }
    db.restart().passes();
  }

  @Test
  @Order(LAST)
  void twoOnlineMembersOfThreeStaySinceTheLossOfOneStopsTheQueue() {
    Component db = deploy();
    db.restart().passes();
    // The node runs on, and only its replica of the queue stops.
    servers
        .tool(2, "rabbitmqctl", "eval", "ra:stop_server(quorum_queues, {'%2F_writes', node()}).")
        .run()
        .orFail();
    servers.awaitOnline("writes", 2);
    servers.await(0, servers::write);
    staysUp(db, 0, "replication", "1 queue");
    db.evict(1).isDenied("replication", "1 queue");
    db.evict(2).passes();

    servers.node(1).kill();
    assertThat(servers.takesWrite()).isFalse();
  }
}
