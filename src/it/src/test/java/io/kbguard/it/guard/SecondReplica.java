package io.kbguard.it.guard;

import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhook;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.kbguard.it.harness.ApiServer;
import io.kbguard.it.harness.KbguardServer;
import java.util.ArrayList;
import java.util.List;

/** Another server, which gets the evictions of pods with one name in place of the first server. */
final class SecondReplica implements AutoCloseable {
  private static final String EVICTIONS = "evictions.guard.kbguard.io";

  private final ApiServer api;
  private final KbguardServer server;
  private final ValidatingWebhookConfiguration configuration;
  private final List<ValidatingWebhook> original;

  SecondReplica(ApiServer api, String pod) {
    this.api = api;
    server = GuardIT.startServer(api);
    configuration =
        api.client().resources(ValidatingWebhookConfiguration.class).list().getItems().get(0);
    original = configuration.getWebhooks();
    List<ValidatingWebhook> split = new ArrayList<>();
    for (ValidatingWebhook webhook : original) {
      if (webhook.getName().equals(EVICTIONS)) {
        split.add(only(webhook, "request.name != '" + pod + "'").build());
        split.add(
            only(webhook, "request.name == '" + pod + "'")
                .withName("second." + EVICTIONS)
                .editClientConfig()
                .withUrl(server.url("/guard").toString())
                .endClientConfig()
                .build());
      } else {
        split.add(webhook);
      }
    }
    register(split);
  }

  private static ValidatingWebhookBuilder only(ValidatingWebhook webhook, String condition) {
    return new ValidatingWebhookBuilder(webhook).addNewMatchCondition(condition, "its-share");
  }

  private void register(List<ValidatingWebhook> webhooks) {
    configuration.setWebhooks(webhooks);
    configuration.getMetadata().setResourceVersion(null);
    api.client().resource(configuration).update();
  }

  /** Repeats an eviction until this server has allowed it. */
  void awaitBeingAsked(Call eviction) {
    Call.patiently()
        .until(() -> eviction.send().allowed() && server.metrics().contains("\"etcd\""));
  }

  @Override
  public void close() {
    register(original);
    server.close();
  }
}
