package io.kbguard.cluster.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.Fixtures;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestPlansTest {
  private static final String SPEC =
      "{name: db, replicas: 4, instances: [{name: big}], offlineInstances: [c-db-1]}";
  private static final String PARAMETERS =
      """
      {apiVersion: parameters.kubeblocks.io/v1alpha1, kind: ParametersDefinition, metadata: {name: p},
       spec: {componentDef: db, reloadAction: {autoTrigger: {}}, dynamicParameters: [level]}}\
      """;

  private static String plans(String kind, String spec) {
    Ensemble ensemble = Fixtures.ensemble(SPEC, "", Fixtures.definition("{}", PARAMETERS));
    return RequestPlans.of(
            Fixtures.json("{kind: " + kind + ", spec: {" + spec + "}}"),
            Fixtures.json("spec: {componentSpecs: [" + SPEC + "]}"),
            List.of(ensemble))
        .stream()
        .map(change -> Fixtures.brief(change.plan()))
        .collect(Collectors.joining("; "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          scaleOut: {replicaChanges: 2} | join 4 5
          scaleIn: {replicaChanges: 1} | leave 3
          scaleIn: {onlineInstancesToOffline: [c-db-0, c-db-9]} | leave 0
          scaleIn: {onlineInstancesToOffline: [c-db-big-0]} | leave big-0
          scaleIn: {onlineInstancesToOffline: [c-db-0], replicaChanges: 2} | leave 0 3
          scaleIn: {instances: [{name: big, replicaChanges: 1}]} | leave big-0
          scaleOut: {offlineInstancesToOnline: [c-db-1]} | join 1
          scaleOut: {newInstances: [{name: ssd, replicas: 2}]} | join ssd-0 ssd-1
          scaleOut: {replicaChanges: 1}, scaleIn: {onlineInstancesToOffline: [c-db-2]} | leave 2 join 4
          shards: 2 | ''
          """)
  void scalingComparesSetsOfPodNames(String entry, String expected) {
    assertThat(
            plans(
                "OpsRequest",
                "type: HorizontalScaling, horizontalScaling: [{componentName: db, " + entry + "}]"))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          type: Restart, force: true, restart: [{componentName: db}] | down 0 2 3 big-0
          type: Restart, restart: [{componentName: other}] | ''
          type: Upgrade, upgrade: {components: [{componentName: db}]} | down 0 2 3 big-0
          type: VerticalScaling, verticalScaling: [{componentName: db, instances: [{name: big}]}] | down big-0
          type: Reconfiguring, reconfigures: [{componentName: db, parameters: [{key: level}]}] | ''
          type: Reconfiguring, reconfigures: [{componentName: db, parameters: [{key: level}, {key: port}]}] | down 0 2 3 big-0
          type: RebuildInstance, rebuildFrom: [{componentName: db, inPlace: true, instances: [{name: c-db-2}]}] | wipe 2
          type: RebuildInstance, rebuildFrom: [{componentName: db, instances: [{name: c-db-2}]}] | leave 2 join 4
          type: Stop, stop: [{componentName: db}] | ''
          """)
  void eachTypeHasItsPlan(String spec, String expected) {
    assertThat(plans("OpsRequest", spec)).isEqualTo(expected);
  }

  @Test
  void rolloutRollsInPlaceOrBeginsWithNewPod() {
    assertThat(plans("Rollout", "components: [{name: db, strategy: {inplace: {}}}]"))
        .isEqualTo("down 0 2 3 big-0");
    assertThat(plans("Rollout", "components: [{name: db, strategy: {replace: {}}}]"))
        .isEqualTo("join 4 5 6 7");
    String create =
        "components: [{name: db, replicas: %s, strategy: {create: {promotion: {auto: %s}}}}]";
    assertThat(plans("Rollout", create.formatted("100%", true))).isEqualTo("join 4 5 6 7");
    assertThat(plans("Rollout", create.formatted("100%", false))).isEqualTo("join 4");
    assertThat(plans("Rollout", create.formatted("25%", true))).isEqualTo("join 4");
  }

  @Test
  void unknownEffectIsSaidAndNotCalledSafe() {
    assertThat(RequestPlans.warnings(Fixtures.json("spec: {type: Custom}")))
        .singleElement()
        .asString()
        .contains("not judged");
    assertThat(RequestPlans.warnings(Fixtures.json("spec: {type: Backup}"))).isEmpty();
  }
}
