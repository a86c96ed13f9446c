package io.kbguard.engines.zookeeper.config;

import io.kbguard.ensemble.join.JoiningPod;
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
public record QuorumConfig(List<ServerEntry> servers, long version) {
  public static final QuorumConfig NONE = new QuorumConfig(List.of(), 0);

  private static final Pattern VERSION = Pattern.compile("(?m)^version=(\\p{XDigit}{1,15})\\s*$");

  public static QuorumConfig parse(String text) throws UnusableReplyException {
    List<ServerEntry> servers =
        MemberEntry.limited(text.lines().flatMap(line -> ServerEntry.parse(line).stream()));
    Matcher version = VERSION.matcher(text);
    return new QuorumConfig(servers, version.find() ? Long.parseLong(version.group(1), 16) : 0);
  }

  public static QuorumConfig of(Stream<ServerEntry> servers) {
    return new QuorumConfig(servers.sorted(Comparator.comparing(ServerEntry::id)).toList(), 0);
  }

  public boolean has(long id) {
    return servers.stream().anyMatch(server -> server.id() == id);
  }

  public boolean isEmpty() {
    return servers.isEmpty();
  }

  public List<ServerEntry> voters() {
    return servers.stream()
        .filter(server -> !server.observer())
        .sorted(Comparator.comparing(ServerEntry::id))
        .toList();
  }

  public int quorum() {
    return voters().size() / 2 + 1;
  }

  public boolean hasVoter(long id) {
    return voters().stream().anyMatch(server -> server.id() == id);
  }

  public boolean hasVotersOf(QuorumConfig other) {
    return voters().size() == other.voters().size()
        && voters().stream().allMatch(server -> other.hasVoter(server.id()));
  }

  public boolean names(String host) {
    return servers.stream()
        .anyMatch(server -> JoiningPod.nameIn(server.host()).equals(JoiningPod.nameIn(host)));
  }

  /**
   * Whether an ensemble once agreed on this list, and the other is neither the same nor a later one
   * of that ensemble. A version is the zxid of the change. If its lower half is 0, the list came
   * from a founding, and not from a change to an earlier list.
   */
  public boolean disputes(QuorumConfig other) {
    return version != 0
        && !hasVotersOf(other)
        && (other.version <= version || (int) other.version == 0);
  }

  public QuorumConfig unversioned() {
    return new QuorumConfig(servers, 0);
  }

  public QuorumConfig without(Stream<String> hosts) {
    Set<String> pods = hosts.map(JoiningPod::nameIn).collect(Collectors.toSet());
    return of(servers.stream().filter(server -> !pods.contains(JoiningPod.nameIn(server.host()))));
  }

  /** Returns the list with this entry in place of any that has its id. */
  public QuorumConfig with(ServerEntry entry) {
    return of(
        Stream.concat(
            servers.stream().filter(server -> server.id() != entry.id()), Stream.of(entry)));
  }

  public QuorumConfig withIfAbsent(ServerEntry entry) {
    return has(entry.id()) ? this : with(entry);
  }

  public String ids() {
    return servers.stream()
        .map(server -> String.valueOf(server.id()))
        .collect(Collectors.joining(","));
  }

  /** Returns a dynamic config file. ZooKeeper exits if that has a {@code version} line. */
  public String text() {
    return servers.stream().map(server -> server + "\n").collect(Collectors.joining());
  }
}
