package io.kbguard.cli.demo;

import io.kbguard.ensemble.Engine;
import io.kbguard.ensemble.EngineRegistry;
import io.kbguard.ensemble.probe.ProbeRequest;
import io.kbguard.ensemble.safety.EnsembleStatus;
import io.kbguard.ensemble.safety.MemberStatus;
import io.kbguard.ensemble.safety.MembershipPolicy;
import io.kbguard.ensemble.safety.Plan;
import io.kbguard.ensemble.safety.Safety;
import io.kbguard.ensemble.safety.Snapshot;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.admin.ZooKeeperAdmin;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;

/** The demo's story. It does KubeBlocks' part itself, and prints what the real parts answer. */
public final class Demo {
  private static final int SERVERS = 4;
  private static final int PORTS_EACH = 3;
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final Duration PROBE_TIME = Duration.ofSeconds(10);
  private static final String ZNODE = "/written-before-the-scale-out";
  private static final List<ACL> OPEN =
      Collections.singletonList(new ACL(ZooDefs.Perms.ALL, new Id("world", "anyone")));

  private interface AdminRequest {
    void send(ZooKeeperAdmin session) throws KeeperException, InterruptedException;
  }

  private final PrintWriter out;
  private final List<DemoServer> all = new ArrayList<>();
  private final List<DemoServer> founders;
  private final DemoServer newcomer;
  private final Engine zooKeeper = EngineRegistry.ENGINES.find("zookeeper").orElseThrow();

  private Demo(DemoProcesses processes, PrintWriter out) throws IOException {
    this.out = out;
    List<Integer> ports = freePorts(SERVERS * PORTS_EACH);
    for (int id = 0; id < SERVERS; id++) {
      all.add(new DemoServer(processes, id, ports.subList(id * PORTS_EACH, (id + 1) * PORTS_EACH)));
    }
    founders = List.copyOf(all.subList(0, SERVERS - 1));
    newcomer = all.get(SERVERS - 1);
  }

  /** Runs the demo. If anything goes otherwise than it should, the exception says what. */
  public static void run(PrintWriter out) throws IOException, InterruptedException {
    try (DemoProcesses processes =
        new DemoProcesses(IntStream.range(0, SERVERS).mapToObj(DemoServer::host).toList())) {
      try {
        Demo demo = new Demo(processes, out);
        demo.found();
        demo.failToScale();
        demo.join();
        demo.guard();
      } catch (IOException e) {
        throw processes.isClosed() ? new IOException("the demo was interrupted", e) : e;
      }
    }
    out.println("\nThe servers are stopped, and their files are gone.");
    out.println("Next: `kbguard audit` on your cluster, or `kbguard lint` on your addon.");
    out.flush();
  }

  private void found() throws IOException, InterruptedException {
    heading("1. Start three ZooKeeper servers on " + DemoServer.LOOPBACK);
    for (DemoServer peer : founders) {
      peer.mount(founders);
      peer.start();
    }
    show(probeUntil(founders, founders, Demo::votes));
    send(
        founders.get(0),
        session -> session.create(ZNODE, new byte[0], OPEN, CreateMode.PERSISTENT));
    say("wrote " + ZNODE);
  }

  private void failToScale() throws IOException, InterruptedException {
    heading("2. Scale out without kbguard: " + newcomer.name() + " gets the founders' member list");
    newcomer.mount(founders);
    int status = exitOf(newcomer.start());
    Matcher error = Pattern.compile("My id \\d+ not in the peer list").matcher(newcomer.log());
    if (!error.find()) {
      throw failure(newcomer, "did not fail in the known way");
    }
    say(newcomer.name() + " exited with " + status + ": " + error.group());
    say("memberJoin would list it, but waits for it to run. That is the deadlock.");
  }

  private void join() throws IOException, InterruptedException {
    heading("3. Run the join step first, as kbguard's init container does");
    if (exitOf(newcomer.join(founders.get(0))) != 0) {
      throw failure(newcomer, "could not join");
    }
    newcomer.log().lines().filter(line -> line.startsWith("kbguard join")).forEach(this::say);
    String role = newcomer.takeOwnPorts();
    say("(the servers share one address here, so the demo gives that " + role + " its own ports)");
    newcomer.startJoined();
    show(probeUntil(all, all, MemberStatus::serves));
    String entry = newcomer.entry("participant");
    send(founders.get(0), session -> session.reconfigure(entry, null, null, -1, null));
    say("now memberJoin can run: reconfig -add " + entry);
    show(probeUntil(all, all, Demo::votes));
    send(
        newcomer,
        session -> {
          session.sync(ZNODE);
          session.getData(ZNODE, false, null);
        });
    say(newcomer.name() + " has " + ZNODE);
  }

  private void guard() throws IOException, InterruptedException {
    heading("4. Ask the guard for a rolling restart");
    Snapshot whole = probeUntil(all, all, Demo::votes);
    judge(whole, Set.of());
    DemoServer victim = all.get(whole.members().get(1).leads() ? 2 : 1);
    heading("5. Kill " + victim.name() + ", and ask again");
    victim.kill();
    List<DemoServer> rest = all.stream().filter(peer -> !peer.equals(victim)).toList();
    Snapshot degraded = probeUntil(all, rest, Demo::votes);
    show(degraded);
    judge(degraded, Set.of(victim.name()));
  }

  private void judge(Snapshot snapshot, Set<String> unready) {
    MembershipPolicy membership =
        new MembershipPolicy(MembershipPolicy.Growth.CATCHES_UP_FIRST, true);
    EnsembleStatus status =
        new EnsembleStatus(
            "", zooKeeper, snapshot, membership, unready, Set.of(), Set.of(), Duration.ZERO);
    Plan restart =
        Plan.of("restart", Plan.Kind.ROUTINE)
            .stopping(all.stream().map(DemoServer::name).toList(), 1);
    say(
        Safety.judge(status, restart)
            .denial()
            .map(denial -> "refused: " + denial.finding() + ". " + denial.advice() + ".")
            .orElse(
                "allowed; further failures that the ensemble bears: "
                    + status.failuresTolerated().orElseThrow()));
  }

  private static boolean votes(MemberStatus member) {
    return member.serves() && member.vote() == MemberStatus.Vote.VOTER;
  }

  /** Probes some servers until the ensemble commits, and each of {@code running} passes a test. */
  private Snapshot probeUntil(
      List<DemoServer> asked, List<DemoServer> running, Predicate<MemberStatus> test)
      throws IOException, InterruptedException {
    Instant limit = Instant.now().plus(TIMEOUT);
    while (true) {
      Snapshot snapshot =
          zooKeeper.probe(
              ProbeRequest.of(asked.stream().map(DemoServer::endpoint).toList(), PROBE_TIME));
      List<DemoServer> lacking =
          running.stream()
              .filter(peer -> !test.test(snapshot.members().get(asked.indexOf(peer))))
              .toList();
      if (lacking.isEmpty() && snapshot.isLed()) {
        return snapshot;
      }
      for (DemoServer peer : running) {
        if (!peer.isRunning()) {
          throw failure(peer, "has stopped");
        }
      }
      if (Instant.now().isAfter(limit)) {
        throw failure((lacking.isEmpty() ? running : lacking).get(0), "did not come to serve");
      }
      Thread.sleep(300);
    }
  }

  private static int exitOf(Process process) throws IOException, InterruptedException {
    if (!process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
      throw new IOException("a process of the demo did not end in time");
    }
    return process.exitValue();
  }

  private void send(DemoServer server, AdminRequest request)
      throws IOException, InterruptedException {
    String address = DemoServer.LOOPBACK + ":" + server.endpoint().port();
    ZooKeeperAdmin session = new ZooKeeperAdmin(address, (int) TIMEOUT.toMillis(), event -> {});
    try {
      request.send(session);
    } catch (KeeperException e) {
      throw new IOException("ZooKeeper refused the demo's request: " + e.getMessage(), e);
    } finally {
      session.close();
    }
  }

  private static IOException failure(DemoServer peer, String what) throws IOException {
    List<String> lines = peer.log().lines().filter(line -> !line.startsWith("\t")).toList();
    return new IOException(
        "%s %s. Its last words: %s"
            .formatted(
                peer.name(),
                what,
                String.join(" | ", lines.subList(Math.max(0, lines.size() - 3), lines.size()))));
  }

  /** All are held open together, so that no two are the same. */
  private static List<Integer> freePorts(int count) throws IOException {
    List<ServerSocket> sockets = new ArrayList<>();
    try {
      while (sockets.size() < count) {
        sockets.add(new ServerSocket(0, 1, InetAddress.getAllByName(DemoServer.LOOPBACK)[0]));
      }
      return sockets.stream().map(ServerSocket::getLocalPort).toList();
    } finally {
      for (ServerSocket socket : sockets) {
        socket.close();
      }
    }
  }

  private void show(Snapshot snapshot) {
    for (MemberStatus member : snapshot.members()) {
      String state = member.serves() ? member.role() : word(member.state());
      String line =
          "%-5s %-9s %-9s %s".formatted(member.name(), state, word(member.vote()), member.detail());
      say("  " + line.strip());
    }
  }

  private static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private void heading(String text) {
    out.println((text.startsWith("1.") ? "" : "\n") + text);
    out.flush();
  }

  private void say(String text) {
    out.println("   " + text);
    out.flush();
  }
}
