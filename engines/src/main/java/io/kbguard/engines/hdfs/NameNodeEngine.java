package io.kbguard.engines.hdfs;

import io.kbguard.ensemble.probe.ProbeHttp;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.Failover;
import io.kbguard.ensemble.safety.Snapshot;
import java.util.Optional;

/** HDFS NameNodes, of which one is active and a standby may take over. */
public final class NameNodeEngine extends HdfsEngine {
  public NameNodeEngine() {
    super(HadoopDaemon.NAME_NODE);
  }

  @Override
  public Optional<Arbiter> arbiter() {
    return Optional.of(new Arbiter("zookeeper", "ZooKeeper"));
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    ProbeHttp.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      NameNodeReports nameNodes = new NameNodeReports(run, request.members());
      run.awaitAll();
      return nameNodes.snapshot(nameNodes.members(), new Failover("NameNode"));
    }
  }
}
