package io.kbguard.it.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Json;
import io.kbguard.it.harness.Patience;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An OpsRequest on a Cluster, before or after it is sent. */
record OpsRequest(Deployed cluster, ObjectNode object) {
  private static final AtomicInteger SERIAL = new AtomicInteger();

  /**
   * The fields are those of the spec besides its type, in YAML's flow style. The request waits for
   * the phase Running, since a Cluster may still pass through Updating after its pods are back.
   */
  static OpsRequest of(Deployed cluster, String type, String fields, Object... values) {
    return new OpsRequest(
        cluster,
        Json.yaml(
            """
            apiVersion: operations.kubeblocks.io/v1alpha1
            kind: OpsRequest
            metadata: {name: %s-%d}
            spec: {clusterName: %s, type: %s, preConditionDeadlineSeconds: 300, %s}
            """,
            type.toLowerCase(Locale.ROOT),
            SERIAL.incrementAndGet(),
            Deployed.NAME,
            type,
            fields.formatted(values)));
  }

  static OpsRequest restart(Deployed cluster, String component) {
    return of(cluster, "Restart", "restart: [{componentName: %s}]", component);
  }

  static OpsRequest scale(Deployed cluster, String component, int change) {
    return of(
        cluster,
        "HorizontalScaling",
        "horizontalScaling: [{componentName: %s, %s: {replicaChanges: %d}}]",
        component,
        change > 0 ? "scaleOut" : "scaleIn",
        Math.abs(change));
  }

  /** Skips KubeBlocks' own check of the Cluster's phase, but not its queue. */
  OpsRequest forced() {
    object
        .withObject("/spec")
        .put("force", true)
        .put("enqueueOnForce", true)
        .remove("preConditionDeadlineSeconds");
    return this;
  }

  OpsRequest overridden(String reason) {
    object.withObject("/metadata/annotations").put("kbguard.io/override", reason);
    return this;
  }

  String name() {
    return object.at("/metadata/name").asString();
  }

  /** Sends it, and returns the text of the denial that it must get. */
  String denial() {
    return cluster.verdictOn(object).failure();
  }

  /** Sends it. A denial fails the test. */
  OpsRequest send() {
    cluster.verdictOn(object).orFail();
    return this;
  }

  /** Waits, with dry runs, until the engine itself has answered that it is fit for the request. */
  OpsRequest awaitAdmissible() {
    Patience.untilAsserted(
        name() + " is admissible",
        () ->
            assertThat(cluster.create(object, "--dry-run=server").orFail().err())
                .doesNotContain("from roles and readiness"));
    return this;
  }

  void run() {
    send().awaitSuccess();
  }

  void awaitSuccess() {
    Patience.until(
        name(), () -> Set.of("Succeed", "Failed", "Cancelled", "Aborted").contains(phase()));
    assertThat(phase()).as("%s: %s", name(), status()).isEqualTo("Succeed");
  }

  String phase() {
    return status().path("phase").asString("");
  }

  private JsonNode status() {
    return cluster
        .get("/apis/operations.kubeblocks.io/v1alpha1", "opsrequests/" + name())
        .path("status");
  }

  void cancel() {
    cluster
        .kubectl("patch", "opsrequest", name(), "--type=merge", "-p", "spec: {cancel: true}")
        .orFail();
  }
}
