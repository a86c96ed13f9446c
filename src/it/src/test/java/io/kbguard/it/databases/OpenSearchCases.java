package io.kbguard.it.databases;

import io.kbguard.it.guard.Call;
import io.kbguard.it.guard.Component;
import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.guard.Namespace;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** OpenSearch, whose memberLeave drains a node as that of the Elasticsearch addon does. */
abstract class OpenSearchCases extends DatabaseCases<OpenSearchServers> {
  OpenSearchCases(ApiServer api, KbguardServer kbguard) {
    super(api, kbguard, new OpenSearchServers());
  }

  private Component deployWithoutDrain() {
    return servers.deploy(
        Namespace.create(api), "db", servers.definition().with(Trait.NO_MEMBER_LEAVE));
  }

  @Test
  void nodeWithTheOnlyStartedCopyKeepsItsVolumeAndStaysWhileAReplicaRecovers() {
    Component db = deploy();
    servers.create("lonely", "number_of_replicas: 0, routing.allocation.require._name: demo-db-2");
    db.evict(2).isAllowed("outage of 1 shard");
    db.rebuild(2, true).isDenied("last-copy", "1 shard");
    deployWithoutDrain().scaleIn(1).isDenied("last-copy", "1 shard");
    db.scaleIn(1).passes();

    servers
        .api(0)
        .send(
            "PUT",
            "/_cluster/settings",
            "transient: {cluster.routing.allocation.node_concurrent_recoveries: 0}");
    servers
        .api(0)
        .send(
            "PUT",
            "/lonely/_settings",
            "{number_of_replicas: 1, routing.allocation.require._name: null}");
    db.evict(2).isDenied("replication", "1 shard without the 1 current copy needed");
    db.evict(1).isAllowed();
    servers
        .api(0)
        .send(
            "PUT",
            "/_cluster/settings",
            "transient: {cluster.routing.allocation.node_concurrent_recoveries: null}");
    servers.awaitHealth(0, "green");
    db.evict(2).isAllowed();
  }

  @Test
  @Order(LAST)
  void mastersAtTheirQuorumStaySinceTheLossOfOneStopsWrites() {
    Component db = deploy();
    db.restart().passes();
    servers.node(2).kill();
    servers.await(
        0,
        () ->
            servers.api(0).get("/_cluster/health").path("number_of_nodes").asInt() == 2
                && servers.write());
    Call.areDenied(
        List.of(db.evict(0), db.evict(1), db.restart().call()),
        "quorum",
        "1 of 3 voters, 2 needed",
        db.pod(2));
    mayBeMended(db, 2);

    servers.node(1).kill();
    servers.await(0, () -> !servers.takesWrite());
    db.rebuild(2, true).isDenied("no-quorum");
  }
}
