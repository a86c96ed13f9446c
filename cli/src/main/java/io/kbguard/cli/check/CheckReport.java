package io.kbguard.cli.check;

import io.kbguard.cli.ExitStatus;
import io.kbguard.cluster.health.MemberPod;
import io.kbguard.cluster.status.Observation;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.Verdict;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/**
 * The members of some ensembles, and the verdict on a request.
 *
 * @param pods by the names of their members; empty for members that were given by address
 */
record CheckReport(
    List<EnsembleStatus> ensembles, Map<String, MemberPod> pods, Optional<Verdict> verdict)
    implements Report {
  static CheckReport of(List<Observation> observations, Optional<Verdict> verdict) {
    Map<String, MemberPod> pods = new HashMap<>();
    observations.forEach(each -> pods.putAll(MemberPod.of(each)));
    return new CheckReport(observations.stream().map(Observation::status).toList(), pods, verdict);
  }

  Optional<MemberPod> podOf(MemberStatus member) {
    return Optional.ofNullable(pods.get(member.name()));
  }

  /** Whether an engine that has a probe told nothing, so that the answer is a guess at best. */
  boolean isBlind() {
    return ensembles.stream().anyMatch(EnsembleStatus::isUnreached);
  }

  /** Whether the request is allowed, or without one, whether every member serves. */
  boolean isSafe() {
    return verdict
        .map(Verdict::allowed)
        .orElseGet(() -> ensembles.stream().allMatch(EnsembleStatus::isHealthy));
  }

  /** Whether nothing is wrong, but for members that answered too slowly to be judged. */
  private boolean isUnfinished() {
    return !isSafe()
        && ensembles.stream().anyMatch(EnsembleStatus::isUnfinished)
        && ensembles.stream().allMatch(each -> each.isHealthy() || each.isUnfinished());
  }

  @Override
  public int exitStatus() {
    // Pods that are not Ready show that something is wrong, with or without the engine's word.
    boolean sick = !isSafe() && ensembles.stream().anyMatch(each -> !each.unready().isEmpty());
    if ((isBlind() || isUnfinished()) && !sick) {
      return ExitStatus.COULD_NOT;
    }
    return isSafe() ? 0 : 1;
  }

  @Override
  public String shortfall() {
    return "the engine could not be asked from here"
        + (pods.isEmpty() ? "" : "; see --dial in `kbguard check --help`");
  }

  @Override
  public void print(PrintWriter out) {
    CheckReportText.print(this, out);
  }

  @Override
  public void addTo(ObjectNode json) {
    CheckReportJson.addTo(json, this);
  }
}
