package io.kbguard.engines.hdfs;

import io.kbguard.cluster.component.GuardedEngine;
import io.kbguard.ensemble.Engine;
import io.kbguard.rules.engine.EngineEvidence;
import java.util.Optional;

/** What the three daemons of HDFS have in common: an HTTP port, and how they are recognised. */
abstract class HdfsEngine implements Engine, GuardedEngine {
  private final HadoopDaemon daemon;

  HdfsEngine(HadoopDaemon daemon) {
    this.daemon = daemon;
  }

  @Override
  public final String id() {
    return daemon.id();
  }

  @Override
  public final ClientPort clientPort() {
    return new ClientPort("http", daemon.httpPort());
  }

  @Override
  public final boolean hasVoters() {
    return daemon == HadoopDaemon.JOURNAL_NODE;
  }

  @Override
  public final boolean runsIn(EngineEvidence evidence) {
    return HadoopDaemon.in(evidence).equals(Optional.of(daemon));
  }
}
