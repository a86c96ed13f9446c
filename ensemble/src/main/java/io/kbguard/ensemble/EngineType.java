package io.kbguard.ensemble;

import io.kbguard.ensemble.etcd.EtcdClient;
import io.kbguard.ensemble.etcd.EtcdHealth;
import io.kbguard.ensemble.hdfs.DataNodeHealth;
import io.kbguard.ensemble.hdfs.JournalNodeHealth;
import io.kbguard.ensemble.hdfs.NameNodeHealth;
import io.kbguard.ensemble.safety.Endpoint;
import io.kbguard.ensemble.safety.Probe;
import io.kbguard.ensemble.zookeeper.ZooKeeperHealth;
import java.util.List;
import java.util.Optional;

/** The engines that kbguard can ask, and one name for all the others. */
public enum EngineType {
  ZOOKEEPER("zookeeper", "client", 2181),
  ETCD("etcd", "client", 2379),
  NAME_NODE("hdfs-namenode", "http", 9870),
  DATA_NODE("hdfs-datanode", "http", 9864),
  JOURNAL_NODE("hdfs-journalnode", "http", 8480),
  OTHER("other", "", 0);

  private final String id;
  private final String portName;
  private final int defaultPort;

  EngineType(String id, String portName, int defaultPort) {
    this.id = id;
    this.portName = portName;
    this.defaultPort = defaultPort;
  }

  /** Returns the name by which users know it. It never changes. */
  public String id() {
    return id;
  }

  /** Returns the usual name of the container port that a probe dials. */
  public String portName() {
    return portName;
  }

  public int defaultPort() {
    return defaultPort;
  }

  /** Whether its state can only be told with the NameNodes' help. */
  public boolean needsNameNodes() {
    return this == DATA_NODE || this == JOURNAL_NODE;
  }

  /** Whether its members vote, whatever roles a definition gives them. */
  public boolean votes() {
    return this == ZOOKEEPER || this == ETCD || this == JOURNAL_NODE;
  }

  /** {@code destructive} says that the answer must tell whether a member's data may be lost. */
  public Probe probe(
      Optional<Tls> tls,
      Optional<EtcdClient.Login> login,
      List<Endpoint> nameNodes,
      boolean destructive) {
    return switch (this) {
      case ZOOKEEPER -> new ZooKeeperHealth(tls);
      case ETCD -> new EtcdHealth(tls, login);
      case NAME_NODE -> new NameNodeHealth(tls);
      case DATA_NODE -> new DataNodeHealth(nameNodes, tls, destructive);
      case JOURNAL_NODE -> new JournalNodeHealth(nameNodes, tls);
      case OTHER -> throw new IllegalStateException("there is no probe for this engine");
    };
  }
}
