package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.join.Pod;

/** Spells member entries the way that the addon's own rendered list does. */
record Roster(Members rendered, String clientAddress) {
  private static final String USUAL_PORTS = "2888:3888";

  /** Returns the addon's entry for a pod, or else a voter's entry in the same style. */
  Server entry(String host) {
    return rendered.servers().stream()
        .filter(server -> Pod.nameIn(server.host()).equals(Pod.nameIn(host)))
        .findFirst()
        .orElseGet(
            () -> new Server(Pod.ordinalIn(host).orElse(0) + idOffset(), host, ports(), false, ""));
  }

  /** Returns the entry with which a server starts, syncs and serves before it has a vote. */
  Server selfLine(long id, String host) {
    return new Server(id, host, ports(), true, clientAddress);
  }

  private String ports() {
    return rendered.servers().isEmpty() ? USUAL_PORTS : rendered.servers().get(0).ports();
  }

  private long idOffset() {
    return rendered.servers().stream()
        .flatMapToLong(
            server -> Pod.ordinalIn(server.host()).stream().map(ordinal -> server.id() - ordinal))
        .findFirst()
        .orElse(0);
  }
}
