package io.kbguard.ensemble.probe;

import io.kbguard.ensemble.safety.MemberStatus.Vote;
import java.util.List;
import java.util.stream.Stream;

/**
 * One entry of an engine's member list.
 *
 * @param name what to call it if no endpoint stands for it
 * @param hosts all names and addresses under which it is listed
 * @param ports its client ports, as far as the list tells
 */
public record MemberEntry(
    String id, String name, Vote vote, List<String> hosts, List<Integer> ports) {
  /** The longest list of a voting engine. Real ones have fewer than twenty entries. */
  public static final int MOST = 256;

  /** Returns the entries of a voting engine's list, unless they are too many to be one. */
  public static <T> List<T> limited(Stream<T> entries) throws UnusableReplyException {
    List<T> list = entries.limit(MOST + 1).toList();
    if (list.size() > MOST) {
      throw new UnusableReplyException("its member list has more than " + MOST + " entries");
    }
    return list;
  }

  boolean isOnHostOf(Endpoint endpoint) {
    return hosts.stream()
        .filter(host -> !host.isEmpty())
        .map(host -> host.replace("[", "").replace("]", ""))
        .anyMatch(
            host ->
                endpoint.isListedAs(host)
                    || (isLocal(host) && isLocal(endpoint.ownHost()))
                    || host.startsWith(endpoint.ownHost() + ".")
                    || endpoint.ownHost().startsWith(host + "."));
  }

  private static boolean isLocal(String host) {
    return host.equals("localhost") || host.equals("127.0.0.1");
  }
}
