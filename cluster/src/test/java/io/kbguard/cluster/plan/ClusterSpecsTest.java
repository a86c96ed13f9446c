package io.kbguard.cluster.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.Fixtures;
import io.kbguard.ensemble.safety.Plan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ClusterSpecsTest {
  private static Plan plan(String running, String before, String after) {
    return ClusterSpecs.plan(
        Fixtures.ensemble("{" + running + "}"),
        Fixtures.json("{" + before + "}"),
        Fixtures.json("{" + after + "}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          replicas: 3 | replicas: 5 | join 3 4
          replicas: 3 | replicas: 2 | leave 2
          replicas: 3 | replicas: 3, offlineInstances: [c-db-0] | leave 0 join 3
          replicas: 3 | replicas: 3, instances: [{name: big}] | leave 2 join big-0
          replicas: 3 | replicas: 2, env: [{name: A, value: b}] | down 0 1 leave 2
          replicas: 3 | replicas: 3, annotations: {kubeblocks.io/restart: now} | down 0 1 2
          replicas: 3 | replicas: 3, annotations: {config.kubeblocks.io/restart-main: a} | down 0 1 2
          replicas: 3 | replicas: 3, configs: [{name: main, configHash: a, restart: true}] | down 0 1 2
          replicas: 3 | replicas: 3, componentDef: db-2.0 | down 0 1 2
          replicas: 3 | replicas: 3, serviceVersion: 3.9.3 | down 0 1 2
          replicas: 3, instances: [{name: big}] | replicas: 3, instances: [{name: big, resources: {limits: {cpu: 2}}}] | down big-0
          """)
  void updateIsJudgedByAllThatItChanges(String before, String after, String expected) {
    assertThat(Fixtures.brief(plan(before, before, after))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          resources: {limits: {cpu: 0.5, memory: 1Gi}} | resources: {limits: {cpu: 500m, memory: 1024Mi}}
          tls: false, env: [] | resources: {}
          componentDef: db-1.0, serviceVersion: 3.9.2 | componentDef: db
          componentDef: db | componentDef: db-1.0, serviceVersion: 3.9.2
          labels: {a: b} | labels: {a: c}, annotations: {note: x}, services: [{name: s}]
          configs: [{name: main}] | configs: [{name: main, variables: {a: b}}]
          stop: true | stop: false, tls: true
          tls: false | tls: true, stop: true
          tls: false | tls: true, instanceUpdateStrategy: {type: OnDelete}
          """)
  void updateThatReplacesNoPodHasNoPlan(String before, String after) {
    assertThat(plan("replicas: 3", "replicas: 3, " + before, "replicas: 3, " + after).isEmpty())
        .isTrue();
  }

  @Test
  void scaleThatIsStuckCanBeUndoneAndHoldsUpNoOtherUpdate() {
    assertThat(plan("replicas: 3", "replicas: 2", "replicas: 3").isEmpty()).isTrue();
    assertThat(plan("replicas: 3", "replicas: 2", "replicas: 2, labels: {a: b}").isEmpty())
        .isTrue();
    assertThat(Fixtures.brief(plan("replicas: 3", "replicas: 2", "replicas: 1")))
        .isEqualTo("leave 1 2");
  }

  @Test
  void onlyChangedTemplateCanBeRepair() {
    assertThat(plan("replicas: 3", "replicas: 3", "replicas: 3, tls: true").kind())
        .isEqualTo(Plan.Kind.CHANGE);
    assertThat(
            plan(
                    "replicas: 3",
                    "replicas: 3",
                    "replicas: 3, annotations: {kubeblocks.io/restart: x}")
                .kind())
        .isEqualTo(Plan.Kind.ROUTINE);
  }

  @Test
  void shardTakesItsTemplateAndTheClustersScheduling() {
    Ensemble shard =
        Fixtures.ensemble(
            "{}",
            "apps.kubeblocks.io/sharding-name: s, apps.kubeblocks.io/shard-template: big",
            Fixtures.definition("{}"));
    JsonNode cluster =
        Fixtures.json(
            "spec: {runtimeClassName: r, shardings: [{name: s, template: {replicas: 3, tls: true},"
                + " shardTemplates: [{name: big, replicas: 5}]}]}");

    assertThat(ClusterSpecs.of(cluster, shard).orElseThrow())
        .isEqualTo(Fixtures.json("{name: big, replicas: 5, tls: true, runtimeClassName: r}"));
  }

  @ParameterizedTest
  @CsvSource({
    "'{}', 40%, 2",
    "'{}', 10%, 1",
    "'{roles: [{name: a}]}', 3, 1",
    "'{roles: [{name: a}], updateStrategy: Parallel}', 3, 3",
    "'{roles: [{name: a}], updateStrategy: BestEffortParallel}', 3, 2"
  })
  void definitionCanOnlyLowerMaxUnavailable(String definition, String limit, int expected) {
    JsonNode spec =
        Fixtures.json("instanceUpdateStrategy: {rollingUpdate: {maxUnavailable: " + limit + "}}");

    assertThat(
            Fixtures.ensemble("{replicas: 5}", "", Fixtures.definition(definition))
                .rollsAtOnce(spec))
        .isEqualTo(expected);
  }
}
