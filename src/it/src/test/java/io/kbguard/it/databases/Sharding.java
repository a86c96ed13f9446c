package io.kbguard.it.databases;

import com.google.common.collect.Sets;
import io.kbguard.it.guard.Call;
import io.kbguard.it.guard.Component;
import io.kbguard.it.guard.Definition;
import io.kbguard.it.guard.Definition.Trait;
import io.kbguard.it.guard.Namespace;
import io.kbguard.it.guard.Ops;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The Cluster {@code demo} with the sharding {@code shard}, whose shards are called a, b and so on.
 */
record Sharding(Namespace namespace, List<Component> shards) {
  /** {@code drains} gives its ShardingDefinition a shardRemove action. */
  static Sharding deploy(
      Namespace namespace, List<? extends Servers> servers, boolean drains, Trait... traits) {
    String name = namespace.name();
    new Call(
            namespace.api(),
            "POST",
            "/apis/apps.kubeblocks.io/v1/shardingdefinitions",
            "{apiVersion: %s, kind: ShardingDefinition, metadata: {name: %s}, spec: {template: {compDef: any}, lifecycleActions: {%s}}}"
                .formatted(
                    Component.APPS, name, drains ? "shardRemove: {exec: {command: [drain]}}" : ""))
        .run();
    String spec =
        "metadata: {name: demo}\n"
            + "spec: {terminationPolicy: Delete, componentSpecs: [], shardings: [{name: shard,"
            + " shardingDef: %s, shards: %d, template: {name: shard, replicas: %d}}]}";
    namespace
        .create(
            Component.APPS, "Cluster", spec.formatted(name, servers.size(), servers.get(0).size))
        .run();
    List<Component> shards = new ArrayList<>();
    for (Servers each : servers) {
      Definition own = each.definition();
      // Each shard's servers have a port of their own, and so a definition.
      Definition definition =
          new Definition(
              own.engine() + "-" + each.port,
              own.portName(),
              each.port,
              Sets.union(own.traits(), Set.of(traits)),
              own.image(),
              own.arguments());
      Component shard =
          Component.shard(
              namespace,
              String.valueOf((char) ('a' + shards.size())),
              definition,
              each.subnet,
              each.size);
      shards.add(
          definition.traits().contains(Trait.BORROWS_ACCOUNT) ? shard : each.withAccount(shard));
    }
    return new Sharding(namespace, shards);
  }

  Ops ops(String type, String list, String fields) {
    return new Ops(namespace, type, "%s: [{componentName: shard, %s}]".formatted(list, fields), "");
  }

  /** KubeBlocks removes the last shards by name. */
  Call shrinkTo(int count) {
    return ops("HorizontalScaling", "horizontalScaling", "shards: " + count).call();
  }

  Call takeOffline(int index) {
    String patch =
        "[{op: add, path: /spec/shardings/0/offline, value: [demo-shard-%c]}, {op: replace, path:"
            + " /spec/shardings/0/shards, value: %d}]";
    return shards.get(0).patchCluster(patch.formatted('a' + index, shards.size() - 1));
  }

  /** Returns a change of one field in every shard. */
  Call edit(String field, Object value) {
    return shards
        .get(0)
        .patchCluster(
            "[{op: add, path: /spec/shardings/0/template/%s, value: %s}]".formatted(field, value));
  }
}
