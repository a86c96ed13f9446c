package io.kbguard.ensemble.probe;

import io.kbguard.ensemble.safety.Endpoint;
import io.kbguard.ensemble.safety.Member.Vote;
import java.util.List;

/**
 * One entry of an engine's member list.
 *
 * @param name what to call it if no endpoint stands for it
 * @param hosts all names and addresses under which it is listed
 * @param ports its client ports, as far as the list tells
 */
public record Seat(String id, String name, Vote vote, List<String> hosts, List<Integer> ports) {
  boolean isOnHostOf(Endpoint endpoint) {
    return hosts.stream()
        .filter(host -> !host.isEmpty())
        .map(host -> host.replace("[", "").replace("]", ""))
        .anyMatch(
            host ->
                endpoint.isListedAs(host)
                    || (isLocal(host) && isLocal(endpoint.host()))
                    || host.startsWith(endpoint.host() + ".")
                    || endpoint.host().startsWith(host + "."));
  }

  private static boolean isLocal(String host) {
    return host.equals("localhost") || host.equals("127.0.0.1");
  }
}
