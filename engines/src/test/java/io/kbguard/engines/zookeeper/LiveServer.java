package io.kbguard.engines.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kbguard.engines.zookeeper.client.PeerStatus;
import io.kbguard.engines.zookeeper.client.ZooKeeperClient;
import io.kbguard.engines.zookeeper.config.ServerEntry;
import io.kbguard.engines.zookeeper.config.ZooCfg;
import io.kbguard.engines.zookeeper.join.Crashes;
import io.kbguard.ensemble.probe.HostReplies;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** A real ZooKeeper process: the only voter of its ensemble, as zk-0.live.test. */
public final class LiveServer implements AutoCloseable {
  public static final String HOST = "zk-0.live.test";
  private static final String PLAIN = "clientPort=PORT\nclientPortAddress=127.0.0.1\n";

  public final int port = freePort();
  public final String entry;
  public final ZooKeeperClient client;
  private final Process process;

  /**
   * Returns once the probe gets an answer. {@code settings} that use PORT replace the plain port.
   */
  public LiveServer(Path folder, long id, String settings) throws Exception {
    entry = "server." + id + "=" + HOST + ":" + freePort() + ":" + freePort() + ":participant";
    String config =
        """
        dataDir=%s
        tickTime=2000
        initLimit=10
        syncLimit=10
        preAllocSize=64
        standaloneEnabled=false
        admin.enableServer=false
        4lw.commands.whitelist=srvr,conf
        %s
        %s
        """
            .formatted(folder, entry, settings.contains("PORT") ? settings : PLAIN + settings)
            .replace("PORT", String.valueOf(port));
    Crashes.write(folder, Map.of("myid", String.valueOf(id), "zoo.cfg", config));
    client = ZooKeeperClient.of(new ZooCfg(config));
    process =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-Xmx64m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djdk.net.hosts.file=" + System.getProperty("jdk.net.hosts.file"),
                "-cp",
                System.getProperty("java.class.path"),
                "org.apache.zookeeper.server.quorum.QuorumPeerMain",
                folder + "/zoo.cfg")
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("output").toFile())
            .start();
    Instant limit = Instant.now().plusSeconds(60);
    for (HostReplies<PeerStatus> seen = ask(); !isUp(seen); seen = ask()) {
      if (!process.isAlive() || Instant.now().isAfter(limit)) {
        close();
        throw new AssertionError(
            seen.silence() + "\n" + Files.readString(folder.resolve("output")));
      }
      Thread.sleep(200);
    }
  }

  private static boolean isUp(HostReplies<PeerStatus> seen) {
    // A standalone server has no list to show.
    return seen.answers().stream().anyMatch(PeerStatus::live)
        || seen.silence().contains("does not show its member list");
  }

  public String word(String word) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.getOutputStream().write(word.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  public HostReplies<PeerStatus> ask() throws InterruptedException {
    return client.peers(List.of(HOST), host -> ServerEntry.parse(entry).orElseThrow());
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
