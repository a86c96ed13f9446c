package io.kbguard.it.clients;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.Stat;

/**
 * Keys are the children of one znode, which the first write creates. The time of its creation
 * stands for the cluster's identity. Each failure ends the session, since a client that has seen
 * later writes would refuse to talk to a second cluster.
 */
public final class ZooKeeperPeer implements Peer {
  private static final String ROOT = "/ledger";
  private static final Pattern SERVER = Pattern.compile("server\\.\\d+=([^:]+):\\d+:\\d+:(\\w+)");
  private static final Pattern LEADER = Pattern.compile("Zxid: 0x(\\w+)\\s+Mode: leader");

  private final String address;
  private ZooKeeper session;

  /** A request in a session. */
  private interface Call<T> {
    T in(ZooKeeper session) throws KeeperException, InterruptedException;
  }

  public ZooKeeperPeer(String address) {
    this.address = address;
  }

  @Override
  public Receipt write(String key) throws IOException {
    return call(
        zk -> {
          if (zk.exists(ROOT, false) == null) {
            zk.create(ROOT, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
          }
          long born = zk.exists(ROOT, false).getCtime();
          Stat stat = new Stat();
          zk.create(
              ROOT + "/" + key,
              new byte[0],
              ZooDefs.Ids.OPEN_ACL_UNSAFE,
              CreateMode.PERSISTENT,
              stat);
          return new Receipt(Long.toString(born), stat.getCzxid());
        });
  }

  @Override
  public Set<String> keys() throws IOException {
    return call(
        zk -> {
          zk.sync(ROOT, (code, path, context) -> {}, null);
          return Set.copyOf(zk.getChildren(ROOT, false));
        });
  }

  @Override
  public Map<String, String> members() throws IOException {
    return SERVER
        .matcher(ask("conf"))
        .results()
        .collect(
            Collectors.toMap(
                m -> m.group(1), m -> m.group(2).equals("participant") ? "voter" : "learner"));
  }

  @Override
  public OptionalLong leads() throws IOException {
    return LEADER
        .matcher(ask("srvr"))
        .results()
        .mapToLong(m -> Long.parseLong(m.group(1), 16) >> 32)
        .findFirst();
  }

  private String ask(String word) throws IOException {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(address, 2181), 1000);
      socket.setSoTimeout(3000);
      socket.getOutputStream().write(word.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private <T> T call(Call<T> call) throws IOException {
    if (session == null) {
      if (!ask("srvr").contains("Mode:")) {
        throw new IOException(address + " does not serve");
      }
      ZKClientConfig config = new ZKClientConfig();
      config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
      config.setProperty(ZKClientConfig.ZOOKEEPER_REQUEST_TIMEOUT, "4000");
      session = new ZooKeeper(address + ":2181", 10_000, event -> {}, config);
    }
    try {
      return call.in(session);
    } catch (KeeperException | InterruptedException e) {
      close();
      throw new IOException(e);
    }
  }

  @Override
  public void close() {
    try {
      if (session != null) {
        session.close();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      session = null;
    }
  }
}
