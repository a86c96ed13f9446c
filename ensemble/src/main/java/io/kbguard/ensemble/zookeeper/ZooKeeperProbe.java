package io.kbguard.ensemble.zookeeper;

import io.kbguard.ensemble.Survey;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.ProbeRun;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.apache.zookeeper.client.ZKClientConfig;

/** Asks ZooKeeper servers whether their ensemble is live, and who is in it. */
public final class ZooKeeperProbe {
  private static final int TIMEOUT_MILLIS = 4_000;

  private final int port;
  private final Map<String, String> tls;

  /** Probes a plain client port. */
  public ZooKeeperProbe(int port) {
    this(port, Map.of());
  }

  private ZooKeeperProbe(int port, Map<String, String> tls) {
    this.port = port;
    this.tls = tls;
  }

  /** Probes as a server's own config allows: with its own key stores, if it has only a TLS port. */
  static ZooKeeperProbe of(ZooCfg config) throws IOException {
    Optional<String> secure = config.get("secureClientPort");
    if (secure.isEmpty() || config.get("clientPort").isPresent()) {
      return new ZooKeeperProbe(config.port("clientPort"));
    }
    Map<String, String> tls = new HashMap<>();
    config
        .settings()
        .forEach((key, value) -> tls.put("zookeeper." + key, value.toString().strip()));
    tls.keySet().removeIf(key -> !key.startsWith("zookeeper.ssl."));
    tls.putAll(Session.TLS);
    return new ZooKeeperProbe(config.port("secureClientPort"), tls);
  }

  /** Whether any of the servers is part of an ensemble that has a leader. */
  public boolean seesLeader(Collection<String> hosts) throws InterruptedException {
    return !Survey.of(hosts, port, this::requireServing).answers().isEmpty();
  }

  /**
   * Returns the servers that have a quorum of their own, beside an ensemble in which most pods
   * serve. Unless two of them claim to lead, it opens no session.
   *
   * @param pods how many pods the Component should have
   */
  public List<String> strays(Collection<String> hosts, int pods) throws InterruptedException {
    List<String> replies = Survey.of(hosts, port, this::requireServing).answers();
    if (replies.stream().filter(reply -> reply.contains("Mode: leader")).count() < 2) {
      return List.of();
    }
    return Evidence.strays(Survey.of(hosts, port, this::serving).answers(), pods);
  }

  /** Asks each server what it belongs to. {@code entries} gives a host's election port. */
  Survey<Report> survey(Collection<String> hosts, Function<String, Server> entries)
      throws InterruptedException {
    return Survey.of(hosts, port, host -> report(host, entries.apply(host).electionPort()));
  }

  private String requireServing(String host) throws IOException {
    String reply = word(host, "srvr");
    if (!reply.contains("Mode:")) {
      throw new IOException("it has no leader");
    }
    return reply;
  }

  private Report report(String host, int electionPort) throws IOException, InterruptedException {
    // Curator hides why it cannot connect, and would wait for a server that has no leader.
    if (!tls.isEmpty()) {
      connect(host).close();
    } else if (word(host, "srvr").contains(Words.NOT_SERVING)) {
      return vote(host, electionPort).orElse(Report.mute(host));
    }
    try {
      return serving(host);
    } catch (IOException e) {
      return vote(host, electionPort).orElseThrow(() -> e);
    }
  }

  /** Returns nothing from an election port that demands TLS or a login. */
  private static Optional<Report> vote(String host, int electionPort) {
    try {
      return Optional.of(ElectionPort.ask(host, electionPort, TIMEOUT_MILLIS));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private Report serving(String host) throws IOException, InterruptedException {
    ZKClientConfig settings = new ZKClientConfig();
    tls.forEach(settings::setProperty);
    try (Session session = Session.open(host, port, settings, 2 * TIMEOUT_MILLIS)) {
      long id = session.serverId();
      Optional<String> config = session.config();
      // Where reading needs a login, a four-letter word does not.
      Members list = Members.parse(config.isPresent() ? config.get() : word(host, "conf"));
      if (list.isEmpty()) {
        throw new IOException("it does not show its member list");
      }
      long zxid = tls.isEmpty() ? Words.brief(word -> word(host, word)).zxid() : Report.UNKNOWN;
      if (zxid == 0) {
        throw new IOException("it has lost its leader");
      }
      return new Report(host, OptionalLong.of(id), list, true, zxid);
    }
  }

  /** The inquiry limits the reply's length, and ends one that trickles. */
  private String word(String host, String word) throws IOException {
    try (ProbeRun run = new ProbeRun(Duration.ofMillis(TIMEOUT_MILLIS))) {
      return Words.Line.to(new Endpoint(host, host, port), Optional.empty(), run).send(word);
    }
  }

  private Socket connect(String host) throws IOException {
    Socket socket = new Socket();
    try {
      socket.connect(new InetSocketAddress(host, port), TIMEOUT_MILLIS);
      return socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }
}
