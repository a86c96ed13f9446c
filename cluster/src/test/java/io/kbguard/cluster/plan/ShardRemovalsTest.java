package io.kbguard.cluster.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.Fixtures;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ShardRemovalsTest {
  private static Ensemble shard(String id, String template) {
    JsonNode component =
        Fixtures.json(
            "metadata: {name: c-s-%s, labels: {apps.kubeblocks.io/sharding-name: s, apps.kubeblocks.io/shard-template: '%s'}}"
                .formatted(id, template));
    return new Ensemble(
        component, component, List.of("c-s-" + id + "-0"), Map.of(), DefinitionProfile.UNKNOWN);
  }

  private static final List<Ensemble> SHARDS =
      List.of(shard("x7", ""), shard("b2", ""), shard("k9", ""), shard("zz", "large"));
  private static final String LARGE = "shardTemplates: [{name: large, shards: 1}]";

  private static List<String> removedBy(String after) {
    return SHARDS.stream()
        .filter(
            each ->
                ShardRemovals.of(
                        each,
                        SHARDS,
                        Fixtures.json("{shards: 4, " + LARGE + "}"),
                        Fixtures.json(after))
                    .isPresent())
        .map(Ensemble::name)
        .toList();
  }

  @Test
  void lastShardsOfTheDefaultTemplateGoFirst() {
    assertThat(removedBy("{shards: 5, " + LARGE + "}")).isEmpty();
    assertThat(removedBy("{shards: 2, " + LARGE + "}")).containsExactly("c-s-x7", "c-s-k9");
  }

  @Test
  void offlineShardGoesThoughTheNumberStays() {
    assertThat(removedBy("{shards: 4, offline: [c-s-b2], " + LARGE + "}"))
        .containsExactly("c-s-b2");
    assertThat(removedBy("{shards: 3, offline: [c-s-b2], " + LARGE + "}"))
        .containsExactly("c-s-b2");
  }

  @Test
  void shardGoesWithItsTemplateAndStaysIfAnotherTakesItOver() {
    assertThat(removedBy("{shards: 4}")).containsExactly("c-s-zz");
    assertThat(removedBy("{shards: 4, shardTemplates: [{name: large, shards: 2, shardIDs: [x7]}]}"))
        .isEmpty();
    assertThat(removedBy("{shards: 4, shardTemplates: [{name: large, shards: 2}]}"))
        .containsExactly("c-s-x7");
  }
}
