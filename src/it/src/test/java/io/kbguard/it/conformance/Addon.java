package io.kbguard.it.conformance;

import io.kbguard.it.clients.EtcdPeer;
import io.kbguard.it.clients.Http;
import io.kbguard.it.clients.Peer;
import io.kbguard.it.clients.ZooKeeperPeer;
import io.kbguard.it.harness.Json;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.node.ObjectNode;

/** What the scenarios need to know of upstream's charts for ZooKeeper and etcd. */
enum Addon {
  ZOOKEEPER("3.9.2", "3.9.4", List.of("data", "snapshot-log")),
  ETCD("3.5.6", "3.5.15", List.of("data"));

  private final String version;
  private final String laterVersion;
  private final List<String> volumes;

  Addon(String version, String laterVersion, List<String> volumes) {
    this.version = version;
    this.laterVersion = laterVersion;
    this.volumes = volumes;
  }

  /** The name of the chart, of its engine's container, and of the scenarios' component. */
  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  String laterVersion() {
    return laterVersion;
  }

  /** Returns an entry of a Cluster's {@code componentSpecs}. */
  ObjectNode component(String definition, int replicas) {
    ObjectNode spec =
        Json.yaml(
            "{name: %s, componentDef: %s, serviceVersion: %s, replicas: %d}",
            id(), definition, version, replicas);
    volumes.forEach(volume -> spec.withArray("/volumeClaimTemplates").add(Deployed.claim(volume)));
    return spec;
  }

  Peer connect(String address) {
    return this == ETCD
        ? new EtcdPeer(Http.CLIENT, "http://" + address + ":2379")
        : new ZooKeeperPeer(address);
  }
}
