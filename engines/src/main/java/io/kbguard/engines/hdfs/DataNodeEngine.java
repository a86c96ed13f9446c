package io.kbguard.engines.hdfs;

import io.kbguard.cluster.audit.AuditedEngine;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Verdict;
import java.util.Optional;

/** HDFS DataNodes, which hold the copies of the blocks. The active NameNode reports on them. */
public final class DataNodeEngine extends HdfsEngine implements AuditedEngine {
  public DataNodeEngine() {
    super(HadoopDaemon.DATA_NODE);
  }

  @Override
  public Optional<Coordinator> coordinator() {
    return Optional.of(
        new Coordinator(
            HadoopDaemon.NAME_NODE.id(),
            "NameNodes",
            "--namenodes",
            Coordinator.Need.INSTEAD,
            Optional.of("hdfs")));
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    return DataNodeProbe.ask(request);
  }

  @Override
  public String adviceFor(Verdict.Denial denial) {
    return denial.advice()
        + switch (denial.reason()) {
          case LAST_COPY -> "; `hdfs fsck / -files -blocks -locations` shows the files";
          case MISSING_BLOCKS -> ", or deal with the files that `hdfs fsck /` lists";
          default -> "";
        };
  }

  @Override
  public boolean isHandingOver(MemberStatus member) {
    return member.role().equals("decommission in progress");
  }

  @Override
  public String handoverAdvice() {
    return "it may still be copying. Else `hdfs fsck / -openforwrite` shows open files, and files"
        + " with more copies than there will be DataNodes";
  }
}
