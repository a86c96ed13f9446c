package io.kbguard.engines.hdfs;

import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.DenialReason;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.Majority;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Verdict;
import java.util.Optional;

/** HDFS JournalNodes, a majority of which must take each of the active NameNode's edits. */
public final class JournalNodeEngine extends HdfsEngine {
  public JournalNodeEngine() {
    super(HadoopDaemon.JOURNAL_NODE);
  }

  @Override
  public Optional<Coordinator> coordinator() {
    return Optional.of(
        new Coordinator(
            HadoopDaemon.NAME_NODE.id(),
            "NameNodes",
            "--namenodes",
            Coordinator.Need.ALWAYS,
            Optional.empty()));
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    return JournalNodeProbe.ask(request);
  }

  @Override
  public Verdict precondition(EnsembleStatus status, Plan plan) {
    boolean shrinks =
        Majority.voters(status).stream()
            .anyMatch(
                member -> plan.leave().contains(member.name()) && !status.neverJoined(member));
    return shrinks || !Majority.newcomers(status, plan).isEmpty()
        ? Verdict.deny(
            DenialReason.FIXED_MEMBERS,
            plan.action()
                + " cannot change the members: they are fixed in the NameNodes'"
                + " dfs.namenode.shared.edits.dir",
            "Change that setting first, with the NameNodes stopped")
        : Verdict.SAFE;
  }
}
