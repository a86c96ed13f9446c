package io.kbguard.it.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import io.kbguard.it.harness.Result;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Both users may create definitions. Only the reader may read anything. */
class DisclosureIT {
  private static final String SECRET = "S3CR3T";
  private static final String OBJECTS =
      """
      apiVersion: v1
      kind: Namespace
      metadata: {name: vault}
      ---
      apiVersion: v1
      kind: ConfigMap
      metadata: {namespace: vault, name: keys}
      data: {run.sh: "/s/S3CR3T.sh"}
      ---
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentVersion
      metadata: {name: disclosure}
      spec:
        compatibilityRules: [{compDefs: [disclosure-versioned], releases: [only]}]
        releases: [{name: only, serviceVersion: 7.7.7, images: {other: other}}]
      """;
  private static final String DEFINITION =
      """
      apiVersion: apps.kubeblocks.io/v1
      kind: ComponentDefinition
      metadata: {name: disclosure-%s}
      spec:
        scripts: [{name: s, namespace: vault, template: %s, volumeName: s}]
        runtime:
          containers:
            - {name: db, command: [sh, /s/run.sh], volumeMounts: [{name: s, mountPath: /s}]}
      """;
  private static ApiServer api;
  private static KbguardServer server;

  @BeforeAll
  static void start() {
    api = ApiServer.shared();
    api.apply(OBJECTS).orFail();
    grant("disclosure-author", "create", "componentdefinitions", "--user=stranger");
    grant(
        "disclosure-reader",
        "create,get,list",
        "componentdefinitions,componentversions,paramconfigrenderers,parametersdefinitions,configmaps,secrets",
        "--user=reader");
    server =
        KbguardServer.start(
                api,
                "--kubeblocks=1.0",
                "--rule=missing-script=enforce",
                "--audit-every=2s",
                "--audit-grace=0")
            .validating()
            .mutating("Fail");
  }

  private static void grant(String role, String verbs, String resources, String user) {
    api.kubectl("create", "clusterrole", role, "--verb", verbs, "--resource", resources).orFail();
    api.kubectl("create", "clusterrolebinding", role, "--clusterrole", role, user).orFail();
  }

  @AfterAll
  static void stop() {
    server.close();
    api.kubectl(
            "delete",
            "componentversion/disclosure",
            "componentdefinition/disclosure-audited",
            "--ignore-not-found")
        .orFail();
  }

  private static String answerTo(String user, String manifest) {
    Result result =
        api.kubectlWithInput(
            manifest, "create", "--as", user, "--dry-run=server", "--validate=false", "-f", "-");
    return result.exit() + " " + result.err();
  }

  @Test
  void aConfigMapThatTheAuthorMayNotReadIsAnsweredLikeOneThatDoesNotExist() {
    assertThat(answerTo("reader", DEFINITION.formatted("a", "keys")))
        .contains("denied the request: [missing-script]", SECRET);
    String answer = answerTo("stranger", DEFINITION.formatted("a", "keys"));
    assertThat(answer)
        .doesNotContain(SECRET, "does not exist")
        .contains("judged without the ConfigMap vault/keys: you may not read it")
        .isEqualTo(answerTo("stranger", DEFINITION.formatted("a", "none")).replace("none", "keys"));
  }

  @Test
  void aHelmRecordIsConsultedOnlyForThoseWhoMayReadIt() {
    Example chart =
        new Example(api, "fixed", "recorded")
            .edit("scripts/start.sh", "exec ", "/scripts/" + SECRET + ".sh\nexec ");
    assertThat(chart.install().failure()).contains(SECRET);
    api.kubectl(
            "label",
            "secret/sh.helm.release.v1.recorded.v1",
            "status=pending-install",
            "--overwrite")
        .orFail();
    String definition =
        chart
            .render("cmpd.yaml")
            .replaceFirst(
                "  labels:",
                "  annotations: {meta.helm.sh/release-name: recorded,"
                    + " meta.helm.sh/release-namespace: default}\n"
                    + "  labels:");
    assertThat(answerTo("reader", definition)).contains(SECRET);
    assertThat(answerTo("stranger", definition))
        .doesNotContain(SECRET)
        .contains("you may not read Helm's records");
  }

  @Test
  void aFindingThatQuotesAnotherStoredObjectKeepsOnlyItsRule() {
    String definition = DEFINITION.formatted("versioned", "none");
    assertThat(answerTo("reader", definition)).contains("[missing-image]", "7.7.7");
    assertThat(answerTo("stranger", definition))
        .contains("[missing-image]")
        .doesNotContain("7.7.7");
  }

  @Test
  void theAuditsEventNamesTheRuleAndQuotesNoConfigMap() {
    api.apply(DEFINITION.formatted("audited", "later")).orFail();
    api.kubectl(
            "-n",
            "vault",
            "create",
            "configmap",
            "later",
            "--from-literal=run.sh=/s/" + SECRET + ".sh")
        .orFail();
    String selector =
        "--field-selector=reason=MissingScript,involvedObject.name=disclosure-audited";
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> !api.get("events", selector).get("items").isEmpty());
    assertThat(api.get("events", selector).toString())
        .doesNotContain(SECRET)
        .contains("kbguard audit");
  }
}
