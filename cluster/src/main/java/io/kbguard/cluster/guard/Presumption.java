package io.kbguard.cluster.guard;

import io.kbguard.ensemble.safety.Member;
import io.kbguard.ensemble.safety.Snapshot;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Makes up a snapshot from roles and readiness, for an engine that cannot be asked. */
final class Presumption {
  private static final int USUAL_VOTERS = 3;

  private Presumption() {}

  static Snapshot of(Ensemble ensemble) {
    List<Member> members = ensemble.names().stream().map(name -> member(ensemble, name)).toList();
    List<Member> voters =
        members.stream().filter(member -> member.vote() == Member.Vote.VOTER).toList();
    boolean works =
        voters.isEmpty() || 2 * voters.stream().filter(Member::serves).count() > voters.size();
    return new Snapshot.Quorum(
        members, works ? Snapshot.Quorum.Status.COMMITS : Snapshot.Quorum.Status.NO_LEADER, "");
  }

  private static Member member(Ensemble ensemble, String name) {
    JsonNode pod = ensemble.pod(name);
    boolean ready = Pods.isReady(pod);
    String trouble = pod.isMissingNode() ? "it has no pod" : "its pod is not Ready";
    return new Member(
        name,
        "",
        Pods.role(pod),
        false,
        votes(ensemble, name) ? Member.Vote.VOTER : Member.Vote.NON_VOTER,
        ready ? Member.State.SERVING : Member.State.DOWN,
        OptionalLong.empty(),
        ready ? "" : trouble);
  }

  private static boolean votes(Ensemble ensemble, String name) {
    Profile profile = ensemble.profile();
    Set<String> voting = profile.roles(true);
    String role = Pods.role(ensemble.pod(name));
    if (voting.isEmpty()) {
      return profile.engine().votes() && !ensemble.unjoined().contains(name);
    }
    if (!role.isEmpty()) {
      return voting.contains(role);
    }
    // A new pod has no role yet. With no role anywhere, the ensemble may never have formed.
    int labelled = ensemble.where(pod -> voting.contains(Pods.role(pod))).size();
    return labelled > 0
        && !ensemble.unjoined().contains(name)
        && (labelled < USUAL_VOTERS || profile.roles(false).isEmpty());
  }
}
