package io.kbguard.cluster.lease;

import io.kbguard.cluster.kubeblocks.JsonFields;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * What an overridden write would store. A review only proposes that: it may be made up, or refused
 * by a later webhook.
 *
 * @param override a digest of the object's UID and its override
 * @param spec the same, with its spec
 */
public record ProposedUpdate(long generation, String override, String spec) {
  public static ProposedUpdate of(JsonNode object) {
    return new ProposedUpdate(
        object.at("/metadata/generation").asLong(0),
        OverrideAnnotation.digest(object, MissingNode.getInstance()),
        OverrideAnnotation.digest(object, JsonFields.canonical(object.path("spec"))));
  }

  /** Whether a stored object is this revision, or a later one that still has the override. */
  public boolean isStoredIn(JsonNode object) {
    ProposedUpdate stored = of(object);
    return stored.equals(this)
        || (stored.generation > generation && stored.override.equals(override));
  }
}
