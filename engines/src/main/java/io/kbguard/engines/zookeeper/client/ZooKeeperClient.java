package io.kbguard.engines.zookeeper.client;

import io.kbguard.engines.zookeeper.config.QuorumConfig;
import io.kbguard.engines.zookeeper.config.ServerEntry;
import io.kbguard.engines.zookeeper.config.ZooCfg;
import io.kbguard.ensemble.probe.ClientWarmUp;
import io.kbguard.ensemble.probe.HostReplies;
import io.kbguard.ensemble.probe.ProbeRun;
import io.kbguard.ensemble.probe.TextExchange;
import io.kbguard.ensemble.probe.Tls;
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

/**
 * The client of ZooKeeper for probes, join steps and repairs. Each call dials the one host that it
 * is given.
 */
public final class ZooKeeperClient {
  private static final int TIMEOUT_MILLIS = 4_000;

  /** The reply to {@code mntr} grows with the data, but the server's phase comes first in it. */
  private static final int LONGEST_REPLY = 256 << 10;

  private static final ClientWarmUp WARM_UP =
      new ClientWarmUp(
          address ->
              new ZooKeeperClient(address.getPort(), Optional.empty())
                  .openSession(address.getHostString(), 1)
                  .close());

  private final int port;
  private final Optional<Tls> tls;

  /** The TLS settings of a server's own config. Only sessions can use them. */
  private final Map<String, String> keyStores;

  public ZooKeeperClient(int port, Optional<Tls> tls) {
    this(port, tls, Map.of());
  }

  private ZooKeeperClient(int port, Optional<Tls> tls, Map<String, String> keyStores) {
    this.port = port;
    this.tls = tls;
    this.keyStores = keyStores;
  }

  /** Asks as a server's own config allows: with its own key stores, if it has only a TLS port. */
  public static ZooKeeperClient of(ZooCfg config) throws IOException {
    if (config.get("secureClientPort").isEmpty() || config.get("clientPort").isPresent()) {
      return new ZooKeeperClient(config.port("clientPort"), Optional.empty());
    }
    Map<String, String> keyStores = new HashMap<>();
    config
        .settings()
        .forEach((key, value) -> keyStores.put("zookeeper." + key, value.toString().strip()));
    keyStores.keySet().removeIf(key -> !key.startsWith("zookeeper.ssl."));
    keyStores.putAll(ZooKeeperSession.TLS);
    return new ZooKeeperClient(config.port("secureClientPort"), Optional.empty(), keyStores);
  }

  /** Loads the library, so that this takes none of a probe's time. */
  public static void warmUp() throws InterruptedException {
    WARM_UP.ensureDone();
  }

  /** Returns the way to send words to a server, for as long as a run lasts. */
  public ServerStatus.FourLetterWords words(ProbeRun run, String host) {
    return word ->
        word.equals("mntr")
            ? TextExchange.beginning(run, host, port, tls, word, LONGEST_REPLY)
            : TextExchange.whole(run, host, port, tls, word, LONGEST_REPLY);
  }

  public ZooKeeperSession openSession(String host, int millis)
      throws IOException, InterruptedException {
    ZKClientConfig settings =
        tls.isPresent() ? new InMemoryTlsConfig(tls.get()) : new ZKClientConfig();
    keyStores.forEach(settings::setProperty);
    return ZooKeeperSession.open(host, port, settings, millis);
  }

  /** Returns what each of some servers says to {@code srvr}. It opens no session. */
  public List<ServerStatus> statuses(Collection<String> hosts) throws InterruptedException {
    return HostReplies.of(hosts, port, this::status).answers();
  }

  /** Returns what those of some servers belong to whose ensemble takes a write. */
  public List<PeerStatus> livePeers(Collection<String> hosts) throws InterruptedException {
    return HostReplies.of(hosts, port, this::livePeer).answers();
  }

  /** Asks each server what it belongs to, live or not. {@code entries} gives its election port. */
  public HostReplies<PeerStatus> peers(
      Collection<String> hosts, Function<String, ServerEntry> entries) throws InterruptedException {
    return HostReplies.of(hosts, port, host -> peer(host, entries.apply(host).electionPort()));
  }

  private PeerStatus peer(String host, int electionPort) throws IOException, InterruptedException {
    // Curator hides why it cannot connect, and would wait for a server that has no leader.
    if (!keyStores.isEmpty()) {
      try (Socket socket = new Socket()) {
        socket.connect(new InetSocketAddress(host, port), TIMEOUT_MILLIS);
      }
    } else if (send(host, "srvr").contains(ServerStatus.NOT_SERVING)) {
      return vote(host, electionPort).orElse(PeerStatus.mute(host));
    }
    try {
      return livePeer(host);
    } catch (IOException e) {
      return vote(host, electionPort).orElseThrow(() -> e);
    }
  }

  /** Returns nothing from an election port that demands TLS or a login. */
  private static Optional<PeerStatus> vote(String host, int electionPort) {
    try {
      return Optional.of(ElectionPort.ask(host, electionPort, TIMEOUT_MILLIS));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private PeerStatus livePeer(String host) throws IOException, InterruptedException {
    try (ZooKeeperSession session = openSession(host, 2 * TIMEOUT_MILLIS)) {
      long id = session.serverId();
      Optional<String> config = session.config();
      // Where reading needs a login, a four-letter word does not.
      QuorumConfig list =
          QuorumConfig.parse(config.isPresent() ? config.get() : send(host, "conf"));
      if (list.isEmpty()) {
        throw new IOException("it does not show its member list");
      }
      long zxid = keyStores.isEmpty() ? status(host).zxid() : PeerStatus.UNKNOWN;
      if (zxid == 0) {
        throw new IOException("it has lost its leader");
      }
      return new PeerStatus(host, OptionalLong.of(id), list, true, zxid);
    }
  }

  private ServerStatus status(String host) throws IOException {
    return ServerStatus.brief(word -> send(host, word));
  }

  private String send(String host, String word) throws IOException {
    try (ProbeRun run = new ProbeRun(Duration.ofMillis(TIMEOUT_MILLIS))) {
      return words(run, host).send(word);
    }
  }
}
