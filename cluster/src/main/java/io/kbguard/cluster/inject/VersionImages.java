package io.kbguard.cluster.inject;

import io.kbguard.cluster.Admission;
import io.kbguard.cluster.Api;
import io.kbguard.cluster.Patches;
import io.kbguard.cluster.Request;
import io.kbguard.cluster.Upkeep;
import io.kbguard.cluster.Verdict;
import io.kbguard.cluster.Watched;
import io.kbguard.rules.model.Container;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * Keeps the join step's image in every release that covers an injected definition. Without it,
 * KubeBlocks stops reconciling the Components of that release.
 */
public final class VersionImages implements Admission, Upkeep.Chore {
  private static final Logger LOG = LoggerFactory.getLogger(VersionImages.class);

  private final Api api;
  private final Watched<JsonNode> definitions;
  private final Watched<JsonNode> versions;

  public VersionImages(Api api) {
    this.api = api;
    definitions = api.watch(Api.DEFINITIONS, Map.of(Marks.INJECTED, "true"));
    versions = api.watch(Api.VERSIONS, Map.of());
  }

  /** Helm creates a version moments after its definition, so this does not trust the cache. */
  @Override
  public Verdict review(Request request) {
    List<JsonNode> injected = api.list(Api.DEFINITIONS, "", Map.of(Marks.INJECTED, "true"));
    return Patches.between(
        request.object(), Injector.version(request.object(), oldestFirst(injected)));
  }

  @Override
  public boolean failsClosed(Request request) {
    return request
            .oldObject()
            .at("/spec/releases")
            .valueStream()
            .anyMatch(release -> release.path("images").has(Container.JOIN_STEP))
        && !request.object().path("spec").equals(request.oldObject().path("spec"));
  }

  @Override
  public List<Watched<JsonNode>> watches() {
    return List.of(definitions, versions);
  }

  @Override
  public void run() {
    List<JsonNode> injected = oldestFirst(definitions.items());
    for (JsonNode version : injected.isEmpty() ? List.<JsonNode>of() : versions.items()) {
      if (api.update(Api.VERSIONS, version, Injector.version(version, injected))) {
        LOG.info(
            "Restored the image key {} in the ComponentVersion {}",
            Container.JOIN_STEP,
            Api.nameOf(version));
      }
    }
  }

  private static List<JsonNode> oldestFirst(List<JsonNode> objects) {
    return objects.stream()
        .sorted(Comparator.comparing(Api::createdAt).thenComparing(Api::nameOf))
        .toList();
  }
}
