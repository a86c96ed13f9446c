package io.kbguard.ensemble.etcd;

import java.util.List;
import java.util.Optional;

/**
 * The member list of a cluster that has quorum.
 *
 * @param source the host that gave it
 */
public record Membership(String source, long clusterId, List<Member> members) {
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

  Optional<Member> at(String host) {
    return members.stream().filter(member -> member.host().equals(host)).findFirst();
  }

  boolean has(Identity identity) {
    return clusterId == identity.clusterId()
        && members.stream().anyMatch(member -> member.id() == identity.memberId());
  }
}
