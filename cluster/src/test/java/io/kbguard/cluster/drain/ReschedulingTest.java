package io.kbguard.cluster.drain;

import static io.kbguard.cluster.component.Fixtures.json;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ReschedulingTest {
  private static final JsonNode DRAINED =
      json("metadata: {name: a, labels: {host: a, zone: east}}");
  private static final JsonNode NEIGHBOUR =
      json("{metadata: {name: other, labels: {app: db}}, spec: {nodeName: b}}");
  private static final String REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

  /** Each claim is named after the zone of its volume. */
  private static final Rescheduling.Surroundings SURROUNDINGS =
      new Rescheduling.Surroundings() {
        @Override
        public Optional<JsonNode> volume(String namespace, String claim) {
          String term =
              "{matchExpressions: [{key: zone, operator: In, values: [%s]}]}".formatted(claim);
          return Optional.of(
              json("spec: {nodeAffinity: {required: {nodeSelectorTerms: [%s]}}}".formatted(term)));
        }

        @Override
        public List<JsonNode> pods(String namespace, JsonNode selector) {
          return Stream.of(NEIGHBOUR).filter(pod -> Selectors.matches(selector, pod)).toList();
        }
      };

  private static JsonNode pod(String spec) {
    return json(
        "{metadata: {name: db-0, ownerReferences: [{kind: InstanceSet, controller: true}]}, spec: {%s}}"
            .formatted(spec.replace("REQUIRED", REQUIRED)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          volumes: [{persistentVolumeClaim: {claimName: west}}] | '' |
          volumes: [{persistentVolumeClaim: {claimName: east}}] | '' | its volume east
          nodeSelector: {zone: west} | '' |
          nodeSelector: {host: a} | '' | node selector
          affinity: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a]}]}]}}} | '' | node affinity
          affinity: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [{matchExpressions: [{key: cores, operator: Gt, values: ["4"]}]}]}}} | '' |
          affinity: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [{matchExpressions: [{key: cores, operator: Lt, values: ["4"]}]}]}}} | '' | node affinity
          affinity: {podAntiAffinity: {REQUIRED: [{topologyKey: host, labelSelector: {matchLabels: {app: db}}}]}} | '' | anti-affinity
          affinity: {podAntiAffinity: {REQUIRED: [{topologyKey: host, labelSelector: {matchLabels: {app: web}}}]}} | '' |
          affinity: {podAntiAffinity: {REQUIRED: [{topologyKey: rack, labelSelector: {matchLabels: {app: db}}}]}} | '' |
          '' | unschedulable: true | cordoned
          '' | taints: [{key: gpu, effect: NoSchedule}] | taint
          '' | taints: [{key: gpu, effect: PreferNoSchedule}] |
          '' | taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}] |
          tolerations: [{operator: Exists}] | taints: [{key: gpu, value: a, effect: NoExecute}] |
          tolerations: [{key: gpu, value: b}] | taints: [{key: gpu, value: a, effect: NoExecute}] | taint
          """)
  void podComesBackUnlessTheOtherNodeIsRuledOut(
      String podSpec, String nodeSpec, @Nullable String obstacle) {
    JsonNode other =
        json(
            "{metadata: {name: b, labels: {host: b, zone: west, cores: '8'}}, spec: {%s}}"
                .formatted(nodeSpec));

    Optional<String> found =
        new Rescheduling("a", List.of(DRAINED, other), SURROUNDINGS).obstacle(pod(podSpec));

    if (obstacle == null) {
      assertThat(found).isEmpty();
    } else {
      assertThat(found.orElseThrow()).contains(obstacle);
    }
  }

  @Test
  void podNeedsAControllerAndAnotherNode() {
    Rescheduling alone = new Rescheduling("a", List.of(DRAINED), SURROUNDINGS);

    assertThat(alone.obstacle(pod(""))).contains("there is no other node");
    assertThat(alone.obstacle(NEIGHBOUR)).contains("no controller would create it again");
  }
}
