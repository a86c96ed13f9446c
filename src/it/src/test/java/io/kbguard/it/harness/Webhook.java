package io.kbguard.it.harness;

import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import tools.jackson.databind.node.ObjectNode;

/**
 * A webhook configuration. The API server takes one up a moment after storing it, so each has one
 * more webhook, which refuses a marked ConfigMap and so shows when the others are in effect.
 */
record Webhook(ApiServer api, String kind, String name) {
  /** Registers webhooks that call {@code url}, with time enough for a busy machine. */
  static Webhook register(
      ApiServer api, String type, URI url, List<ObjectNode> webhooks, String failurePolicy) {
    Webhook webhook = new Webhook(api, type + "WebhookConfiguration", "it-" + UUID.randomUUID());
    String caBundle = Identity.shared().caBundle();
    for (ObjectNode each : webhooks) {
      each.put("failurePolicy", failurePolicy).put("timeoutSeconds", 30);
      each.putObject("clientConfig").put("url", url.toString()).put("caBundle", caBundle);
    }
    api.apply(
            """
            apiVersion: admissionregistration.k8s.io/v1
            kind: %1$s
            metadata: {name: %2$s}
            webhooks:
              - name: canary.kbguard.io
                admissionReviewVersions: [v1]
                sideEffects: None
                clientConfig: {url: "%3$s", caBundle: "%4$s"}
                objectSelector: {matchLabels: {canary: %2$s}}
                rules:
                  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}
            %5$s
            """
                .formatted(
                    webhook.kind,
                    webhook.name,
                    url.resolve("/canary"),
                    caBundle,
                    webhooks.stream().map(each -> "  - " + each).collect(Collectors.joining("\n"))))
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
