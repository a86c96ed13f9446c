package io.kbguard.it.guard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A real HDFS: three JournalNodes, an active and a standby NameNode, and four DataNodes. */
final class Hdfs implements AutoCloseable {
  static final int HTTP_PORT = Scratch.freePort();
  private static final int RPC_PORT = Scratch.freePort();
  private static final int ORDERS_PORT = Scratch.freePort();

  final Subnet journalNet = Subnet.next();
  final Subnet nameNet = Subnet.next();
  final List<Node> journalNodes = List.of(new Node(), new Node(), new Node());
  final Node active = new Node();
  final Node standby = new Node();
  private final Node dataNodes = new Node();
  private final List<Integer> dataPorts = Stream.generate(Scratch::freePort).limit(4).toList();
  private final Path excluded = Scratch.write(dataNodes.folder.resolve("excluded"), "");
  private final Path hosts = Scratch.write(dataNodes.folder.resolve("hosts"), hosts());

  static String host(String component, int ordinal) {
    return "demo-%s-%d.demo-%1$s-headless.test".formatted(component, ordinal);
  }

  private String hosts() {
    String machine = Program.of("uname", "-n").run().orFail().out().strip();
    StringBuilder text = new StringBuilder("127.0.0.1 localhost " + machine + "\n");
    for (int ordinal = 0; ordinal < dataPorts.size(); ordinal++) {
      text.append("127.0.0.1 " + host("data", ordinal) + "\n")
          .append(journalNet.address(ordinal) + " " + host("journal", ordinal) + "\n")
          .append(nameNet.address(ordinal) + " " + host("name", ordinal) + "\n");
    }
    return text.toString();
  }

  void start() {
    IntStream.range(0, 3).forEach(this::startJournalNode);
    launch(dataNodes, "data", "test.orders=127.0.0.1:" + ORDERS_PORT);
    for (int ordinal = 0; ordinal < 3; ordinal++) {
      awaitPort(journalNodes.get(ordinal), journalNet.address(ordinal), RPC_PORT);
    }
    launch(active, "active", "dfs.ha.namenode.id=n0");
    active.awaitUntil(() -> active.log().contains("ready"));
    launch(standby, "standby", "dfs.ha.namenode.id=n1");
    awaitPort(dataNodes, "127.0.0.1", ORDERS_PORT);
    IntStream.range(0, dataPorts.size()).forEach(this::startDataNode);
    dataNodes.awaitUntil(() -> order("report").split(",").length == dataPorts.size());
    awaitPort(standby, nameNet.address(1), RPC_PORT);
  }

  void startJournalNode(int ordinal) {
    launch(
        journalNodes.get(ordinal),
        "journal",
        "dfs.journalnode.rpc-address=%s:%d\ndfs.journalnode.http-address=%1$s:%d"
            .formatted(journalNet.address(ordinal), RPC_PORT, HTTP_PORT));
  }

  void startDataNode(int ordinal) {
    order("start " + host("data", ordinal) + " " + dataPorts.get(ordinal) + " data");
  }

  /** Starts a DataNode with an empty volume at another address, as a rebuild does. */
  void startEmptyDataNode(int ordinal) {
    order("start " + host("data", ordinal) + " " + Scratch.freePort() + " empty");
  }

  void stopDataNode(int ordinal) {
    order("stop " + host("data", ordinal));
  }

  /** Decommissions these DataNodes and no others, as the addon's memberLeave does. */
  void exclude(int... ordinals) {
    Scratch.write(
        excluded,
        Arrays.stream(ordinals)
            .mapToObj(ordinal -> host("data", ordinal) + ":" + dataPorts.get(ordinal) + "\n")
            .collect(Collectors.joining()));
    order("-refreshNodes");
  }

  /** Has {@link HdfsProcess} do something, which must succeed. */
  String order(String words) {
    String reply = attempt(words);
    assertThat(reply).as(words).startsWith("done ");
    return reply;
  }

  String attempt(String words) {
    try (Socket socket = new Socket("127.0.0.1", ORDERS_PORT)) {
      socket.setSoTimeout((int) Call.PATIENCE.toMillis());
      socket.getOutputStream().write(words.getBytes(UTF_8));
      socket.shutdownOutput();
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void awaitPort(Node node, String address, int port) {
    node.awaitUntil(
        () -> {
          try (Socket socket = new Socket(address, port)) {
            return socket.isConnected();
          } catch (IOException e) {
            return false;
          }
        });
  }

  private void launch(Node node, String kind, String own) {
    String journal =
        IntStream.range(0, 3)
            .mapToObj(ordinal -> host("journal", ordinal) + ":" + RPC_PORT)
            .collect(Collectors.joining(";"));
    String settings =
        """
        fs.defaultFS=hdfs://space
        hadoop.tmp.dir=%1$s
        dfs.journalnode.edits.dir=%1$s/journal
        dfs.nameservices=space
        dfs.ha.namenodes.space=n0,n1
        dfs.namenode.rpc-address.space.n0=%2$s:%4$d
        dfs.namenode.rpc-address.space.n1=%3$s:%4$d
        dfs.namenode.http-address.space.n0=%2$s:%5$d
        dfs.namenode.http-address.space.n1=%3$s:%5$d
        dfs.namenode.shared.edits.dir=qjournal://%6$s/space
        dfs.hosts.exclude=%7$s
        dfs.client.failover.proxy.provider.space=\
        org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider
        dfs.client.failover.max.attempts=2
        dfs.heartbeat.interval=1
        dfs.namenode.decommission.interval=1
        dfs.namenode.redundancy.interval.seconds=1
        dfs.namenode.redundancy.considerLoad=false
        dfs.namenode.datanode.registration.ip-hostname-check=false
        dfs.journalnode.enable.sync=false
        ipc.client.connect.retry.interval=100
        %8$s
        """
            .formatted(
                node.folder,
                host("name", 0),
                host("name", 1),
                RPC_PORT,
                HTTP_PORT,
                journal,
                excluded,
                own);
    Path target = Tools.ROOT.resolve("src/it/target");
    String classPath =
        target.resolve("test-classes")
            + File.pathSeparator
            + Scratch.read(target.resolve("hdfs.classpath"));
    node.start(
        Node.java(hosts, "256m", classPath)
            .with(Hdfs.class.getPackageName() + ".HdfsProcess", kind)
            .with(Scratch.write(node.folder.resolve("settings"), settings)));
  }

  @Override
  public void close() {
    Stream.concat(Stream.of(dataNodes, standby, active), journalNodes.stream()).forEach(Node::kill);
  }
}
