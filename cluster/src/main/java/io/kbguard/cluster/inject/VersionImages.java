package io.kbguard.cluster.inject;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kbguard.cluster.admission.Admission;
import io.kbguard.cluster.admission.AdmissionRequest;
import io.kbguard.cluster.admission.AdmissionResponse;
import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Informer;
import io.kbguard.cluster.api.Reconciler;
import io.kbguard.rules.model.Container;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Keeps the join step's image in every release that covers an injected definition. Without it,
 * KubeBlocks stops reconciling the Components of that release.
 */
public final class VersionImages implements Admission, Reconciler {
  private static final Logger LOG = LoggerFactory.getLogger(VersionImages.class);
  private static final String FIELD_MANAGER = "kbguard";
  // After this, the webhook is taken to be out of reach, and the key is written directly.
  private static final Duration WEBHOOK_PATIENCE = Duration.ofSeconds(8);

  private final Api api;
  private final Informer<JsonNode> definitions;
  private final Informer<JsonNode> versions;
  private final Map<String, Instant> incompleteSince = new ConcurrentHashMap<>();

  public VersionImages(Api api) {
    this.api = api;
    definitions = api.watch(Api.DEFINITIONS, Map.of(InjectionMetadata.INJECTED, "true"));
    versions = api.watch(Api.VERSIONS, Map.of());
  }

  /** Helm creates a version moments after its definition, so this does not trust the cache. */
  @Override
  public AdmissionResponse review(AdmissionRequest request) {
    List<JsonNode> injected =
        api.list(Api.DEFINITIONS, "", Map.of(InjectionMetadata.INJECTED, "true"));
    return AdmissionResponse.patching(
        request.object(), Injector.version(request.object(), oldestFirst(injected)));
  }

  @Override
  public boolean failsClosed(AdmissionRequest request) {
    return request
            .oldObject()
            .at("/spec/releases")
            .valueStream()
            .anyMatch(release -> release.path("images").has(Container.JOIN_STEP))
        && !request.object().path("spec").equals(request.oldObject().path("spec"));
  }

  @Override
  public List<Informer<JsonNode>> informers() {
    return List.of(definitions, versions);
  }

  /** A version that cannot be written does not hold up the others. */
  @Override
  public Instant reconcile(String key) {
    List<JsonNode> injected = oldestFirst(definitions.items());
    List<KubernetesClientException> failures = new ArrayList<>();
    List<JsonNode> stored = versions.items();
    incompleteSince.keySet().retainAll(stored.stream().map(Api::uidOf).toList());
    for (JsonNode version : stored) {
      try {
        repair(version, injected);
      } catch (KubernetesClientException e) {
        failures.add(e);
      }
    }
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
    return incompleteSince.isEmpty() ? Instant.MAX : Instant.MIN;
  }

  private void repair(JsonNode version, List<JsonNode> injected) {
    JsonNode complete = injected.isEmpty() ? version : Injector.version(version, injected);
    String uid = Api.uidOf(version);
    if (complete.equals(version)) {
      if (incompleteSince.remove(uid) != null) {
        LOG.info(
            "The ComponentVersion {} no longer lacks the image key {}",
            Api.nameOf(version),
            Container.JOIN_STEP);
      }
      disown(version);
      return;
    }
    Instant since = incompleteSince.computeIfAbsent(uid, any -> Instant.now());
    if (Instant.now().isBefore(since.plus(WEBHOOK_PATIENCE))) {
      restate(version);
    } else {
      api.update(Api.VERSIONS, version, complete);
    }
  }

  /**
   * Sends a patch that changes nothing, so that {@link #review} adds the key. What admission adds
   * gets no owner of its own, and so cannot conflict with a Helm upgrade that is under way.
   */
  private void restate(JsonNode version) {
    api.update(Api.VERSIONS, ((ObjectNode) version.deepCopy()).without("kind"), version);
  }

  /**
   * Whoever writes one key comes to own the whole list of releases, and the next server-side apply,
   * such as Helm 4's, would fail with a conflict. So kbguard removes its own entry again. The API
   * server ignores the removal of the only entry.
   */
  private void disown(JsonNode version) {
    JsonNode entries = version.at("/metadata/managedFields");
    List<JsonNode> others =
        entries
            .valueStream()
            .filter(entry -> !entry.path("manager").asString("").equals(FIELD_MANAGER))
            .toList();
    if (!others.isEmpty() && others.size() < entries.size()) {
      JsonNode released = version.deepCopy();
      released.withObjectProperty("metadata").putArray("managedFields").addAll(others);
      api.update(Api.VERSIONS, version, released);
    }
  }

  private static List<JsonNode> oldestFirst(List<JsonNode> objects) {
    return objects.stream()
        .sorted(Comparator.comparing(Api::createdAt).thenComparing(Api::nameOf))
        .toList();
  }
}
