package io.kbguard.it.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.clients.Ledger;
import io.kbguard.it.clients.Peer;
import io.kbguard.it.clients.RabbitMqPeer;
import io.kbguard.it.clients.RedisPeer;
import io.kbguard.it.harness.Patience;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A roll and a scale-in on upstream's Redis and RabbitMQ charts, which get no join step. */
class DatabaseConformance {
  @RegisterExtension final Scenario scenario = new Scenario();

  private final ControlPlane plane = ControlPlane.guarded();

  private Ledger writeTo(List<Peer> peers) {
    Ledger ledger = scenario.own(new Ledger(Duration.ofSeconds(2)));
    peers.forEach(ledger::add);
    return ledger;
  }

  private static void restart(Deployed cluster, String component) {
    Map<String, String> before = cluster.starts();
    OpsRequest.restart(cluster, component).run();
    cluster.awaitPhase("Running");
    assertThat(cluster.restartedSince(before)).hasSize(3);
  }

  @Test
  void redisRollsAndScalesIn() {
    plane.definition("redis");
    Deployed cluster = scenario.namespace(plane, DatabaseImages::redis);
    cluster.createCluster(
        """
        clusterDef: redis
        topology: replication
        componentSpecs:
          - {name: redis, serviceVersion: 8.2.2, replicas: 3, disableExporter: true, %1$s}
          - {name: redis-sentinel, serviceVersion: 8.2.2, replicas: 3, %1$s}
        """
            .formatted(settings("default")));
    cluster.awaitPhase("Running");
    String password = cluster.password("redis", "default");
    AtomicInteger replicas = new AtomicInteger(2);
    List<Peer> peers =
        peers(cluster, "redis", address -> new RedisPeer(address, password, replicas::get));
    Ledger ledger = writeTo(peers);
    assertPrimaryHoldsEveryWrite(peers, ledger, 2);

    OpsRequest.restart(cluster, "redis").awaitAdmissible();
    List<String> sentinels = List.of("demo-redis-sentinel-0", "demo-redis-sentinel-1");
    sentinels.forEach(pod -> cluster.runner().freeze(pod, "redis-sentinel"));
    assertThat(OpsRequest.restart(cluster, "redis").denial()).contains("[no-failover]");
    sentinels.forEach(cluster.runner()::thaw);
    OpsRequest.restart(cluster, "redis").awaitAdmissible();

    restart(cluster, "redis");
    assertPrimaryHoldsEveryWrite(peers, ledger, 2);
    OpsRequest.scale(cluster, "redis", -1).run();
    Patience.until("the end of the pod", () -> !cluster.pods().containsKey("demo-redis-2"));
    replicas.set(1);
    assertPrimaryHoldsEveryWrite(peers, ledger, 1);
  }

  private static void assertPrimaryHoldsEveryWrite(List<Peer> peers, Ledger ledger, int replicas) {
    AtomicInteger turn = new AtomicInteger();
    Patience.until(
        "a primary with its replicas",
        () -> peers.get(turn.incrementAndGet() % peers.size()).members().size() == replicas);
    int primary = turn.get() % peers.size();
    ledger.assertHoldsEveryWrite("the primary", primary, peers.get(primary));
    ledger.assertOneHistory();
  }

  @Test
  void rabbitMqRollsAndScalesIn() {
    String definition = plane.definition("rabbitmq");
    Deployed cluster = scenario.namespace(plane, DatabaseImages::rabbitMq);
    cluster.createCluster(
        "componentSpecs: [{name: rabbitmq, componentDef: %s, serviceVersion: 4.2.1, replicas: 3, %s}]"
            .formatted(definition, settings("root")));
    cluster.awaitPhase("Running");
    String password = cluster.password("rabbitmq", "root");
    List<Peer> peers =
        peers(cluster, "rabbitmq", address -> new RabbitMqPeer(address, "root", password));
    Peer first = peers.get(0);
    awaitRunningNodes(first, 3);
    Patience.untilAsserted("the queue", ((RabbitMqPeer) first)::declare);
    Ledger ledger = writeTo(peers);
    ledger.assertHoldsEveryWrite("at first", 0, first);

    OpsRequest.restart(cluster, "rabbitmq").awaitAdmissible();
    cluster.takeDown("demo-rabbitmq-1");
    assertThat(OpsRequest.restart(cluster, "rabbitmq").forced().denial())
        .contains("demo-rabbitmq-1");
    cluster.revive("demo-rabbitmq-1");
    cluster.awaitPhase("Running");
    OpsRequest.restart(cluster, "rabbitmq").awaitAdmissible();

    restart(cluster, "rabbitmq");
    awaitRunningNodes(first, 3);
    ledger.assertHoldsEveryWrite("after the roll", 0, first);
    OpsRequest.scale(cluster, "rabbitmq", -1).awaitAdmissible().run();
    awaitRunningNodes(first, 2);
    ledger.assertHoldsEveryWrite("after the scale-in", 0, first);
  }

  private static void awaitRunningNodes(Peer peer, int count) {
    Patience.untilAsserted(
        "the nodes",
        () -> assertThat(peer.members().values()).hasSize(count).containsOnly("running"));
  }

  private static List<Peer> peers(
      Deployed cluster, String component, Function<String, Peer> connect) {
    return IntStream.range(0, 3)
        .mapToObj(
            ordinal -> cluster.runner().address(Deployed.NAME + "-" + component + "-" + ordinal))
        .map(connect)
        .toList();
  }

  /** The charts of 1.2 ask for their password in a field that 1.2 no longer has, and get none. */
  private static String settings(String account) {
    return "resources: {limits: {cpu: '1', memory: 1Gi}}, volumeClaimTemplates: [%s], systemAccounts: [{name: %s, passwordConfig: {length: 16}}]"
        .formatted(Deployed.claim("data"), account);
  }
}
