package io.kbguard.cli.demo;

import static java.util.Objects.requireNonNull;

import io.kbguard.ensemble.probe.Endpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One ZooKeeper server of the demo, with three ports of its own in place of a pod's address. */
final class DemoServer {
  static final String LOOPBACK = "127.0.0.1";

  private static final String SETTINGS =
      """
      tickTime=2000
      initLimit=30
      syncLimit=10
      preAllocSize=64
      standaloneEnabled=false
      reconfigEnabled=true
      skipACL=yes
      admin.enableServer=false
      4lw.commands.whitelist=srvr,conf,mntr
      """;

  private final DemoProcesses processes;
  private final int id;
  private final List<Integer> ports;
  private @Nullable Process process;

  /** The ports are those for clients, for the quorum and for elections. */
  DemoServer(DemoProcesses processes, int id, List<Integer> ports) {
    this.processes = processes;
    this.id = id;
    this.ports = ports;
  }

  static String host(int id) {
    return "zk-" + id + ".demo.test";
  }

  String name() {
    return "zk-" + id;
  }

  Endpoint endpoint() {
    return new Endpoint(name(), LOOPBACK, ports.get(0));
  }

  /** Returns its line in a member list. */
  String entry(String role) {
    return "server.%s=%s:%s:%s:%s;%s:%s"
        .formatted(id, host(id), ports.get(1), ports.get(2), role, LOOPBACK, ports.get(0));
  }

  /** Writes what an addon would mount: a config, and a list of members. */
  void mount(List<DemoServer> members) throws IOException {
    processes.write(name() + "/data/myid", id + "\n");
    Path list =
        processes.write(
            name() + "/addon/members.list",
            members.stream()
                .map(each -> each.entry("participant") + "\n")
                .collect(Collectors.joining()));
    processes.write(
        name() + "/addon/zoo.cfg",
        SETTINGS
            + "dataDir="
            + processes.path(name() + "/data")
            + "\ndynamicConfigFile="
            + list
            + "\n");
  }

  /** Starts it on the addon's config. */
  Process start() throws IOException {
    return start("addon");
  }

  /** Starts it on the config that the join step has written. */
  void startJoined() throws IOException {
    start("joined");
  }

  private Process start(String config) throws IOException {
    process =
        processes.start(
            name() + "/log",
            Map.of(),
            ChildQuorumPeerMain.class.getName(),
            processes.path(name() + "/" + config + "/zoo.cfg").toString());
    return process;
  }

  /**
   * Starts {@code kbguard join}. Pods share one client port, and the step looks for its peers on
   * that, so it is given the port of {@code guide}.
   */
  Process join(DemoServer guide) throws IOException {
    Path config =
        processes.write(
            name() + "/addon/join.cfg",
            processes.read(name() + "/addon/zoo.cfg") + "clientPort=" + guide.ports.get(0) + "\n");
    return processes.start(
        name() + "/log",
        Map.of("PEERS", host(guide.id) + "," + host(id)),
        "io.kbguard.cli.Main",
        "join",
        "--engine=zookeeper",
        "--pod=" + name(),
        "--peers-var=PEERS",
        "--permit=" + processes.path("no-permit"),
        "--termination-log=" + processes.path("no-log"),
        "--config-file=" + config,
        "--home=" + processes.path(name() + "/joined"));
  }

  /** Gives the line that the step wrote for it its own ports, and returns the role in that line. */
  String takeOwnPorts() throws IOException {
    String list = name() + "/joined/members.list";
    Matcher own =
        Pattern.compile("(?m)^server\\." + id + "=.*:([a-z]+)(;.*)?$")
            .matcher(processes.read(list));
    if (!own.find()) {
      throw new IOException("the join step did not list " + name());
    }
    String role = own.group(1);
    processes.write(list, own.replaceFirst(entry(role)));
    String config = name() + "/joined/zoo.cfg";
    processes.write(config, processes.read(config).replaceFirst("(?m)^clientPort=.*\n", ""));
    return role;
  }

  /** Returns what its last process has printed. */
  String log() throws IOException {
    return processes.read(name() + "/log");
  }

  boolean isRunning() {
    return process != null && process.isAlive();
  }

  void kill() throws InterruptedException {
    requireNonNull(process).destroyForcibly().waitFor();
  }
}
