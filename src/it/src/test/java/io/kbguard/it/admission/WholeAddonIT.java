package io.kbguard.it.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.Crd;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The rules on backups, topologies, Clusters and requests, with the chart's webhooks and role. */
class WholeAddonIT {
  private static final String CRD =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: PLURAL.GROUP.kubeblocks.io}
      spec:
        group: GROUP.kubeblocks.io
        names: {kind: KIND, plural: PLURAL}
        scope: Cluster
        versions:
          - name: VERSION
            served: true
            storage: true
            schema:
              openAPIV3Schema:
                type: object
                properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      """;
  private static final String ADDON =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata: {name: whole-1.0.0}
      spec:
        serviceVersion: 2.0.0
        runtime: {containers: [{name: store, image: "store:2"}]}
      ---
      apiVersion: apps.kubeblocks.io/v1
      kind: ClusterDefinition
      metadata: {name: whole}
      spec:
        topologies: [{name: single, components: [{name: store, compDef: whole-}]}]
      """;
  private static final String ACTION_SET =
      """
      apiVersion: dataprotection.kubeblocks.io/v1alpha1
      kind: ActionSet
      metadata: {name: whole}
      spec: {backupType: Nope}
      """;
  private static final String CLUSTER =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: Cluster
      metadata: {name: whole, namespace: default}
      spec:
        clusterDef: whole
        topology: single
        terminationPolicy: Delete
        componentSpecs: [{name: store, replicas: 1, serviceVersion: 3.0.0}]
      """;
  private static final String REQUEST =
      """
      apiVersion: operations.kubeblocks.io/v1alpha1
      kind: OpsRequest
      metadata: {name: whole, namespace: default}
      spec: {clusterName: whole, type: Restart, restart: [{componentName: db}]}
      """;

  private static ApiServer api;

  @BeforeAll
  static void storeTheAddon() {
    api = ApiServer.bare();
    api.installCrds(Crd.values());
    install("apps", "v1", "ClusterDefinition");
    install("dataprotection", "v1alpha1", "ActionSet");
    install("operations", "v1alpha1", "OpsDefinition");
    api.apply(ADDON).orFail();
  }

  private static void install(String group, String version, String kind) {
    String plural = kind.toLowerCase(Locale.ROOT) + "s";
    api.apply(
            CRD.replace("GROUP", group)
                .replace("VERSION", version)
                .replace("KIND", kind)
                .replace("PLURAL", plural))
        .orFail();
    await().untilAsserted(() -> api.kubectl("get", plural).orFail());
  }

  @AfterAll
  static void stop() {
    api.close();
  }

  @Test
  void eachKindIsAdmittedWithAWarningAndTheAuditFindsWhatIsStored() {
    try (KbguardServer server = KbguardServer.start(api, "--kubeblocks=1.0")) {
      server.validating();

      assertThat(api.apply(ACTION_SET).orFail().err())
          .contains("[backup-invalid] ActionSet whole", "`Nope`");
      assertThat(api.apply(CLUSTER).orFail().err())
          .contains("[cluster-mismatch] Cluster whole", "`3.0.0`");
      assertThat(api.apply(REQUEST).orFail().err())
          .contains("[request-mismatch] OpsRequest whole", "`db`");
    }

    assertThat(
            Program.of(Tools.KBGUARD, "audit", "--grace=0", "--kubeconfig", api.kubeconfig())
                .run()
                .out())
        .contains("backup-invalid", "`Nope`", "cluster-mismatch", "`3.0.0`");
  }

  @Test
  void withoutTheRightToListOneKindTheServerIsReadyAndSaysWhatItLeavesOut() {
    Path kubeconfig = Manual.kubeconfig(api, "whole-narrow", "opsdefinitions");
    try (KbguardServer server = KbguardServer.startAs(api, kubeconfig)) {
      server.validating();

      assertThat(api.apply(ACTION_SET.replace("Nope", "Other")).orFail().err())
          .contains("not checked, since kbguard cannot list opsdefinitions");
    }
  }
}
