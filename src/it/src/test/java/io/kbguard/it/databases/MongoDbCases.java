package io.kbguard.it.databases;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoDatabase;
import io.kbguard.it.guard.Call;
import io.kbguard.it.guard.Component;
import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.guard.Namespace;
import io.kbguard.it.guard.Node;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.bson.Document;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A MongoDB replica set, and a sharded cluster. */
abstract class MongoDbCases extends DatabaseCases<MongoServers> {
  MongoDbCases(ApiServer api, KbguardServer kbguard) {
    super(api, kbguard, new MongoServers(3));
  }

  @Test
  void stalledSecondaryIsNoCandidateAndKeepsTheOthersUp() {
    int primary = servers.primary().orElseThrow();
    List<Integer> secondaries = servers.replicas();
    int stalled = secondaries.get(0);
    Component db = deploy();
    servers.stall(stalled, true);
    servers.insert(primary, WriteConcern.W1);
    assertThat(servers.admin(stalled, "{hello: 1}").getBoolean("secondary")).isTrue();
    db.switchover(primary, stalled).isDenied("candidate", "has not caught up");
    Call.areDenied(
        List.of(db.evict(primary), db.evict(secondaries.get(1))),
        "quorum",
        "1 of 3 voters, 2 needed",
        db.pod(stalled));
    mayBeMended(db, stalled);
    servers.stall(stalled, false);
  }

  @Test
  void wrongPasswordLeavesOnlyThePodsToGoBy() {
    Component db = deploy();
    db.storeSecret("account-root", Map.of("username", "root", "password", "wrong"), true);
    db.evict(0).isAllowed("readiness alone", "refuses the account");
  }

  @Test
  @Tag("long")
  void shardWithDataIsRemovedOnlyIfItCanBeDrained() {
    Node router = new Node();
    try (MongoServers config = new MongoServers(1, "--configsvr");
        MongoServers first = new MongoServers(1, "--shardsvr");
        MongoServers second = new MongoServers(1, "--shardsvr")) {
      Stream.of(config, first, second).forEach(MongoServers::form);
      router.start(
          Node.program(MongoServers.program("mongos"))
              .with("--bind_ip", config.subnet.address(5), "--port", config.port, "--nounixsocket")
              .with(
                  "--keyFile",
                  MongoServers.keyFile(),
                  "--configdb",
                  config.setName() + "/" + config.address(0)));
      router.awaitUntil(() -> router.log().contains("Waiting for connections"));
      try (MongoClient mongos =
          MongoServers.connect("root:" + Servers.PASSWORD + "@", config.address(5))) {
        MongoDatabase admin = mongos.getDatabase("admin");
        for (MongoServers shard : List.of(first, second)) {
          router.awaitUntil(
              () ->
                  admin.runCommand(
                          new Document("addShard", shard.setName() + "/" + shard.address(0)))
                      != null);
        }
        Function<Boolean, Sharding> deploy =
            drains -> {
              Sharding all =
                  Sharding.deploy(
                      Namespace.create(api), List.of(first, second), drains, Trait.BORROWS_ACCOUNT);
              config.deploy(all.namespace(), "config", config.definition());
              return all;
            };
        admin.runCommand(
            new Document("enableSharding", "shop").append("primaryShard", second.setName()));
        admin.runCommand(Document.parse("{shardCollection: 'shop.orders', key: {_id: 1}}"));
        Sharding draining = deploy.apply(true);
        draining.shards().get(1).evict(0).isAllowed("1 voter");
        draining.shrinkTo(1).isAllowed();
        deploy.apply(false).shrinkTo(1).isDenied("last-copy", "demo-shard-b", "chunk");
        config
            .client(0)
            .getDatabase("config")
            .getCollection("chunks")
            .updateMany(new Document(), Document.parse("{$set: {jumbo: true}}"));
        draining.shrinkTo(1).isDenied("shard-handover", "jumbo chunk");
      }
    } finally {
      router.kill();
    }
  }

  @Test
  @Order(LAST)
  void votersThatNoPodRunsKeepEveryMemberUpSinceItsLossCostsThePrimary() {
    int primary = servers.primary().orElseThrow();
    Component db = deploy();
    for (int ghost : List.of(7, 8)) {
      Node added = servers.node(ghost);
      servers.start(ghost);
      added.awaitUntil(() -> added.log().contains("Waiting for connections"));
      servers.reconfigure(
          members ->
              members.add(new Document("_id", ghost).append("host", servers.address(ghost))));
    }
    servers.await(
        primary,
        () ->
            servers.admin(primary, "{replSetGetStatus: 1}").getInteger("votingMembersCount") == 5);
    Stream.of(7, 8).forEach(ghost -> servers.node(ghost).kill());
    Call.areDenied(
        servers.ordinals().mapToObj(db::evict).toList(),
        "quorum",
        "2 of 5 voters, 3 needed",
        "no pod or given address");

    servers.node(servers.replicas().get(0)).kill();
    servers.await(
        primary, () -> !servers.admin(primary, "{hello: 1}").getBoolean("isWritablePrimary"));
  }
}
