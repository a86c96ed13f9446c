package io.kbguard.cluster.certs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Informer;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The {@code caBundle} of each of an installation's webhooks. A configuration may be absent. */
final class CaBundles {
  private final Api api;
  private final Map<ResourceDefinitionContext, Informer<JsonNode>> configurations;

  CaBundles(Api api, String name) {
    this.api = api;
    configurations = api.watchWebhookConfigurations(name);
  }

  Stream<Informer<JsonNode>> informers() {
    return configurations.values().stream();
  }

  /** Returns the kind of a configuration in which some webhook does not trust a CA. */
  Optional<String> distrusting(String authority) {
    return configurations.entrySet().stream()
        .filter(each -> bundlesIn(each.getValue()).anyMatch(held -> !held.contains(authority)))
        .map(each -> each.getKey().getKind())
        .findFirst();
  }

  boolean hold(String bundle) {
    return informers().flatMap(CaBundles::bundlesIn).allMatch(bundle::equals);
  }

  private static Stream<String> bundlesIn(Informer<JsonNode> watched) {
    return watched.items().stream()
        .flatMap(configuration -> configuration.path("webhooks").valueStream())
        .map(webhook -> webhook.at("/clientConfig/caBundle").asString(""))
        .map(encoded -> new String(Base64.getDecoder().decode(encoded), UTF_8));
  }

  /** Writes that one field only, so that Helm keeps all the others as its own. */
  void publish(String bundle) {
    String encoded = Base64.getEncoder().encodeToString(bundle.getBytes(UTF_8));
    configurations.forEach(
        (type, watched) -> {
          for (JsonNode before : watched.items()) {
            JsonNode after = before.deepCopy();
            after
                .path("webhooks")
                .forEach(hook -> hook.withObjectProperty("clientConfig").put("caBundle", encoded));
            api.update(type, before, after);
          }
        });
  }
}
