package io.kbguard.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.code_intelligence.jazzer.api.BugDetectors;
import com.code_intelligence.jazzer.junit.FuzzTest;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.ProbeRequest;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.provider.MethodSource;

/** The three HDFS probes, against a port of this process that serves the fuzzer's pages. */
class HdfsReplyFuzzTest {
  private static final List<String> PAGES =
      List.of(
          "=NameNodeStatus ",
          "=NameNodeInfo ",
          "=FSNamesystem ",
          "=FSNamesystemState ",
          "=Journal-",
          "=dfs.replication ",
          "=dfs.heartbeat.interval ",
          "=dfs.namenode.shared.edits.dir ");

  private static ServerSocket port;
  private static volatile Parts replies = new Parts(new byte[0]);

  static Stream<byte[]> seeds() {
    String info =
        """
        "Safemode": "", "ClusterId": "c", "NumberOfMissingBlocks": 0,
        "JournalTransactionInfo": "{'LastAppliedOrWrittenTxId': '9'}",
        "NameJournalStatus": "127.0.0.1:8485 (Written txid 7 (2 txns/30ms behind))",
        "LiveNodes": "{'dn:9866': {'xferaddr': '127.0.0.1:9866', 'lastContact': 1, \
        'adminState': 'In Service', 'used': 5, 'remaining': 90}, \
        'b:9866': {'adminState': 'In Service', 'used': 5, 'remaining': 90}}",
        "DeadNodes": "{'c:9866': {'lastContact': 900, 'adminState': 'Decommissioned'}}"
        """;
    return Stream.of(
        Parts.seed(
            bean("\"State\": \"active\""),
            bean(info.replace("'", "\\\"")),
            bean("\"MillisSinceLastLoadedEdits\": 0"),
            bean("\"UnderReplicatedBlocks\": 0"),
            bean("\"CurrentLagTxns\": 0, \"TxnsWritten\": 7"),
            setting("1"),
            setting("3s"),
            setting("qjournal://127.0.0.1:8485/ns")));
  }

  private static String bean(String attributes) {
    return "{\"beans\": [{" + attributes + "}]}";
  }

  private static String setting(String value) {
    return "{\"property\": {\"value\": \"" + value + "\"}}";
  }

  @BeforeAll
  static void listen() throws IOException {
    port = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    Thread server = new Thread(HdfsReplyFuzzTest::serve);
    server.setDaemon(true);
    server.start();
  }

  @AfterAll
  static void close() throws IOException {
    port.close();
  }

  private static void serve() {
    while (!port.isClosed()) {
      try (Socket caller = port.accept()) {
        String request =
            new BufferedReader(new InputStreamReader(caller.getInputStream(), UTF_8))
                .lines()
                .takeWhile(line -> !line.isEmpty())
                .collect(Collectors.joining(" "));
        int page =
            IntStream.range(0, PAGES.size())
                .filter(index -> request.contains(PAGES.get(index)))
                .findFirst()
                .orElse(PAGES.size());
        caller
            .getOutputStream()
            .write(("HTTP/1.0 200 OK\r\n\r\n" + replies.text(page)).getBytes(UTF_8));
      } catch (IOException | UncheckedIOException e) {
        // The probe has hung up, or the test is over.
      }
    }
  }

  @MethodSource("seeds")
  @FuzzTest
  void anyPagesGiveAVerdict(byte[] input) throws InterruptedException {
    replies = new Parts(input);
    // Jazzer reports a connection to any other port, such as one that a reply names.
    BugDetectors.allowNetworkConnections((host, number) -> number == port.getLocalPort());
    List<Endpoint> own =
        List.of(
            new Endpoint("hdfs-0", port.getInetAddress().getHostAddress(), port.getLocalPort()));
    ProbeRequest request =
        new ProbeRequest(own, own, Set.of(), Set.of("hdfs-0"), Duration.ofSeconds(10));
    for (String id : List.of("hdfs-namenode", "hdfs-datanode", "hdfs-journalnode")) {
      Verdicts.follow(EngineRegistry.ENGINES.find(id).orElseThrow().probe(request), own);
    }
  }
}
