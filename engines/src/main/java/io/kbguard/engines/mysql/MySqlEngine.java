package io.kbguard.engines.mysql;

import io.kbguard.ensemble.probe.MemberReports;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.safety.Snapshot;

/** MySQL or MariaDB, with a primary and its replicas or with Group Replication. */
public final class MySqlEngine extends MySqlFamily {
  public MySqlEngine() {
    super(false);
  }

  @Override
  public boolean mayRunUnreplicated() {
    return true;
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    SqlConnection.WARM_UP.ensureDone();
    try (ProbeRun run = new ProbeRun(request.timeout())) {
      MemberReports<ServerReport> reports =
          MemberReports.start(
              run,
              request.members(),
              SqlConnection.asking(run, ServerReport::read),
              ServerReport::trails);
      run.awaitAll();
      return reports.all().stream().anyMatch(ServerReport::hasGroup)
          ? new ReplicationGroup(reports).snapshot()
          : new ReplicationTopology(reports).snapshot();
    }
  }
}
