package io.kbguard.cluster.status;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.cluster.component.DefinitionProfile;
import io.kbguard.cluster.component.Ensemble;
import io.kbguard.cluster.kubeblocks.JsonFields;
import io.kbguard.cluster.kubeblocks.KubeBlocksMetadata;
import io.kbguard.cluster.kubeblocks.Pods;
import io.kbguard.ensemble.safety.Majority;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import io.kbguard.ensemble.safety.MemberStatus.Vote;
import io.kbguard.ensemble.safety.PodReadiness;
import io.kbguard.ensemble.safety.SafetyQuestion;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Makes up a snapshot from roles and readiness, for an engine that cannot be asked. */
public final class ReadinessSnapshot {
  private static final int USUAL_VOTERS = 3;

  /** A pod that is so much younger than KubeBlocks' record of it has replaced an earlier one. */
  private static final Duration REPLACED_AFTER = Duration.ofMinutes(1);

  private final Ensemble ensemble;
  private final DefinitionProfile profile;
  private final Set<String> unjoined;
  private final Set<String> started;
  private final boolean showsRoles;

  private ReadinessSnapshot(Ensemble ensemble, Set<String> served) {
    this.ensemble = ensemble;
    profile = ensemble.profile();
    unjoined = ensemble.unjoined();
    showsRoles = !ensemble.where(pod -> !Pods.role(pod).isEmpty()).isEmpty();
    started = startedOnce(served);
  }

  /**
   * Returns a snapshot in place of the engine's.
   *
   * @param served the pods whose members are known to have served at some time
   * @param cause why the engine cannot be asked
   */
  public static Snapshot of(Ensemble ensemble, Set<String> served, String cause) {
    ReadinessSnapshot pods = new ReadinessSnapshot(ensemble, served);
    return snapshot(ensemble.names().stream().map(pods::member).toList(), new PodReadiness(cause));
  }

  /** Returns a stopped ensemble as it will be if all its members come back. */
  static Snapshot whenStarted(Ensemble ensemble, Set<String> observers) {
    DefinitionProfile profile = ensemble.profile();
    boolean votes = profile.engine().hasVoters() || !profile.roles(true).isEmpty();
    return snapshot(
        ensemble.wanted().stream()
            .filter(name -> !ensemble.unjoined().contains(name))
            .map(
                name ->
                    MemberStatus.unheard(
                        name,
                        "",
                        votes && !observers.contains(name) ? Vote.VOTER : Vote.NON_VOTER,
                        State.SERVING,
                        ""))
            .toList(),
        profile.engine().hasVoters() ? new Majority() : new PodReadiness("it is stopped"));
  }

  private static Snapshot snapshot(List<MemberStatus> members, SafetyQuestion question) {
    List<MemberStatus> voters =
        members.stream().filter(member -> member.vote() == Vote.VOTER).toList();
    boolean works =
        voters.isEmpty()
            || 2 * voters.stream().filter(MemberStatus::serves).count() > voters.size();
    return Snapshot.of(
        members, works ? Snapshot.Status.LED : Snapshot.Status.NO_LEADER, "", question);
  }

  /**
   * Returns the pods that count as members. A Pending pod may be a new one, or a member on its way
   * back. With nothing to tell which, it counts wherever that makes a loss certain either way.
   */
  private Set<String> startedOnce(Set<String> served) {
    Set<String> known = new HashSet<>();
    List<String> doubtful = new ArrayList<>();
    for (String name : ensemble.names()) {
      if (Pods.hasRun(ensemble.pod(name)) || served.contains(name)) {
        known.add(name);
      } else if (!unjoined.contains(name)) {
        // Pods are created in turn, so one that is missing behind a Pending one may be new too.
        boolean wasMember =
            ensemble.pod(name).isMissingNode() ? doubtful.isEmpty() : isReplacement(name);
        (wasMember ? known : doubtful).add(name);
      }
    }
    int serving = (int) known.stream().filter(this::serves).count();
    boolean led = known.stream().anyMatch(name -> serves(name) && profile.leads(role(name)));
    // A leader shows that a majority of the real voters is up.
    int most =
        led && !profile.roles(true).isEmpty()
            ? Math.min(USUAL_VOTERS, 2 * serving - 1)
            : Integer.MAX_VALUE;
    doubtful.stream().limit(Math.max(0, most - known.size())).toList().forEach(known::add);
    return known;
  }

  private boolean isReplacement(String name) {
    return Patches.named(KubeBlocksMetadata.replicaRecords(ensemble.workload()), name)
        .filter(
            record ->
                record.path("memberJoined").asBoolean(false)
                    || JsonFields.time(record.path("creationTimestamp"))
                        .filter(
                            first ->
                                first
                                    .plus(REPLACED_AFTER)
                                    .isBefore(Api.createdAt(ensemble.pod(name))))
                        .isPresent())
        .isPresent();
  }

  private String role(String name) {
    return Pods.role(ensemble.pod(name));
  }

  /** Where no pod has a role, the role probe tells nothing of any one of them. */
  private boolean serves(String name) {
    return Pods.isReady(ensemble.pod(name)) && (!showsRoles || !role(name).isEmpty());
  }

  private MemberStatus member(String name) {
    if (!started.contains(name)) {
      return MemberStatus.unheard(name, "", Vote.UNLISTED, State.DOWN, "its pod has never started");
    }
    JsonNode pod = ensemble.pod(name);
    State state = State.SERVING;
    String detail = "";
    if (!Pods.isReady(pod)) {
      state = State.DOWN;
      detail = pod.isMissingNode() ? "it has no pod" : "its pod is not Ready";
    } else if (!serves(name)) {
      state = State.NOT_SERVING;
      detail = "its pod is Ready, but has no role";
    }
    return new MemberStatus(
        name,
        "",
        role(name),
        profile.leads(role(name)),
        votes(name) ? Vote.VOTER : Vote.NON_VOTER,
        state,
        OptionalLong.empty(),
        detail);
  }

  private boolean votes(String name) {
    Set<String> voting = profile.roles(true);
    if (voting.isEmpty() || !showsRoles) {
      return profile.engine().hasVoters() && !unjoined.contains(name);
    }
    if (!role(name).isEmpty()) {
      return voting.contains(role(name));
    }
    int labelled = ensemble.where(pod -> voting.contains(Pods.role(pod))).size();
    return labelled > 0
        && !unjoined.contains(name)
        && (labelled < USUAL_VOTERS || profile.roles(false).isEmpty());
  }
}
