package io.kbguard.engines.zookeeper.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.client.ZKClientConfig;

/**
 * A session with one server, which never moves to another. Opening it is a write, so it proves the
 * quorum that a leader's own word does not.
 */
public final class ZooKeeperSession implements AutoCloseable {
  /** The settings that every TLS session needs. */
  static final Map<String, String> TLS =
      Map.of(
          ZKClientConfig.SECURE_CLIENT,
          "true",
          ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET,
          "org.apache.zookeeper.ClientCnxnSocketNetty");

  private final CuratorFramework client;

  private ZooKeeperSession(CuratorFramework client) {
    this.client = client;
  }

  static ZooKeeperSession open(String host, int port, ZKClientConfig settings, int millis)
      throws IOException, InterruptedException {
    settings.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
    settings.setProperty(ZKClientConfig.ZOOKEEPER_REQUEST_TIMEOUT, String.valueOf(millis));
    CuratorFramework client =
        CuratorFrameworkFactory.builder()
            .connectString(HostAndPort.fromParts(host, port).toString())
            .ensembleTracker(false)
            .zkClientConfig(settings)
            .defaultData(new byte[0])
            .connectionTimeoutMs(millis)
            .sessionTimeoutMs(millis)
            .retryPolicy(new RetryNTimes(0, 0))
            .build();
    boolean connected = false;
    try {
      client.start();
      connected = client.blockUntilConnected(millis, TimeUnit.MILLISECONDS);
    } finally {
      if (!connected) {
        abandon(client);
      }
    }
    if (!connected) {
      throw new IOException("it opens no session");
    }
    return new ZooKeeperSession(client);
  }

  /** An interrupt keeps the client from waiting for a farewell that cannot come. */
  private static void abandon(CuratorFramework client) {
    Thread.currentThread().interrupt();
    client.close();
    Thread.interrupted();
  }

  /** Returns the lowest byte of the server's id, with which each of its session ids begins. */
  long serverId() throws IOException, InterruptedException {
    return read(() -> client.getZookeeperClient().getZooKeeper().getSessionId() >>> 56)
        .orElseThrow();
  }

  /** Returns {@code /zookeeper/config}, unless reading needs a login. */
  public Optional<String> config() throws IOException, InterruptedException {
    return read(() -> new String(client.getConfig().forEnsemble(), UTF_8));
  }

  /** Tells whether the leader has a znode, unless reading needs a login. */
  public Optional<Boolean> exists(String path) throws IOException, InterruptedException {
    return read(
        () -> {
          client.getZookeeperClient().getZooKeeper().sync(path);
          return client.checkExists().forPath(path) != null;
        });
  }

  private static <T> Optional<T> read(Callable<T> request)
      throws IOException, InterruptedException {
    try {
      return Optional.of(request.call());
    } catch (KeeperException.SessionClosedRequireAuthException
        | KeeperException.NoAuthException
        | KeeperException.AuthFailedException e) {
      return Optional.empty();
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    client.close();
  }
}
