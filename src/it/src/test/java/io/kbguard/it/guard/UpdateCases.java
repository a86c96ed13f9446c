package io.kbguard.it.guard;

import io.kbguard.it.harness.ApiServer;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * Which writes count as taking a member down. One of three voters is dead, so each that does is
 * denied.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class UpdateCases {
  /** The namespace in which the guards only warn. */
  static final String LENIENT = "lenient";

  private static final String MORE_MEMORY = "{limits: {memory: 2Gi}}";

  private final ApiServer api;
  private final Etcds voters = new Etcds(0, 1, 2);
  private Component db;
  private int dead;

  UpdateCases(ApiServer api) {
    this.api = api;
  }

  @BeforeEach
  void deployWithOneDown() {
    dead = voters.loseOne();
    db = deployIn(Namespace.create(api));
  }

  @AfterAll
  void stop() {
    voters.close();
  }

  private Component deployIn(Namespace namespace) {
    return new Component(namespace, "db", Definition.of(voters), voters.subnet, 3);
  }

  @Test
  void movingPodsIntoAnInstanceTemplateRemovesThemThoughTheReplicasStay() {
    db.edit(Map.of("instances", "[{name: large, replicas: 2}]")).isDenied("quorum");
  }

  @Test
  void specThatOnlyRestatesWhatRunsPasses() {
    db.edit(Map.of("componentDef", "etc", "env", "[]", "replicas", 3)).isAllowed();
    db.edit(Map.of("env", "[{name: LEVEL, value: debug}]")).isDenied("quorum", db.pod(dead));
  }

  @Test
  void shardIsJudgedByItsShardingsTemplateAndName() {
    String label = "metadata: {labels: {apps.kubeblocks.io/sharding-name: part}}";
    db.namespace.call("PATCH", Component.APPS, "components/demo-db", label).run();
    db.patchCluster(
            "spec: {componentSpecs: null, shardings: [{name: part, shards: 1, template:"
                + " {componentDef: etcd, replicas: 3}}]}")
        .run();

    db.patchCluster(
            "[{op: add, path: /spec/shardings/0/template/resources, value: %s}]"
                .formatted(MORE_MEMORY))
        .isDenied("quorum", db.pod(dead));
    new Ops(db.namespace, "Restart", "restart: [{componentName: part}]", "")
        .isDenied("quorum", db.pod(dead));
    db.patchCluster("[{op: replace, path: /spec/shardings/0/shards, value: 2}]").isAllowed();
  }

  @Test
  void managersUpdatePassesOnlyForARequestThatHasStarted() {
    Call update = db.edit(Map.of("resources", MORE_MEMORY));
    String queue =
        """
        metadata:
          annotations:
            kubeblocks.io/ops-request: '[{"name": "resize", "type": "VerticalScaling", "inQueue": %s}]'
        """;

    db.patchCluster(queue.formatted(true)).as(Call.MANAGER).run();
    update.as(Call.MANAGER).isDenied("quorum");
    db.patchCluster(queue.formatted(false)).as(Call.MANAGER).run();
    update.as(Call.MANAGER).isAllowed();
    update.isDenied("quorum");
  }

  /** Must precede the server, which keeps for minutes what it first saw beside a definition. */
  static void storeParameters(ApiServer api) {
    api.apply(
            """
            apiVersion: parameters.kubeblocks.io/v1alpha1
            kind: ParametersDefinition
            metadata: {name: etcd}
            spec:
              fileName: etcd.conf
              dynamicParameters: [log-level]
              reloadAction: {shellTrigger: {command: [reload]}}
            ---
            apiVersion: parameters.kubeblocks.io/v1alpha1
            kind: ParamConfigRenderer
            metadata: {name: etcd}
            spec: {componentDef: etcd-no-roles, parametersDefs: [etcd]}
            """)
        .orFail();
  }

  @Test
  void reconfiguringIsARestartUnlessEveryParameterIsReloadable() {
    Definition rendered = Definition.of(voters, Definition.Trait.NO_ROLES);
    db = new Component(Namespace.create(api), "db", rendered, voters.subnet, 3);
    String level = "{key: log-level, value: debug}";

    db.ops("Reconfiguring", "reconfigures", "parameters: [" + level + "]").isAllowed();
    db.ops(
            "Reconfiguring",
            "reconfigures",
            "parameters: [" + level + ", {key: wal-dir, value: /wal}]")
        .isDenied("quorum", db.pod(dead));
  }

  @Test
  void namespaceInWarnModeGetsTheDenialAsAWarning() {
    deployIn(Namespace.create(api, LENIENT)).restart().isAllowed("would deny", "[quorum]");
  }
}
