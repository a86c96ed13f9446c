package io.kbguard.it.databases;

import java.util.List;

/** A Redis primary, two replicas, and three Sentinels that monitor them. */
final class RedisReplicas extends RedisServers {
  /** The Sentinels. */
  final class Sentinels extends RedisServers {
    private Sentinels() {
      super(3, "redis");
    }

    @Override
    String engine() {
      return "redis-sentinel";
    }

    @Override
    String settings(int ordinal) {
      return "sentinel announce-ip " + subnet.address(ordinal) + "\n";
    }

    @Override
    List<String> arguments() {
      return List.of("--sentinel");
    }

    @Override
    void form() {
      ordinals().forEach(this::start);
      ordinals().forEach(this::monitor);
      awaitAgreement();
    }

    void monitor(int ordinal) {
      RedisReplicas redis = RedisReplicas.this;
      cli(
          ordinal,
          "sentinel",
          "monitor",
          "demo",
          redis.subnet.address(redis.primary().orElseThrow()),
          redis.port,
          2);
      cli(
          ordinal,
          "sentinel",
          "set",
          "demo",
          "auth-pass",
          PASSWORD,
          "down-after-milliseconds",
          3000,
          "failover-timeout",
          10_000);
    }

    void awaitAgreement() {
      ordinals()
          .forEach(
              each ->
                  await(
                      each, () -> cli(each, "info", "sentinel").contains("slaves=2,sentinels=3")));
    }

    @Override
    boolean write() {
      return RedisReplicas.this.write();
    }
  }

  final Sentinels sentinels = new Sentinels();

  RedisReplicas() {
    super(3, "redis");
  }

  @Override
  String engine() {
    return "redis";
  }

  @Override
  String settings(int ordinal) {
    return "appendonly yes\nrepl-diskless-sync-delay 0\n"
        + (ordinal == 0 ? "" : "replicaof %s %d\n".formatted(subnet.address(0), port));
  }

  @Override
  List<String> arguments() {
    return List.of();
  }

  @Override
  void form() {
    ordinals().forEach(this::start);
    replicas().forEach(this::awaitLink);
    sentinels.form();
  }

  @Override
  boolean write() {
    return ordinals().anyMatch(each -> cli(each, "incr", "writes").matches("\\d+"));
  }

  @Override
  public void close() {
    sentinels.close();
    super.close();
  }
}
