package io.kbguard.cluster.guard;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * What an overridden write would store. A review only proposes that: it may be made up, or refused
 * by a later webhook.
 *
 * @param override a digest of the object's UID and its override
 * @param spec the same, with its spec
 */
record Revision(long generation, String override, String spec) {
  static Revision of(JsonNode object) {
    return new Revision(
        object.at("/metadata/generation").asLong(0),
        OverrideAnnotation.digest(object, MissingNode.getInstance()),
        OverrideAnnotation.digest(object, Specs.plain(object.path("spec"))));
  }

  /** Whether a stored object is this revision, or a later one that still has the override. */
  boolean isStoredIn(JsonNode object) {
    Revision stored = of(object);
    return stored.equals(this)
        || (stored.generation > generation && stored.override.equals(override));
  }
}
