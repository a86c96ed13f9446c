package io.kbguard.it.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;

/** A definition whose script changes between its reviews. */
record Templates(ApiServer api, KbguardServer server, String name) {
  private static final String REVIEW =
      """
      {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
       "uid": "1", "operation": "CREATE", "object": {"apiVersion": "apps.kubeblocks.io/v1",
        "kind": "ComponentDefinition", "metadata": {"name": "%s"}, "spec": {
         "scripts": [{"name": "s", "template": "%1$s", "volumeName": "s"}],
         "runtime": {"containers": [{"name": "db", "image": "db", "command": ["sh", "/s/run.sh"],
          "volumeMounts": [{"name": "s", "mountPath": "/s"}]}]}}}}}
      """;

  String review() {
    return server.post("/validate", REVIEW.formatted(name)).body();
  }

  void assertThatReviewsFollowTheConfigMap() {
    assertFinds("[missing-template]");
    store("run.sh", "if then");
    assertFinds("[script-syntax]");
    store("other.sh", "true");
    assertFinds("[missing-script]");
    for (int edit = 0; edit < 5; edit++) {
      assertFollowsAnEdit("FIRST_" + edit, "OTHER_" + edit);
    }
    api.kubectl("delete", "configmap", name).orFail();
    assertFinds("[missing-template]");
  }

  /** The two scripts have one length, and each is reviewed as soon as it is stored. */
  private void assertFollowsAnEdit(String before, String after) {
    store("run.sh", "set -u; run $" + before);
    assertThat(review()).contains(before);
    assertThat(review()).contains(before);
    store("run.sh", "set -u; run $" + after);
    assertThat(review()).contains(after).doesNotContain(before);
  }

  private void store(String file, String text) {
    api.apply(
            "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {%s: '%s'}}"
                .formatted(name, file, text))
        .orFail();
  }

  private void assertFinds(String rule) {
    assertThat(review()).contains(rule).doesNotContain("judged without");
  }
}
