package io.kbguard.ensemble.etcd;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A cluster's member list, as one member shows it.
 *
 * @param source the host that gave it
 * @param selfId the ID of the member that gave it, or 0 if it comes from a peer port
 * @param unused whether the cluster is known never to have taken a write
 */
public record Membership(
    String source, long clusterId, long selfId, boolean unused, List<Member> members) {
  /**
   * One entry.
   *
   * @param started whether it has ever run; a founder has its name before that
   */
  public record Member(long id, String name, String peerUrl, boolean started, boolean learner) {
    public String host() {
      return peerUrl.replaceFirst("^\\w+://", "").replaceFirst(":\\d+/?$", "");
    }
  }

  /** Returns the entry of the member that gave the list. */
  public Optional<Member> self() {
    return withId(selfId);
  }

  public Set<Long> voterIds() {
    return members.stream()
        .filter(member -> !member.learner())
        .map(Member::id)
        .collect(Collectors.toSet());
  }

  /** Returns the voters that have run in this cluster. */
  List<Member> startedVoters() {
    return members.stream().filter(member -> member.started() && !member.learner()).toList();
  }

  Optional<Member> at(String host) {
    return members.stream().filter(member -> member.host().equals(host)).findFirst();
  }

  Optional<Member> withId(long id) {
    return members.stream().filter(member -> member.id() == id).findFirst();
  }

  boolean has(Identity identity) {
    return clusterId == identity.clusterId() && withId(identity.memberId()).isPresent();
  }
}
