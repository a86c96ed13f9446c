package io.kbguard.engines.zookeeper.join;

import io.kbguard.engines.zookeeper.config.QuorumConfig;
import io.kbguard.engines.zookeeper.config.ServerEntry;
import io.kbguard.ensemble.join.JoiningPod;

/** Spells member entries the way that the addon's own rendered list does. */
record ServerEntryTemplate(QuorumConfig rendered, String clientAddress) {
  private static final String USUAL_PORTS = "2888:3888";

  /** Returns the addon's entry for a pod, or else a voter's entry in the same style. */
  ServerEntry entry(String host) {
    return rendered.servers().stream()
        .filter(server -> JoiningPod.nameIn(server.host()).equals(JoiningPod.nameIn(host)))
        .findFirst()
        .orElseGet(
            () ->
                new ServerEntry(
                    JoiningPod.ordinalIn(host).orElse(0) + idOffset(), host, ports(), false, ""));
  }

  /** Returns the entry with which a server starts, syncs and serves before it has a vote. */
  ServerEntry selfLine(long id, String host) {
    return new ServerEntry(id, host, ports(), true, clientAddress);
  }

  private String ports() {
    return rendered.servers().isEmpty() ? USUAL_PORTS : rendered.servers().get(0).ports();
  }

  private long idOffset() {
    return rendered.servers().stream()
        .flatMapToLong(
            server ->
                JoiningPod.ordinalIn(server.host()).stream().map(ordinal -> server.id() - ordinal))
        .findFirst()
        .orElse(0);
  }
}
