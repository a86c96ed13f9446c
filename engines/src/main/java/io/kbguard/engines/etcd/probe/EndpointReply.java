package io.kbguard.engines.etcd.probe;

import io.kbguard.engines.etcd.client.EndpointStatus;
import io.kbguard.engines.etcd.client.MemberList;
import java.util.Optional;

/**
 * What one member has told through its client port.
 *
 * @param memberList empty for a learner, which shows none
 * @param confirmed whether it has completed a linearizable read
 */
record EndpointReply(EndpointStatus status, Optional<MemberList> memberList, boolean confirmed) {
  /** Returns 0 if the member has not told it. */
  long clusterId() {
    return memberList.map(MemberList::clusterId).orElse(status.clusterId());
  }

  boolean mayBelongTo(long cluster) {
    return clusterId() == 0 || clusterId() == cluster;
  }
}
