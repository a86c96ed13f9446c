package io.kbguard.it.databases;

import io.kbguard.it.harness.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A Valkey cluster of three shards, each a primary and a replica. This is the first shard. */
final class RedisShards extends RedisServers {
  private final int busPort = Scratch.freePort();
  final List<RedisShards> shards = new ArrayList<>(List.of(this));

  private RedisShards(int size) {
    super(size, "valkey");
  }

  RedisShards() {
    this(2);
    shards.addAll(List.of(new RedisShards(2), new RedisShards(2)));
  }

  @Override
  String engine() {
    return "redis-cluster";
  }

  @Override
  String settings(int ordinal) {
    return """
    cluster-port %d
    cluster-node-timeout 5000
    cluster-allow-replica-migration no
    cluster-require-full-coverage no
    appendonly yes
    repl-diskless-sync-delay 0
    """
        .formatted(busPort);
  }

  @Override
  List<String> arguments() {
    return List.of("--cluster-enabled", "yes");
  }

  String id(int ordinal) {
    return cli(ordinal, "cluster", "myid");
  }

  String allAddresses() {
    return shards.stream().map(Servers::addresses).collect(Collectors.joining(","));
  }

  @Override
  void form() {
    int share = 16_384 / shards.size() + 1;
    for (int index = 0; index < shards.size(); index++) {
      RedisShards shard = shards.get(index);
      shard.ordinals().forEach(shard::start);
      shard.cli(
          0, "cluster", "addslotsrange", index * share, Math.min(16_384, (index + 1) * share) - 1);
      shard.cli(0, "cluster", "set-config-epoch", index + 1);
    }
    for (RedisShards shard : shards) {
      shard
          .ordinals()
          .forEach(
              each ->
                  cli(0, "cluster", "meet", shard.subnet.address(each), shard.port, shard.busPort));
    }
    for (RedisShards shard : shards) {
      shard.await(1, () -> shard.cli(1, "cluster", "replicate", shard.id(0)).equals("OK"));
      shard.awaitLink(1);
    }
    for (RedisShards shard : shards) {
      shard.await(
          0,
          () ->
              shard.cli(0, "cluster", "info").contains("cluster_state:ok")
                  && shard.cli(0, "cluster", "nodes").split("slave").length == 4);
    }
    await(0, () -> command(0, "--cluster", "check", address(0)).run().succeeded());
  }

  /** The key lies in the first shard. */
  @Override
  boolean write() {
    return ordinals().anyMatch(each -> cli(each, "incr", "{b}writes").matches("\\d+"));
  }

  @Override
  public void close() {
    shards.stream().skip(1).forEach(RedisShards::close);
    super.close();
  }
}
