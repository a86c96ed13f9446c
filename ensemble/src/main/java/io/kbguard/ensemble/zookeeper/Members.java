package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.join.Pod;
import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.probe.UnusableReplyException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A list of members.
 *
 * @param version 0 unless an ensemble has agreed on the list; a greater one is newer
 */
record Members(List<Server> servers, long version) {
  static final Members NONE = new Members(List.of(), 0);

  private static final Pattern VERSION = Pattern.compile("(?m)^version=(\\p{XDigit}{1,15})\\s*$");

  static Members parse(String text) throws UnusableReplyException {
    List<Server> servers =
        MemberEntry.limited(text.lines().flatMap(line -> Server.parse(line).stream()));
    Matcher version = VERSION.matcher(text);
    return new Members(servers, version.find() ? Long.parseLong(version.group(1), 16) : 0);
  }

  static Members of(Stream<Server> servers) {
    return new Members(servers.sorted(Comparator.comparing(Server::id)).toList(), 0);
  }

  boolean has(long id) {
    return servers.stream().anyMatch(server -> server.id() == id);
  }

  boolean isEmpty() {
    return servers.isEmpty();
  }

  List<Server> voters() {
    return servers.stream()
        .filter(server -> !server.observer())
        .sorted(Comparator.comparing(Server::id))
        .toList();
  }

  int quorum() {
    return voters().size() / 2 + 1;
  }

  boolean hasVoter(long id) {
    return voters().stream().anyMatch(server -> server.id() == id);
  }

  boolean hasVotersOf(Members other) {
    return voters().size() == other.voters().size()
        && voters().stream().allMatch(server -> other.hasVoter(server.id()));
  }

  boolean names(String host) {
    return servers.stream().anyMatch(server -> Pod.nameIn(server.host()).equals(Pod.nameIn(host)));
  }

  /**
   * Whether an ensemble once agreed on this list, and the other is neither the same nor a later one
   * of that ensemble. A version is the zxid of the change. If its lower half is 0, the list came
   * from a founding, and not from a change to an earlier list.
   */
  boolean disputes(Members other) {
    return version != 0
        && !hasVotersOf(other)
        && (other.version <= version || (int) other.version == 0);
  }

  Members unversioned() {
    return new Members(servers, 0);
  }

  Members without(Stream<String> hosts) {
    Set<String> pods = hosts.map(Pod::nameIn).collect(Collectors.toSet());
    return of(servers.stream().filter(server -> !pods.contains(Pod.nameIn(server.host()))));
  }

  /** Returns the list with this entry in place of any that has its id. */
  Members with(Server entry) {
    return of(
        Stream.concat(
            servers.stream().filter(server -> server.id() != entry.id()), Stream.of(entry)));
  }

  Members withIfAbsent(Server entry) {
    return has(entry.id()) ? this : with(entry);
  }

  String ids() {
    return servers.stream()
        .map(server -> String.valueOf(server.id()))
        .collect(Collectors.joining(","));
  }

  /** Returns a dynamic config file. ZooKeeper exits if that has a {@code version} line. */
  String text() {
    return servers.stream().map(server -> server + "\n").collect(Collectors.joining());
  }
}
