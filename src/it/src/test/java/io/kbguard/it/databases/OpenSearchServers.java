package io.kbguard.it.databases;

import io.kbguard.it.clients.Http;
import io.kbguard.it.guard.Definition;
import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.guard.Node;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.util.Set;

/** Three OpenSearch nodes that hold data and may be master, with an index of two copies. */
final class OpenSearchServers extends Servers {
  private static final String CONFIG =
      """
      node.name: demo-db-%d
      network.host: %s
      http.port: %d
      transport.port: %d
      discovery.seed_hosts: %s
      cluster.initial_cluster_manager_nodes: [demo-db-0, demo-db-1, demo-db-2]
      cluster.routing.allocation.disk.threshold_enabled: false
      path: {data: %s/data, logs: %6$s/logs}
      """;

  private final int transportPort = Scratch.freePort();

  OpenSearchServers() {
    super(3);
  }

  @Override
  String engine() {
    return "opensearch";
  }

  @Override
  Definition definition() {
    return new Definition("opensearch", "http", port, Set.of(Trait.NO_ROLES));
  }

  /** It runs with the one module that it cannot do without, and so starts in half the time. */
  @Override
  void start(int ordinal) {
    Path bin = Tools.fromCondaForge("opensearch", "opensearch").getParent();
    Path installed = bin.resolveSibling("libexec/opensearch");
    Path home = node(ordinal).folder;
    Scratch.write(
        home.resolve("config/opensearch.yml"),
        CONFIG.formatted(
            ordinal,
            subnet.address(ordinal),
            port,
            transportPort,
            ordinals().mapToObj(subnet::address).toList(),
            home));
    Scratch.write(
        home.resolve("config/log4j2.properties"),
        "appender.out.type=Console\n"
            + "appender.out.name=out\n"
            + "rootLogger.level=info\n"
            + "rootLogger.appenderRef.out.ref=out\n");
    Program.of("mkdir", "-p", "plugins", "modules", "logs").in(home).run().orFail();
    Program.of("cp", "-rn", installed.resolve("modules/transport-netty4"), "modules")
        .in(home)
        .run();
    node(ordinal)
        .start(
            Node.confined(bin.resolve("java"))
                .with(
                    "-Xms256m",
                    "-Xmx256m",
                    "-XX:TieredStopAtLevel=1",
                    "-XX:+UseSerialGC",
                    "-XX:-UsePerfData")
                .with("-javaagent:" + installed.resolve("agent/opensearch-agent.jar"))
                .with(
                    "-Dopensearch.path.home=" + home,
                    "-Dopensearch.path.conf=" + home.resolve("config"))
                .with(
                    "-Dopensearch.distribution.type=tar",
                    "-Djava.io.tmpdir=" + home.resolve("logs"),
                    "-Dlog4j2.disable.jmx=true")
                .with(
                    "-cp", installed.resolve("lib") + "/*", "org.opensearch.bootstrap.OpenSearch"));
  }

  @Override
  void form() {
    ordinals().forEach(this::start);
    ordinals()
        .forEach(
            each ->
                await(
                    each,
                    () ->
                        api(each).get("/_cluster/health").path("number_of_nodes").asInt() == size));
    create("writes", "number_of_replicas: 1");
    awaitHealth(0, "green");
  }

  Http api(int ordinal) {
    return new Http(address(ordinal), user().map(name -> name + ":" + PASSWORD));
  }

  void create(String index, String settings) {
    api(0).send("PUT", "/" + index, "settings: {" + settings + "}");
  }

  void awaitHealth(int ordinal, String colour) {
    await(
        ordinal,
        () -> api(ordinal).get("/_cluster/health").path("status").asString().equals(colour));
  }

  @Override
  boolean write() {
    return api(node(0).isStarted() ? 0 : 1)
        .send("POST", "/writes/_doc?timeout=5s", "note: steady")
        .has("_id");
  }
}
