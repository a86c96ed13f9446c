package io.kbguard.engines.zookeeper.client;

import io.kbguard.engines.zookeeper.config.QuorumConfig;
import java.util.OptionalLong;

/**
 * What the server at one pod's name told the join step.
 *
 * @param id the server's own id, if it gave that away
 * @param list empty if the server runs, but tells nothing
 * @param live whether it has just committed a write, which takes a quorum
 * @param zxid its last transaction, -1 if it has no data, or {@link #UNKNOWN}
 */
public record PeerStatus(String host, OptionalLong id, QuorumConfig list, boolean live, long zxid) {
  static final long UNKNOWN = Long.MAX_VALUE;

  static PeerStatus mute(String host) {
    return new PeerStatus(host, OptionalLong.empty(), QuorumConfig.NONE, false, UNKNOWN);
  }

  public boolean isMute() {
    return list.servers().isEmpty();
  }

  public boolean hasData() {
    return !isMute() && zxid != -1;
  }

  @Override
  public String toString() {
    if (isMute()) {
      return host + " has no leader";
    }
    return host
        + (live ? " serves" : hasData() ? " has no leader" : " has no data")
        + " in the ensemble ("
        + list.ids()
        + ")";
  }
}
