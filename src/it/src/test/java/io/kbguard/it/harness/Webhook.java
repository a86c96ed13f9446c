package io.kbguard.it.harness;

import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.time.Duration;
import java.util.UUID;

/**
 * A webhook configuration. The API server takes one up a moment after storing it, so each has a
 * second webhook, which refuses one marked ConfigMap and so shows when the first is in effect.
 */
record Webhook(ApiServer api, String kind, String name) {
  static Webhook register(ApiServer api, String type, URI url, String rules, String failurePolicy) {
    Webhook webhook = new Webhook(api, type + "WebhookConfiguration", "it-" + UUID.randomUUID());
    api.apply(
            """
            apiVersion: admissionregistration.k8s.io/v1
            kind: %1$s
            metadata: {name: %2$s}
            webhooks:
              - name: %3$s.kbguard.io
                admissionReviewVersions: [v1]
                sideEffects: NoneOnDryRun
                timeoutSeconds: 30
                failurePolicy: %4$s
                clientConfig: {url: "%5$s", caBundle: "%6$s"}
                rules: %7$s
              - name: canary.kbguard.io
                admissionReviewVersions: [v1]
                sideEffects: None
                clientConfig: {url: "%8$s", caBundle: "%6$s"}
                objectSelector: {matchLabels: {canary: %2$s}}
                rules:
                  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}
            """
                .formatted(
                    webhook.kind,
                    webhook.name,
                    url.getPath().substring(1),
                    failurePolicy,
                    url,
                    Identity.shared().caBundle(),
                    rules.replace('\n', ' '),
                    url.resolve("/canary")))
        .orFail();
    await().atMost(Duration.ofMinutes(1)).until(webhook::isInEffect);
    return webhook;
  }

  void remove() {
    api.kubectl("delete", kind, name).orFail();
    await().atMost(Duration.ofMinutes(1)).until(() -> !isInEffect());
  }

  private boolean isInEffect() {
    String canary =
        """
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: canary, labels: {canary: %s}}
        """
            .formatted(name);
    Result result =
        api.kubectlWithInput(canary, "create", "--dry-run=server", "--validate=false", "-f", "-");
    if (result.err().contains("canary.kbguard.io")) {
      return true;
    }
    result.orFail();
    return false;
  }
}
