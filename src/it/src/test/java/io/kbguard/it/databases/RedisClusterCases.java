package io.kbguard.it.databases;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.guard.Call;
import io.kbguard.it.guard.Component;
import io.kbguard.it.guard.Namespace;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Redis Cluster, of which each shard is a Component. */
abstract class RedisClusterCases extends DatabaseCases<RedisShards> {
  RedisClusterCases(ApiServer api, KbguardServer kbguard) {
    super(api, kbguard, new RedisShards());
  }

  private Sharding sharding(boolean drains) {
    return Sharding.deploy(Namespace.create(api), servers.shards, drains);
  }

  @Override
  Component deploy() {
    return sharding(true).shards().get(0);
  }

  @Override
  String members() {
    return servers.allAddresses();
  }

  private int primaryOf(int shard) {
    return servers.shards.get(shard).primary().orElseThrow();
  }

  @Test
  void healthyShardsMayAllRestartOrShrinkAndOneMayBeDrained() {
    Sharding all = sharding(true);
    all.ops("Restart", "restart", "").passes();
    all.edit("replicas", 1).passes();
    all.shrinkTo(4).isAllowed();
    all.shrinkTo(2).isAllowed();
    all.takeOffline(0).isAllowed();
    all.shrinkTo(0).isDenied("last-copy", "no other shard would be left");
    sharding(false)
        .shrinkTo(2)
        .isDenied("last-copy", "demo-shard-c", "5460 slots", "nothing moves them");
  }

  @Test
  void halfMigratedSlotKeepsBothShards() {
    RedisShards from = servers.shards.get(0);
    RedisShards to = servers.shards.get(2);
    Sharding all = sharding(true);
    assertThat(to.cli(primaryOf(2), "cluster", "setslot", 7, "importing", from.id(primaryOf(0))))
        .isEqualTo("OK");
    assertThat(from.cli(primaryOf(0), "cluster", "setslot", 7, "migrating", to.id(primaryOf(2))))
        .isEqualTo("OK");
    Call.areDenied(
        List.of(all.shrinkTo(2), all.takeOffline(0)),
        "shard-handover",
        "the slot 7 is half migrated");
    from.cli(primaryOf(0), "cluster", "setslot", 7, "stable");
    to.cli(primaryOf(2), "cluster", "setslot", 7, "stable");
    all.shrinkTo(2).isAllowed();
  }

  @Test
  void primariesOfTwoShardsNeverGoAtOnce() {
    List<Component> shards = sharding(true).shards();
    shards.get(0).restart().passes();
    List<Call.Reply> replies =
        Call.together(
            IntStream.range(0, 3)
                .mapToObj(each -> shards.get(each).changeImage(primaryOf(each)).real())
                .toList(),
            Call::send);
    assertThat(replies).filteredOn(Call.Reply::allowed).hasSizeLessThanOrEqualTo(1);

    List<Component> others = sharding(true).shards();
    others.get(0).changeImage(primaryOf(0)).real().passes();
    others.get(1).evict(primaryOf(1)).isDenied("busy", others.get(0).pod(primaryOf(0)));
    others.get(1).evict(1 - primaryOf(1)).passes();
  }

  @Test
  @Order(LAST)
  void primaryWhoseReplicaIsCutOffStaysSinceItsLossCostsWrites() {
    int primary = primaryOf(0);
    int replica = 1 - primary;
    Component db = deploy();
    servers.cutLink(replica);
    assertThat(servers.cli(primary, "set", "{b}order", "paid")).isEqualTo("OK");
    Call.areDenied(
        List.of(db.evict(primary), db.rebuild(primary, true).call()),
        "quorum",
        "its link to the primary is down");
    db.switchover(primary, replica).isDenied("candidate");
    db.evict(replica).passes();

    servers.node(primary).kill();
    assertThat(servers.primary()).hasValue(replica);
    servers.await(replica, servers::write);
    assertThat(servers.cli(replica, "get", "{b}order")).isEmpty();

    // With its pods gone, nothing but the other shards tells that it still owns slots.
    Sharding all = sharding(true);
    all.shards().get(1).restart().passes();
    servers.node(replica).kill();
    servers.ordinals().forEach(all.shards().get(0)::deletePod);
    all.takeOffline(0).isDenied("shard-handover", "does not serve");
    all.shards().get(0).rebuild(replica, true).isDenied("no-quorum");
  }
}
