package io.kbguard.it.fault;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.admin.ZooKeeperAdmin;
import org.apache.zookeeper.client.ZKClientConfig;

/** A session with one ZooKeeper server. */
final class ZooKeeperClient implements Driver.Client {
  private static final int PORT = 2181;
  private static final int TIMEOUT_MILLIS = 5000;
  private static final Pattern VOTER = Pattern.compile("server\\.\\d+=([^:]+):\\S+:participant");

  private final ZooKeeperAdmin session;

  ZooKeeperClient(Member member) throws IOException {
    // This fails at once, where a session would keep trying.
    try (Socket socket = new Socket(member.address(), PORT)) {
      socket.setSoTimeout(TIMEOUT_MILLIS);
      socket.getOutputStream().write("srvr".getBytes(UTF_8));
      if (!new String(socket.getInputStream().readAllBytes(), UTF_8).contains("Mode:")) {
        throw new IOException(member.name() + " does not serve");
      }
    }
    ZKClientConfig settings = new ZKClientConfig();
    settings.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
    settings.setProperty(ZKClientConfig.ZOOKEEPER_REQUEST_TIMEOUT, String.valueOf(TIMEOUT_MILLIS));
    session =
        new ZooKeeperAdmin(member.address() + ":" + PORT, 2 * TIMEOUT_MILLIS, any -> {}, settings);
  }

  static boolean takesWrite(Member member) {
    try (ZooKeeperClient client = new ZooKeeperClient(member)) {
      client.put("sample-" + System.nanoTime());
      return true;
    } catch (IOException | KeeperException | InterruptedException e) {
      return false;
    }
  }

  @Override
  public void put(String key) throws KeeperException, InterruptedException {
    session.create("/" + key, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
  }

  @Override
  public boolean has(String key) throws KeeperException, InterruptedException {
    return session.exists("/" + key, false) != null;
  }

  @Override
  public Set<String> keys() throws KeeperException, InterruptedException {
    session.sync("/");
    return session.getChildren("/", false).stream()
        .filter(key -> !key.equals("zookeeper"))
        .collect(Collectors.toSet());
  }

  @Override
  public Set<String> voters() throws KeeperException, InterruptedException {
    return VOTER
        .matcher(new String(session.getConfig(false, null), UTF_8))
        .results()
        .map(voter -> voter.group(1))
        .collect(Collectors.toSet());
  }

  void reconfigure(String joining, String leaving) throws KeeperException, InterruptedException {
    session.reconfigure(joining, leaving, null, -1, null);
  }

  @Override
  public void close() {
    try {
      session.close();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
