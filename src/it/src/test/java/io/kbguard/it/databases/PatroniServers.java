package io.kbguard.it.databases;

import io.kbguard.it.clients.Http;
import io.kbguard.it.guard.Definition;
import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.guard.Node;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Three PostgreSQL servers under Patroni, and the etcd that those use. */
final class PatroniServers extends Servers {
  private static final String CONFIG =
      """
      scope: demo
      name: demo-db-%1$d
      restapi: {listen: "%2$s:%3$d", connect_address: "%2$s:%3$d"}
      etcd3: {host: "%4$s"}
      bootstrap:
        dcs:
          ttl: 20
          loop_wait: 1
          retry_timeout: 5
          maximum_lag_on_failover: 100000
          postgresql: {parameters: {fsync: "off", shared_buffers: 16MB, wal_retrieve_retry_interval: 200ms}}
        initdb: [no-sync]
      postgresql:
        listen: "%2$s:%5$d"
        connect_address: "%2$s:%5$d"
        data_dir: %6$s/data
        pgpass: %6$s/pgpass
        bin_dir: %7$s
        basebackup: {checkpoint: fast}
        parameters: {unix_socket_directories: ""}
        pg_hba: [host all all 127.0.0.0/8 trust, host replication all 127.0.0.0/8 trust]
        authentication: {superuser: {username: postgres}, replication: {username: replicator}}
      """;

  private final int sqlPort = Scratch.freePort();
  private final String store = subnet.address(9) + ":" + Scratch.freePort();

  PatroniServers() {
    super(3);
  }

  static Path program(String name) {
    Path bin = Tools.fromCondaForge("postgres", "postgresql", "python", "pip").getParent();
    if (!Files.exists(bin.resolve("patroni"))) {
      Program.of(bin.resolve("python"), "-m", "pip", "install", "-q", "patroni[etcd3,psycopg3]")
          .limit(Duration.ofMinutes(10))
          .run()
          .orFail();
    }
    return bin.resolve(name);
  }

  @Override
  String engine() {
    return "patroni";
  }

  @Override
  Definition definition() {
    return new Definition(
        "patroni",
        "patroni",
        port,
        Set.of(Trait.PRIMARY, Trait.NO_MEMBER_LEAVE),
        "spilo",
        List.of());
  }

  Path config(int ordinal) {
    return node(ordinal).folder.resolve("patroni.yml");
  }

  @Override
  void form() {
    node(9)
        .start(
            Node.program(Tools.find("etcd"))
                .with(
                    "--listen-client-urls=http://" + store,
                    "--advertise-client-urls=http://" + store)
                .with("--listen-peer-urls=http://" + subnet.address(9) + ":" + Scratch.freePort()));
    start(0);
    await(0, () -> sql(0, "create table writes (note text)").succeeded());
    ordinals().skip(1).forEach(this::start);
    replicas().forEach(each -> awaitStreaming(each, true));
  }

  @Override
  void start(int ordinal) {
    Path patroni = program("patroni");
    Scratch.write(
        config(ordinal),
        CONFIG.formatted(
            ordinal,
            subnet.address(ordinal),
            port,
            store,
            sqlPort,
            node(ordinal).folder,
            patroni.getParent()));
    node(ordinal).start(Node.confined(patroni).with(config(ordinal)));
  }

  Http rest(int ordinal) {
    return new Http(address(ordinal), Optional.empty());
  }

  JsonNode status(int ordinal) {
    return rest(ordinal).get("/patroni");
  }

  void configure(String settings) {
    rest(primary().orElseThrow()).send("PATCH", "/config", settings);
  }

  Result sql(int ordinal, String... statements) {
    Program psql =
        Program.of(
                program("psql"),
                "-h",
                subnet.address(ordinal),
                "-p",
                sqlPort,
                "-U",
                "postgres",
                "-XAt")
            .env("PGCONNECT_TIMEOUT", 5);
    Stream.of(statements).forEach(each -> psql.with("-c", each));
    return psql.run();
  }

  void awaitStreaming(int ordinal, boolean streams) {
    await(
        ordinal,
        () ->
            status(ordinal).path("replication_state").asString("").equals("streaming") == streams);
  }

  /** Lets new replicas connect to the leader or not, and cuts those that are named. */
  void admitReplicas(boolean admits, List<Integer> cut) {
    int leader = primary().orElseThrow();
    sql(
            leader,
            "set synchronous_commit = local",
            "alter role replicator " + (admits ? "login" : "nologin"))
        .orFail();
    for (int each : cut) {
      sql(
              leader,
              "select pg_terminate_backend(pid) from pg_stat_replication where application_name = 'demo-db-%d'"
                  .formatted(each))
          .orFail();
      awaitStreaming(each, admits);
    }
  }

  @Override
  OptionalInt primary() {
    return find(each -> sql(each, "select pg_is_in_recovery()").out().startsWith("f"));
  }

  @Override
  boolean write() {
    return ordinals()
        .anyMatch(each -> sql(each, "insert into writes values ('steady')").succeeded());
  }
}
