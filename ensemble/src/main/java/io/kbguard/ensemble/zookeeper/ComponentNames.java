package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.join.Pod;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tells the hosts of one Component from those of any other.
 *
 * @param rendered the addon's own list, which may spell the hosts in another way
 * @param saved the list on this member's volume
 */
record ComponentNames(Pod pod, Members rendered, Members saved) {
  /** A pod's name, its Service and its namespace. */
  private static final int UNIQUE_LABELS = 3;

  boolean owns(String host) {
    if (rendered.servers().stream().anyMatch(server -> server.host().equals(host))) {
      return true;
    }
    String name = host.replaceFirst("\\.$", "");
    String full = pod.hostOf(Pod.nameIn(name));
    // A name without its namespace could be anybody's, unless this member's own lists use such.
    boolean unique =
        name.split("\\.", -1).length >= UNIQUE_LABELS
            || listed().anyMatch(each -> domain(each).equals(domain(host)));
    return isSibling(name) && (full.equals(name) || (full.startsWith(name + ".") && unique));
  }

  /** Whether a server's own entry, or for want of that any entry, names a pod of the Component. */
  boolean owns(Report report) {
    List<Server> all = report.list().servers();
    List<Server> own =
        all.stream()
            .filter(server -> report.id().stream().anyMatch(id -> (byte) id == (byte) server.id()))
            .toList();
    return (own.isEmpty() ? all : own).stream().map(Server::host).anyMatch(this::owns);
  }

  /** Returns the other pods, and those that a list names beyond them. */
  List<String> others() {
    Stream<String> listed = listed().filter(this::isSibling).map(Pod::nameIn).map(pod::hostOf);
    return Stream.concat(pod.peers().stream(), listed)
        .filter(host -> !host.equals(pod.host()))
        .distinct()
        .toList();
  }

  private Stream<String> listed() {
    return Stream.concat(rendered.servers().stream(), saved.servers().stream()).map(Server::host);
  }

  private boolean isSibling(String host) {
    return pod.peers().stream().anyMatch(peer -> stem(peer).equals(stem(host)));
  }

  private static String domain(String host) {
    return host.substring(Pod.nameIn(host).length());
  }

  private static String stem(String host) {
    String name = Pod.nameIn(host);
    return name.substring(0, name.lastIndexOf('-') + 1);
  }
}
