package io.kbguard.cluster.api;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * Work that brings the cluster to what it should be, for a {@link Controller} to run. Several
 * replicas may do it at once.
 */
public interface Reconciler {
  /** The key of a reconciler that looks at all its objects together. */
  String ALL = "";

  /** Returns the informers whose changes call for work. It starts once they have all synced. */
  List<Informer<JsonNode>> informers();

  /** Returns what to reconcile when an object of one of the {@link #informers} has changed. */
  default Optional<String> keyOf(Informer<JsonNode> source, JsonNode object) {
    return Optional.of(ALL);
  }

  /** Returns how many keys may be reconciled at once. One key never is on two threads. */
  default int threads() {
    return 1;
  }

  /**
   * Does the work for one key. After a failure it is called again.
   *
   * @return when to come back if nothing changes before: {@link Instant#MIN} for soon, and {@link
   *     Instant#MAX} for never
   */
  Instant reconcile(String key) throws IOException, InterruptedException;
}
