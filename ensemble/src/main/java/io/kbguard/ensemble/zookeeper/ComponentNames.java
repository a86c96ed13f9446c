package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.join.Pod;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tells the hosts of one Component from those of any other.
 *
 * @param rendered the addon's own list, which may spell the hosts in another way
 */
record ComponentNames(Pod pod, Members rendered) {
  /** A pod's name, its Service and its namespace. */
  private static final int UNIQUE_LABELS = 3;

  boolean owns(String host) {
    String name = host.replaceFirst("\\.$", "");
    String full = pod.hostOf(Pod.nameIn(name));
    return rendered.servers().stream().anyMatch(server -> server.host().equals(host))
        || (isSibling(name)
            && (full.equals(name)
                || (full.startsWith(name + ".") && name.split("\\.", -1).length >= UNIQUE_LABELS)));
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
  List<String> others(Members list) {
    Stream<String> listed =
        Stream.concat(rendered.servers().stream(), list.servers().stream())
            .map(Server::host)
            .filter(this::isSibling)
            .map(host -> pod.hostOf(Pod.nameIn(host)));
    return Stream.concat(pod.peers().stream(), listed)
        .filter(host -> !host.equals(pod.host()))
        .distinct()
        .toList();
  }

  private boolean isSibling(String host) {
    return stem(Pod.nameIn(host)).equals(stem(pod.name()));
  }

  private static String stem(String name) {
    return name.substring(0, name.lastIndexOf('-') + 1);
  }
}
