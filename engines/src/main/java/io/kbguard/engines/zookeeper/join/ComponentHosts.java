package io.kbguard.engines.zookeeper.join;

import io.kbguard.engines.zookeeper.client.PeerStatus;
import io.kbguard.engines.zookeeper.config.QuorumConfig;
import io.kbguard.engines.zookeeper.config.ServerEntry;
import io.kbguard.ensemble.join.JoiningPod;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tells the hosts of one Component from those of any other.
 *
 * @param rendered the addon's own list, which may spell the hosts in another way
 * @param saved the list on this member's volume
 */
record ComponentHosts(JoiningPod pod, QuorumConfig rendered, QuorumConfig saved) {
  /** A pod's name, its Service and its namespace. */
  private static final int UNIQUE_LABELS = 3;

  boolean owns(String host) {
    if (rendered.servers().stream().anyMatch(server -> server.host().equals(host))) {
      return true;
    }
    String name = host.replaceFirst("\\.$", "");
    String full = pod.hostOf(JoiningPod.nameIn(name));
    // A name without its namespace could be anybody's, unless this member's own lists use such.
    boolean unique =
        name.split("\\.", -1).length >= UNIQUE_LABELS
            || listed().anyMatch(each -> domain(each).equals(domain(host)));
    return isSibling(name) && (full.equals(name) || (full.startsWith(name + ".") && unique));
  }

  /** Whether a server's own entry, or for want of that any entry, names a pod of the Component. */
  boolean owns(PeerStatus peer) {
    List<ServerEntry> all = peer.list().servers();
    List<ServerEntry> own =
        all.stream()
            .filter(server -> peer.id().stream().anyMatch(id -> (byte) id == (byte) server.id()))
            .toList();
    return (own.isEmpty() ? all : own).stream().map(ServerEntry::host).anyMatch(this::owns);
  }

  /** Returns the other pods, and those that a list names beyond them. */
  List<String> others() {
    Stream<String> listed =
        listed().filter(this::isSibling).map(JoiningPod::nameIn).map(pod::hostOf);
    return Stream.concat(pod.peers().stream(), listed)
        .filter(host -> !host.equals(pod.host()))
        .distinct()
        .toList();
  }

  private Stream<String> listed() {
    return Stream.concat(rendered.servers().stream(), saved.servers().stream())
        .map(ServerEntry::host);
  }

  private boolean isSibling(String host) {
    return pod.peers().stream().anyMatch(peer -> stem(peer).equals(stem(host)));
  }

  private static String domain(String host) {
    return host.substring(JoiningPod.nameIn(host).length());
  }

  private static String stem(String host) {
    String name = JoiningPod.nameIn(host);
    return name.substring(0, name.lastIndexOf('-') + 1);
  }
}
