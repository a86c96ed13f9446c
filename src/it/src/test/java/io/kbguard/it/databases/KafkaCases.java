package io.kbguard.it.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.kbguard.it.guard.Call;
import io.kbguard.it.guard.Component;
import io.kbguard.it.guard.Namespace;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Tools;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Kafka, as three nodes that are brokers and controllers both, and with the two apart. */
abstract class KafkaCases extends DatabaseCases<KafkaServers> {
  KafkaCases(ApiServer api, KbguardServer kbguard) {
    super(api, kbguard, new KafkaServers("broker,controller"));
  }

  @Test
  void brokerWithTheOnlyCopyMayRestartAndKeepsItsVolume() {
    Component db = deploy();
    servers.create(new NewTopic("lonely", Map.of(0, List.of(2))));
    db.evict(2).isAllowed("outage of 1 partition");
    Call.areDenied(
        List.of(db.scaleIn(1).call(), db.rebuild(2, true).call(), db.rebuild(2, false).call()),
        "last-copy",
        "1 partition with no current copy",
        "kafka-reassign-partitions");
    db.evict(1).isAllowed();
    Futures.getUnchecked(servers.admin().deleteTopics(List.of("lonely")).all());
    db.scaleIn(1).passes();
  }

  @Test
  @Tag("long")
  void controllersAndBrokersAreJudgedAcrossTheirComponents() {
    try (KafkaServers controllers = new KafkaServers("controller");
        KafkaServers brokers = new KafkaServers(2, controllers)) {
      controllers.form();
      brokers.form();
      Component quorum =
          controllers.deploy(Namespace.create(api), "controller", controllers.definition());
      Component data = brokers.deploy(quorum.namespace, "broker", brokers.definition());
      quorum.restart().isAllowed();
      data.restart().isAllowed();
      quorum.scaleIn(2).isDenied("no-member-leave");
      Program.of(
              Tools.KBGUARD,
              "check",
              "--engine=kafka",
              "--members",
              brokers.addresses(),
              "--wait=30s")
          .env("KBGUARD_PASSWORD", Servers.PASSWORD)
          .run()
          .orFail();

      controllers.node(1).kill();
      data.evict(0).isAllowed();
      Call.areDenied(
          List.of(quorum.evict(0), quorum.evict(2)),
          "quorum",
          "1 of 3 voters, 2 needed",
          quorum.pod(1));
      quorum.evict(1).isAllowed();

      brokers.create(new NewTopic("lonely", Map.of(0, List.of(101))));
      brokers.node(1).kill();
      data.deletePod(1);
      data.scaleIn(1).isDenied("last-copy", "1 partition");
      data.evict(0).isDenied("replication", data.pod(1));

      controllers.node(0).kill();
      data.rebuild(1, true).isDenied("no-quorum");
    }
  }

  @Test
  @Order(LAST)
  void inSyncReplicasAtTheirMinimumStaySinceTheLossOfOneStopsWrites() {
    Component db = deploy();
    servers.create(
        new NewTopic("orders", Map.of(0, List.of(0, 1, 2)))
            .configs(
                Map.of("min.insync.replicas", "2", "leader.replication.throttled.replicas", "*")));
    servers.configure(ConfigResource.Type.BROKER, "", "leader.replication.throttled.rate", "1");
    db.restart().passes();
    servers.node(2).stop();
    db.evict(0).isDenied("quorum", "1 of 3 voters, 2 needed", db.pod(2));
    db.evict(2).passes();
    IntStream.range(0, 6).forEach(each -> servers.send("orders", 900_000));
    servers.start(2);
    servers.await(2, () -> servers.inSync("writes").size() == 3);

    assertThat(servers.inSync("orders")).containsExactlyInAnyOrder(0, 1);
    staysUp(db, 1, "replication", "1 partition without the 2 current copies needed", "out of sync");
    db.evict(2).passes();

    servers.node(1).stop();
    assertThatThrownBy(() -> servers.send("orders", 10))
        .isInstanceOf(UncheckedExecutionException.class);
  }
}
