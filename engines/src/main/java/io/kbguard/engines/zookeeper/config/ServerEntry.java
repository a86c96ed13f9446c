package io.kbguard.engines.zookeeper.config;

import io.kbguard.ensemble.probe.MemberEntry;
import io.kbguard.ensemble.safety.MemberStatus;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One {@code server.N} line of a member list.
 *
 * @param ports the quorum port and the election port, as in {@code 2888:3888}
 * @param client what follows the semicolon, or empty
 */
public record ServerEntry(long id, String host, String ports, boolean observer, String client) {
  private static final Pattern LINE =
      Pattern.compile(
          "server\\.(\\d{1,18})\\s*=\\s*(\\[[^]]{1,255}]|[^:]{1,255}):(\\d+:\\d+)(?::(\\w+))?(?:;(\\S+))?");
  private static final Pattern CLIENT_PORT = Pattern.compile("(?:.*:)?(\\d{1,5})");

  public static Optional<ServerEntry> parse(String line) {
    Matcher match = LINE.matcher(line.strip());
    return match.matches()
        ? Optional.of(
            new ServerEntry(
                Long.parseLong(match.group(1)),
                match.group(2),
                match.group(3),
                "observer".equalsIgnoreCase(match.group(4)),
                Objects.requireNonNullElse(match.group(5), "")))
        : Optional.empty();
  }

  public MemberEntry memberEntry() {
    Matcher port = CLIENT_PORT.matcher(client);
    return new MemberEntry(
        String.valueOf(id),
        host,
        observer ? MemberStatus.Vote.NON_VOTER : MemberStatus.Vote.VOTER,
        List.of(host),
        port.matches() ? List.of(Integer.valueOf(port.group(1))) : List.of());
  }

  /** Returns the election port, or 0 if the entry has no such number. */
  public int electionPort() {
    String port = ports.substring(ports.indexOf(':') + 1);
    return port.matches("[0-9]{1,5}") && Integer.parseInt(port) <= 0xffff
        ? Integer.parseInt(port)
        : 0;
  }

  public ServerEntry asVoter() {
    return new ServerEntry(id, host, ports, false, client);
  }

  @Override
  public String toString() {
    return "server."
        + id
        + "="
        + host
        + ":"
        + ports
        + (observer ? ":observer" : ":participant")
        + (client.isEmpty() ? "" : ";" + client);
  }
}
