package io.kbguard.cluster.guard;

import io.kbguard.cluster.api.Api;
import io.kbguard.cluster.api.Patches;
import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Member.State;
import io.kbguard.ensemble.safety.Member.Vote;
import io.kbguard.ensemble.safety.Snapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Makes up a snapshot from roles and readiness, for an engine that cannot be asked. */
final class Presumption {
  private static final int USUAL_VOTERS = 3;

  /** A pod that is so much younger than KubeBlocks' record of it has replaced an earlier one. */
  private static final Duration REPLACED_AFTER = Duration.ofMinutes(1);

  private final Ensemble ensemble;
  private final Profile profile;
  private final Set<String> unjoined;
  private final Set<String> started;
  private final boolean showsRoles;

  private Presumption(Ensemble ensemble, Set<String> served) {
    this.ensemble = ensemble;
    profile = ensemble.profile();
    unjoined = ensemble.unjoined();
    showsRoles = !ensemble.where(pod -> !Pods.role(pod).isEmpty()).isEmpty();
    started = startedOnce(served);
  }

  /** {@code served} names the pods whose members are known to have served at some time. */
  static Snapshot of(Ensemble ensemble, Set<String> served) {
    Presumption presumption = new Presumption(ensemble, served);
    return snapshot(ensemble.names().stream().map(presumption::member).toList());
  }

  /** Returns a stopped ensemble as it will be if all its members come back. */
  static Snapshot whenStarted(Ensemble ensemble, Set<String> observers) {
    Profile profile = ensemble.profile();
    boolean votes = profile.engine().votes() || !profile.roles(true).isEmpty();
    return snapshot(
        ensemble.wanted().stream()
            .filter(name -> !ensemble.unjoined().contains(name))
            .map(
                name ->
                    Member.unheard(
                        name,
                        "",
                        votes && !observers.contains(name) ? Vote.VOTER : Vote.NON_VOTER,
                        State.SERVING,
                        ""))
            .toList());
  }

  private static Snapshot snapshot(List<Member> members) {
    List<Member> voters = members.stream().filter(member -> member.vote() == Vote.VOTER).toList();
    boolean works =
        voters.isEmpty() || 2 * voters.stream().filter(Member::serves).count() > voters.size();
    return new Snapshot.Quorum(
        members, works ? Snapshot.Quorum.Status.COMMITS : Snapshot.Quorum.Status.NO_LEADER, "");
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
    return Patches.named(Kinds.replicaRecords(ensemble.workload()), name)
        .filter(
            record ->
                record.path("memberJoined").asBoolean(false)
                    || Kinds.time(record.path("creationTimestamp"))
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

  private Member member(String name) {
    if (!started.contains(name)) {
      return Member.unheard(name, "", Vote.UNLISTED, State.DOWN, "its pod has never started");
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
    return new Member(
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
      return profile.engine().votes() && !unjoined.contains(name);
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
