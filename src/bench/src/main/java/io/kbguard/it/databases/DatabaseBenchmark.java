package io.kbguard.it.databases;

import io.kbguard.bench.Samples;
import io.kbguard.bench.Table;
import io.kbguard.bench.Usage;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.it.guard.Component;
import io.kbguard.it.guard.GuardedApiServer;
import io.kbguard.it.guard.Namespace;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Program;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Each database's probe beside the engine's own command-line client, and the server's memory. */
@Command(
    name = "databases",
    description = "Time each database's probe, and the engine's own client.")
public final class DatabaseBenchmark implements Callable<Integer> {
  private static final int WARM_UP = 10;
  private static final int CLIENT_RUNS = 5;
  private static final int VERDICTS = 20;
  private static final int PER_TOPIC = 100;

  @Option(names = "--runs", description = "Default: ${DEFAULT-VALUE}.")
  private int runs = 30;

  @Option(
      names = "--partitions",
      description = "For Kafka's second row. Default: ${DEFAULT-VALUE}.")
  private int partitions = 10_000;

  @Option(names = "--mongosh", description = "MongoDB's shell. Default: ${DEFAULT-VALUE}.")
  private String mongosh = "mongosh";

  private final Table table = new Table("Engine", "Probe, ms", "Its own client", "ms", "Ratio");

  @Override
  public Integer call() throws InterruptedException {
    ApiServer api = GuardedApiServer.start();
    KbguardServer server = KbguardServer.start(api, "--audit-every=0s").guarding();
    redis(api);
    try (PatroniServers patroni = formed(new PatroniServers())) {
      row(
          api,
          patroni,
          "`patronictl list`",
          List.of(
              Program.of(PatroniServers.program("patronictl"), "-c", patroni.config(0), "list")));
    }
    try (MongoServers mongo = formed(new MongoServers(3))) {
      String uri = "mongodb://root:" + Servers.PASSWORD + "@" + mongo.address(0);
      row(
          api,
          mongo,
          "`mongosh --eval 'rs.status()'`",
          List.of(Program.of(mongosh, uri, "--quiet", "--eval", "rs.status()")));
    }
    mySql(api);
    try (RabbitMqServers rabbit = formed(new RabbitMqServers())) {
      String check = "check_if_node_is_quorum_critical";
      row(
          api,
          rabbit,
          "`rabbitmq-queues " + check + "`",
          List.of(rabbit.tool(0, "rabbitmq-queues", check)));
    }
    try (OpenSearchServers search = formed(new OpenSearchServers())) {
      row(
          api,
          search,
          "`curl` of `_cat/nodes` and `_cat/shards`",
          Stream.of("nodes", "shards")
              .map(
                  page ->
                      Program.of(
                          "curl",
                          "-sf",
                          "--noproxy",
                          "*",
                          "http://" + search.address(0) + "/_cat/" + page))
              .toList());
    }
    kafka(api);
    System.out.printf(
        "%s%nThe server's peak after all of them: %.0f MB resident.%n",
        table, Usage.of(server.pid()).peakMegabytes());
    return 0;
  }

  private void redis(ApiServer api) throws InterruptedException {
    try (RedisReplicas redis = formed(new RedisReplicas())) {
      row(
          api,
          redis,
          "`redis-cli info` on each",
          onEach(redis, each -> redis.command(each, "info")));
      row(
          api,
          redis.sentinels,
          "`redis-cli sentinel masters` on each",
          onEach(redis, each -> redis.sentinels.command(each, "sentinel", "masters")));
    }
    try (RedisShards cluster = formed(new RedisShards())) {
      Program check = cluster.command(0, "--cluster", "check", cluster.address(0));
      row("redis-cluster", cluster.shards, "`valkey-cli --cluster check`", List.of(check));
      judge(Sharding.deploy(Namespace.create(api), cluster.shards, true).shards().get(0));
    }
  }

  private void mySql(ApiServer api) throws InterruptedException {
    for (MySqlServers each :
        List.of(new MySqlServers.SemiSynchronous(false), new GaleraServers())) {
      try (MySqlServers sql = formed(each)) {
        String query = sql.mariaDb ? "SHOW STATUS LIKE 'wsrep%'" : "SHOW REPLICA STATUS";
        row(
            api,
            sql,
            "`%s -e \"%s\"` on each".formatted(sql.client().getFileName(), query),
            onEach(
                sql,
                ordinal ->
                    Program.of(
                        sql.client(),
                        "-h",
                        sql.subnet.address(ordinal),
                        "-P",
                        sql.port,
                        "-uroot",
                        "-p" + Servers.PASSWORD,
                        "-e",
                        query)));
      }
    }
  }

  private void kafka(ApiServer api) throws InterruptedException {
    try (KafkaServers kafka = formed(new KafkaServers("broker,controller"))) {
      String name = "`kafka-topics.sh --describe --at-min-isr-partitions`";
      List<Program> topics =
          List.of(
              KafkaServers.java()
                  .with(
                      "org.apache.kafka.tools.TopicCommand",
                      "--bootstrap-server",
                      kafka.internalAddress(0),
                      "--describe",
                      "--at-min-isr-partitions"));
      row(api, kafka, name, topics);
      for (int topic = 0; topic < partitions / PER_TOPIC; topic++) {
        kafka.create("topic-" + topic, PER_TOPIC, 2);
      }
      judge(kafka.deploy(Namespace.create(api), "db", kafka.definition()));
      row("kafka, %,d partitions".formatted(partitions), List.of(kafka), name, topics);
    }
  }

  private static <S extends Servers> S formed(S servers) {
    servers.form();
    return servers;
  }

  private static List<Program> onEach(Servers servers, IntFunction<Program> command) {
    return servers.ordinals().mapToObj(command).toList();
  }

  private static void judge(Component component) {
    IntStream.range(0, VERDICTS).forEach(each -> component.evict(0).passes());
  }

  private void row(ApiServer api, Servers servers, String name, List<Program> client)
      throws InterruptedException {
    judge(servers.deploy(Namespace.create(api), "db", servers.definition()));
    row(servers.engine(), List.of(servers), name, client);
  }

  private void row(String title, List<? extends Servers> groups, String name, List<Program> client)
      throws InterruptedException {
    Engine engine = EngineRegistry.ENGINES.find(groups.get(0).engine()).orElseThrow();
    List<Endpoint> members = new ArrayList<>();
    for (Servers group : groups) {
      Optional<Login> login = group.user().map(user -> new Login(user, Servers.PASSWORD));
      group
          .ordinals()
          .forEach(
              each ->
                  members.add(
                      new Endpoint(group.address(each), group.subnet.address(each), group.port)
                          .with(Optional.empty(), login)));
    }
    DoubleStream.Builder probes = DoubleStream.builder();
    for (int run = -WARM_UP; run < runs; run++) {
      long start = System.nanoTime();
      Snapshot snapshot = engine.probe(ProbeRequest.of(members, Duration.ofSeconds(8)));
      if (run >= 0) {
        probes.add((System.nanoTime() - start) / 1e6);
      }
      if (run >= 0 && !snapshot.isLed()) {
        throw new AssertionError("healthy servers seemed to be " + snapshot.members());
      }
    }
    double own = new Samples(probes.build()).median();
    double theirs =
        new Samples(DoubleStream.generate(() -> millis(client)).limit(CLIENT_RUNS)).median();
    table.row(title, own, name, theirs, own / theirs);
  }

  private static double millis(List<Program> programs) {
    long start = System.nanoTime();
    programs.forEach(each -> each.run().orFail());
    return (System.nanoTime() - start) / 1e6;
  }
}
