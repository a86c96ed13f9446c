package io.kbguard.engines.etcd;

import io.kbguard.cluster.audit.AuditedEngine;
import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.component.GuardedEngine;
import io.kbguard.engines.etcd.inject.EtcdPatch;
import io.kbguard.engines.etcd.probe.EtcdProbe;
import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Snapshot;
import io.kbguard.ensemble.safety.Verdict;
import java.util.List;
import java.util.Optional;

/** etcd, for the guards, the audit and {@code check}. */
public final class EtcdEngine implements Engine, GuardedEngine, AuditedEngine {
  @Override
  public String id() {
    return "etcd";
  }

  @Override
  public ClientPort clientPort() {
    return new ClientPort("client", 2379);
  }

  @Override
  public boolean hasVoters() {
    return true;
  }

  @Override
  public Snapshot probe(ProbeRequest request) throws InterruptedException {
    return EtcdProbe.ask(request);
  }

  @Override
  public Optional<String> usualUser() {
    return Optional.of("root");
  }

  @Override
  public boolean clientPortHasTls(Ensemble ensemble) {
    return leavesTlsOn(ensemble, EtcdPatch.CLIENT_TLS_VARIABLE);
  }

  @Override
  public boolean peerPortHasTls(Ensemble ensemble) {
    return leavesTlsOn(ensemble, EtcdPatch.PEER_TLS_VARIABLE);
  }

  private static boolean leavesTlsOn(Ensemble ensemble, String name) {
    return !ensemble.variable(name).equals(Optional.of("false"));
  }

  /**
   * The addon's own action asks the leaver for its id, wherever it runs. The injected one does not.
   */
  @Override
  public boolean leaveAsksLeaver(DefinitionProfile profile, boolean runsInItsPod) {
    return !profile.hasJoinStep();
  }

  @Override
  public String removalByHand(String memberId) {
    return "Run `etcdctl member remove " + memberId + "` on a live member";
  }

  @Override
  public Verdict precondition(Ensemble ensemble, EnsembleStatus status, Plan plan) {
    String running = ensemble.owner().at("/spec/serviceVersion").asString("");
    List<String> members =
        status.where(each -> each.vote() != MemberStatus.Vote.UNLISTED).stream()
            .map(MemberStatus::id)
            .toList();
    return plan.versions().stream()
        .filter(version -> ensemble.profile().hasJoinStep())
        .map(
            version ->
                LearnerUpgrade.judge(running, version, status.snapshot().clusterId(), members))
        .filter(verdict -> !verdict.allowed())
        .findFirst()
        .orElse(Verdict.SAFE);
  }

  @Override
  public Optional<String> promotionByHand() {
    return Optional.of("run `etcdctl member promote ID` on a voter");
  }

  @Override
  public String alarmAdvice() {
    return "mend the cause, such as a full quota, and run `etcdctl alarm disarm`";
  }
}
