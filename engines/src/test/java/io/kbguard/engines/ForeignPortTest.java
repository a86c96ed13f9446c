package io.kbguard.engines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.probe.Endpoint;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MemberStatus.State;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every probe, against a port that belongs to something else. */
class ForeignPortTest {
  private static final Duration AMPLE = Duration.ofSeconds(60);
  private static final Duration SHORT = Duration.ofMillis(500);

  /** What the stranger does with a connection. */
  interface Behaviour {
    void reply(OutputStream out) throws IOException, InterruptedException;
  }

  static List<Engine> probes() {
    return EngineRegistry.ENGINES.all().stream()
        .filter(engine -> engine.coordinator().filter(Engine.Coordinator::answersAlone).isEmpty())
        .toList();
  }

  private static Engine engine(String id) {
    return EngineRegistry.ENGINES.find(id).orElseThrow();
  }

  private static List<MemberStatus> members(Engine engine, List<Endpoint> endpoints, Duration time)
      throws InterruptedException {
    Optional<Login> login = Optional.of(new Login("root", "secret"));
    return engine
        .probe(
            ProbeRequest.of(
                endpoints.stream().map(each -> each.with(Optional.empty(), login)).toList(), time))
        .members();
  }

  @ParameterizedTest
  @MethodSource("probes")
  void garbageIsSilenceAndIsNotQuoted(Engine probe) throws Exception {
    for (String reply :
        List.of(
            "",
            "secret\n",
            "HTTP/1.1 200 OK\r\n\r\n{secret",
            "HTTP/1.1 200 OK\r\n\r\n[1]",
            "HTTP/1.1 302 Found\r\nLocation: http://example.invalid/secret\r\n\r\n")) {
      MemberStatus member = ask(probe, AMPLE, out -> out.write(reply.getBytes(UTF_8)));

      assertThat(member.state()).as(reply).isEqualTo(State.SILENT);
      assertThat(member.detail()).as(reply).isNotBlank().doesNotContain("secret", "timeout");
    }
  }

  @ParameterizedTest
  @MethodSource("probes")
  void endlessReplyIsCutOff(Engine probe) throws Exception {
    MemberStatus member =
        ask(
            probe,
            AMPLE,
            out -> {
              while (true) {
                out.write(new byte[1 << 16]);
              }
            });

    assertThat(member.state()).isEqualTo(State.SILENT);
    assertThat(member.detail()).doesNotContain("timeout");
  }

  @ParameterizedTest
  @MethodSource("probes")
  void tricklingReplyEndsAtTheDeadlineAndLeavesNoThread(Engine probe) throws Exception {
    MemberStatus member =
        ask(
            probe,
            SHORT,
            out -> {
              // Each of the protocols waits for more after these bytes.
              out.write(probe.id().startsWith("redis") ? '+' : 0);
              while (true) {
                Thread.sleep(200);
                out.write(0);
              }
            });

    assertThat(member.state()).isEqualTo(State.SILENT);
    assertThat(member.detail()).startsWith("timeout");
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().equals("kbguard-probe")) {
        thread.join(AMPLE.toMillis());
        assertThat(thread.isAlive()).isFalse();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("probes")
  void closedPortAndMissingPodAreDownAndAnUnknownNameIsNot(Engine probe) throws Exception {
    int port;
    try (ServerSocket socket = listen()) {
      port = socket.getLocalPort();
    }
    List<Endpoint> endpoints =
        List.of(
            new Endpoint("a", "127.0.0.1", port),
            new Endpoint("b", "", port),
            new Endpoint("c", "example.invalid", port));

    assertThat(members(probe, endpoints, AMPLE))
        .map(member -> member.name() + " " + member.state() + ": " + member.detail())
        .containsExactly(
            "a DOWN: connection refused",
            "b DOWN: it has no running pod",
            "c SILENT: its host name does not resolve");
  }

  @Test
  void replyThatTellsItsLengthIsTakenThoughTheConnectionStaysOpen() throws Exception {
    MemberStatus member =
        ask(
            engine("hdfs-namenode"),
            AMPLE,
            out -> {
              out.write("HTTP/1.0 404 Not Found\r\nContent-Length: 2\r\n\r\nno".getBytes(UTF_8));
              Thread.sleep(Long.MAX_VALUE);
            });

    assertThat(member.detail()).contains("HTTP status 404");
  }

  @Test
  void replyPastALimitIsRefusedInThoseWords() throws Exception {
    String page = "HTTP/1.0 200 OK\r\n\r\n";
    Engine hdfs = engine("hdfs-namenode");

    assertThat(detail(engine("zookeeper"), "x".repeat(300_000)))
        .isEqualTo("its reply is longer than 256 KiB");
    assertThat(detail(hdfs, page + " ".repeat(17 << 20)))
        .isEqualTo("its reply is longer than 16 MiB");
    assertThat(List.of("[".repeat(10_000), "[" + "0,".repeat(500_000) + "0]"))
        .allSatisfy(
            json ->
                assertThat(detail(hdfs, page + json))
                    .isEqualTo("its JSON is too large, or nested too deeply"));
  }

  private static String detail(Engine probe, String reply) throws Exception {
    return ask(probe, AMPLE, out -> out.write(reply.getBytes(UTF_8))).detail();
  }

  /** The stranger has an address to itself, since etcd's probe also tries the next port. */
  private static MemberStatus ask(Engine probe, Duration time, Behaviour behaviour)
      throws Exception {
    ExecutorService thread = Executors.newCachedThreadPool();
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.19.0.1"))) {
      thread.submit(
          () -> {
            while (true) {
              Socket caller = server.accept();
              thread.submit(
                  () -> {
                    try (caller) {
                      behaviour.reply(caller.getOutputStream());
                      caller.shutdownOutput();
                      return caller.getInputStream().readAllBytes();
                    }
                  });
            }
          });
      Endpoint stranger = new Endpoint("stranger", "127.19.0.1", server.getLocalPort());
      return members(probe, List.of(stranger), time).get(0);
    } finally {
      thread.shutdownNow();
    }
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }
}
