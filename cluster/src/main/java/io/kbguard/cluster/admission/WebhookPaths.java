package io.kbguard.cluster.admission;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.kbguard.cluster.Installation;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Informer;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/**
 * The paths at which an installation's webhook configurations have the API server call. The chart
 * ends each with a random token, which is the only credential that a stock API server can send.
 */
public final class WebhookPaths {
  /** An API server takes up a changed configuration a moment after kbguard does. */
  private static final Duration OVERLAP = Duration.ofSeconds(15);

  private record Registration(Set<String> resources, Instant until) {}

  private final Collection<Informer<JsonNode>> configurations;
  // Paths are looked up by their digests, so the time that this takes tells nothing of a token.
  private final Map<HashCode, Registration> registrations = new ConcurrentHashMap<>();

  /** Starts to watch the configurations, without waiting for them. */
  public WebhookPaths(Api api, Installation installation) {
    configurations = api.watchWebhookConfigurations(installation.name()).values();
    configurations.forEach(informer -> informer.onChange(changed -> register()));
    register();
  }

  /** Returns which requests may arrive at a path, or nothing if no webhook has that path. */
  public Optional<Predicate<AdmissionRequest>> expectedAt(String path) {
    return Optional.ofNullable(registrations.get(digest(path)))
        .filter(found -> Instant.now().isBefore(found.until()))
        .map(found -> request -> !path.startsWith("/mutate") || covers(found, request));
  }

  /**
   * When a webhook that fails closed cannot be reached, the API server shows its path to the
   * requester. Such a path must not serve for the reviews of other kinds.
   */
  private static boolean covers(Registration registration, AdmissionRequest request) {
    String kind = request.object().path("kind").asString("");
    return registration.resources().contains(kind.toLowerCase(Locale.ROOT) + "s");
  }

  public Optional<String> whyNotReady() {
    return configurations.stream().flatMap(each -> each.whyNotSynced().stream()).findFirst();
  }

  private synchronized void register() {
    Map<HashCode, Set<String>> named = new HashMap<>();
    configurations.stream()
        .flatMap(each -> each.items().stream())
        .flatMap(configuration -> configuration.path("webhooks").valueStream())
        .forEach(
            webhook ->
                named
                    .computeIfAbsent(digest(pathOf(webhook)), path -> new HashSet<>())
                    .addAll(resourcesOf(webhook)));
    Instant now = Instant.now();
    named.forEach(
        (path, resources) -> registrations.put(path, new Registration(resources, Instant.MAX)));
    registrations.replaceAll(
        (path, each) ->
            named.containsKey(path) || !each.until().equals(Instant.MAX)
                ? each
                : new Registration(each.resources(), now.plus(OVERLAP)));
    registrations.values().removeIf(each -> each.until().isBefore(now));
  }

  private static String pathOf(JsonNode webhook) {
    JsonNode client = webhook.path("clientConfig");
    return client.has("url")
        ? URI.create(client.path("url").asString("")).getRawPath()
        : client.at("/service/path").asString("");
  }

  private static List<String> resourcesOf(JsonNode webhook) {
    return webhook
        .path("rules")
        .valueStream()
        .flatMap(rule -> rule.path("resources").valueStream())
        .map(resource -> resource.asString(""))
        .toList();
  }

  private static HashCode digest(String path) {
    return Hashing.sha256().hashString(path, UTF_8);
  }
}
