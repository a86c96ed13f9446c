package io.kbguard.it.databases;

import io.kbguard.it.clients.Http;
import io.kbguard.it.guard.Definition;
import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.guard.Node;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Three RabbitMQ nodes with the management plugin, and one quorum queue on all of them. */
final class RabbitMqServers extends Servers {
  private static final String CONFIG =
      """
      listeners.tcp = none
      management.tcp.ip = %s
      management.tcp.port = %d
      default_user = admin
      default_pass = %s
      collect_statistics_interval = 500
      disk_free_limit.absolute = 1MB
      log.console = true
      log.file = false
      """;

  private final int mapperPort = Scratch.freePort();
  private final List<Integer> peerPorts = ordinals().mapToObj(each -> Scratch.freePort()).toList();

  RabbitMqServers() {
    super(3);
  }

  private static Path program(String name) {
    return Tools.fromCondaForge(name, "rabbitmq-server");
  }

  @Override
  String engine() {
    return "rabbitmq";
  }

  @Override
  Optional<String> user() {
    return Optional.of("admin");
  }

  @Override
  Definition definition() {
    return new Definition("rabbitmq", "management", port, Set.of(Trait.NO_ROLES));
  }

  String nodeName(int ordinal) {
    return "rabbit" + ordinal + "@" + subnet.address(ordinal);
  }

  private Program inEnvironment(Program program, int ordinal) {
    Path folder = node(ordinal).folder;
    return program
        .env("PATH", program("erl").getParent() + ":" + System.getenv("PATH"))
        .env("HOME", folder)
        .env("LC_ALL", "C.UTF-8")
        .env("ERL_EPMD_PORT", mapperPort)
        .env("RABBITMQ_ERLANG_COOKIE", "cookie")
        .env("RABBITMQ_USE_LONGNAME", true)
        .env("RABBITMQ_NODENAME", nodeName(ordinal))
        .env("RABBITMQ_DIST_PORT", peerPorts.get(ordinal))
        .env("RABBITMQ_CONFIG_FILE", folder.resolve("rabbitmq.conf"))
        .env("RABBITMQ_ENABLED_PLUGINS_FILE", folder.resolve("plugins"))
        .env("RABBITMQ_MNESIA_BASE", folder.resolve("data"))
        .env("RABBITMQ_LOG_BASE", folder.resolve("logs"))
        .env("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none");
  }

  /** Returns the command line of one of RabbitMQ's tools, for one node. */
  Program tool(int ordinal, String name, Object... arguments) {
    return inEnvironment(Program.of(program(name)).with(arguments), ordinal);
  }

  @Override
  void start(int ordinal) {
    Path folder = node(ordinal).folder;
    Scratch.write(folder.resolve("plugins"), "[rabbitmq_management].");
    Scratch.write(
        folder.resolve("rabbitmq.conf"),
        CONFIG.formatted(subnet.address(ordinal), port, PASSWORD)
            + ordinals()
                .mapToObj(
                    each ->
                        "cluster_formation.classic_config.nodes.%d = %s\n"
                            .formatted(each + 1, nodeName(each)))
                .collect(Collectors.joining()));
    node(ordinal).start(inEnvironment(Node.confined(program("rabbitmq-server")), ordinal));
  }

  @Override
  void form() {
    node(9)
        .start(
            Node.program(program("epmd"))
                .with(
                    "-port",
                    mapperPort,
                    "-address",
                    ordinals().mapToObj(subnet::address).collect(Collectors.joining(","))));
    ordinals().forEach(this::start);
    ordinals()
        .forEach(
            each ->
                await(
                    each,
                    () ->
                        api(each).get("/api/nodes").findValues("running").stream()
                                .filter(JsonNode::asBoolean)
                                .count()
                            == size));
    declare(0, "writes", "quorum");
    awaitOnline("writes", size);
  }

  Http api(int ordinal) {
    return new Http(address(ordinal), user().map(name -> name + ":" + PASSWORD));
  }

  void declare(int ordinal, String queue, String type) {
    api(ordinal)
        .send(
            "PUT",
            "/api/queues/%2F/" + queue,
            "{durable: true, node: '%s', arguments: {x-queue-type: %s}}"
                .formatted(nodeName(ordinal), type));
  }

  void awaitOnline(String queue, int count) {
    await(0, () -> api(0).get("/api/queues/%2F/" + queue).path("online").size() == count);
  }

  boolean publish(int ordinal, String queue) {
    return api(ordinal)
        .send(
            "POST",
            "/api/exchanges/%2F/amq.default/publish",
            "{properties: {delivery_mode: 2}, routing_key: %s, payload: order, payload_encoding: string}"
                .formatted(queue))
        .path("routed")
        .asBoolean();
  }

  @Override
  boolean write() {
    return publish(node(0).isStarted() ? 0 : 1, "writes");
  }
}
