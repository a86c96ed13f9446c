package io.kbguard.cluster.plan;

import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.JsonFields;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.ensemble.safety.Plan;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Works out which shards KubeBlocks deletes when a sharding changes. */
final class ShardRemovals {
  private ShardRemovals() {}

  /**
   * Returns the removal of a shard, if the change causes it.
   *
   * @param all the ensembles of its Cluster
   * @param before the entry of the Cluster's {@code shardings}
   */
  static Optional<Plan> of(Ensemble shard, List<Ensemble> all, JsonNode before, JsonNode after) {
    return !shard.sharding().isEmpty() && isKept(shard, all, before) && !isKept(shard, all, after)
        ? Optional.of(of(shard))
        : Optional.empty();
  }

  static Plan of(Ensemble shard) {
    return Plan.of("removal of the shard", Plan.Kind.SHARD_REMOVAL).removing(shard.wanted());
  }

  /** Returns a shard's entry in a Cluster, or a missing node. */
  static JsonNode entryIn(JsonNode cluster, Ensemble shard) {
    return Patches.named(cluster.at("/spec/shardings"), shard.sharding())
        .map(JsonNode.class::cast)
        .orElseGet(JsonNodeFactory.instance::missingNode);
  }

  /**
   * Each shard template keeps as many of its shards as it asks for, in the order of their names. To
   * delete a whole sharding is as deliberate as to delete a Cluster, and is not judged.
   */
  private static boolean isKept(Ensemble shard, List<Ensemble> all, JsonNode sharding) {
    if (!sharding.hasNonNull("shards")) {
      return true;
    }
    List<String> offline = JsonFields.strings(sharding.path("offline"));
    String template = templateOf(shard, sharding);
    return all.stream()
        .filter(each -> each.sharding().equals(shard.sharding()) && !each.isDeleting())
        .filter(each -> templateOf(each, sharding).equals(template))
        .map(Ensemble::name)
        .filter(name -> !offline.contains(name))
        .sorted()
        .limit(Math.max(0, sizeOf(template, sharding)))
        .anyMatch(shard.name()::equals);
  }

  private static int sizeOf(String template, JsonNode sharding) {
    JsonNode templates = sharding.path("shardTemplates");
    return template.isEmpty()
        ? sharding.path("shards").asInt(0)
            - templates.valueStream().mapToInt(each -> each.path("shards").asInt(0)).sum()
        : Patches.named(templates, template).map(each -> each.path("shards").asInt(0)).orElse(0);
  }

  /** A template may take over shards of the default one, which has no name. */
  private static String templateOf(Ensemble shard, JsonNode sharding) {
    String own = KubeBlocksMetadata.label(shard.owner(), KubeBlocksMetadata.SHARD_TEMPLATE_LABEL);
    String id = shard.name().substring(shard.name().lastIndexOf('-') + 1);
    return sharding
        .path("shardTemplates")
        .valueStream()
        .filter(each -> own.isEmpty() && JsonFields.strings(each.path("shardIDs")).contains(id))
        .map(each -> each.path("name").asString(""))
        .findFirst()
        .orElse(own);
  }
}
