package io.kbguard.it.fault;

import io.kbguard.engines.zookeeper.inject.ZooKeeperPatch;
import io.kbguard.engines.zookeeper.join.ZooKeeperJoin;
import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.ensemble.join.JoiningPod;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.io.File;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** ZooKeeper in the layout of KubeBlocks' addon, with snapshots and logs on a volume each. */
public class ZooKeeperDriver implements Driver {
  private static final String MAIN = "org.apache.zookeeper.server.quorum.QuorumPeerMain";
  private static final String SAMPLE = "127.0.2.181";
  private static final String CLASS_PATH =
      Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
          .filter(
              jar ->
                  jar.matches(
                      ".*/(zookeeper|slf4j-api|metrics-core|snappy-java|commons-io|netty|logback)-[^/]*"))
          .collect(Collectors.joining(File.pathSeparator));
  private static final URL LOGGING =
      ZooKeeperDriver.class.getResource("/io/kbguard/it/pods/zookeeper/logback.xml");

  private static final Path CLASS_ARCHIVE = Scratch.folder("classes").resolve("zookeeper.jsa");

  /** The file in which the servers look up names. */
  final Path hosts;

  public ZooKeeperDriver() {
    this(Path.of("/etc/hosts"));
  }

  ZooKeeperDriver(Path hosts) {
    this.hosts = hosts;
    archiveClasses();
  }

  /** Archives the classes that a server loads, which more than halves the cost of each start. */
  private static synchronized void archiveClasses() {
    if (Files.exists(CLASS_ARCHIVE)) {
      return;
    }
    Path folder = Scratch.folder("sample");
    Member sample = new Member(0, SAMPLE, SAMPLE, List.of(SAMPLE), folder);
    Scratch.write(folder.resolve("data/myid"), "0");
    try (var server =
        java(Program.of(), "-XX:ArchiveClassesAtExit=" + CLASS_ARCHIVE)
            .with(render(sample))
            .start(folder.resolve("server.log"))) {
      server.awaitUntil(() -> ZooKeeperClient.takesWrite(sample));
    }
  }

  @Override
  public List<String> volumes() {
    return List.of("data", "log");
  }

  @Override
  public boolean allowsOrderedStart() {
    return true;
  }

  @Override
  public String join(Member member, JoinProgress progress) throws Exception {
    return new ZooKeeperJoin(member.pod(), render(member), home(member), progress).run();
  }

  @Override
  public Program server(Member member) {
    return server(wrapper(ZooKeeperPatch.START_SCRIPT, member), home(member).resolve("zoo.cfg"));
  }

  static Program wrapper(String script, Member member) {
    return Program.of("/bin/sh", "-c", script, "start", source(member))
        .env(ZooKeeperPatch.HOME_VARIABLE, home(member));
  }

  Program server(Program before, Path config) {
    return java(before, "-XX:SharedArchiveFile=" + CLASS_ARCHIVE, "-Djdk.net.hosts.file=" + hosts)
        .with(config);
  }

  @Override
  public boolean wantsAnotherLook(String line) {
    return line.contains("may be from before a scale-out");
  }

  @Override
  public void memberJoin(Member joiner, Member through) throws Exception {
    // As in the addon, the action waits for the new pod's server.
    connect(joiner).close();
    try (ZooKeeperClient client = new ZooKeeperClient(through)) {
      client.reconfigure(entry(joiner.host()) + ";" + joiner.host() + ":2181", null);
    }
  }

  @Override
  public void memberLeave(Member leaver, Member through) throws Exception {
    try (ZooKeeperClient client = new ZooKeeperClient(through)) {
      client.reconfigure(null, String.valueOf(leaver.ordinal()));
    }
  }

  @Override
  public Client connect(Member member) throws Exception {
    return new ZooKeeperClient(member);
  }

  private static Program java(Program before, Object... options) {
    return before
        .with(Tools.ofJdk("java"))
        .with(options)
        .with("-Xmx64m", "-XX:TieredStopAtLevel=1")
        .with("-XX:+UseSerialGC", "-XX:-UsePerfData", "-Dsun.net.inetaddr.ttl=0")
        .with("-XX:CompileThresholdScaling=20", "-XX:+UnlockDiagnosticVMOptions")
        .with("-XX:-BytecodeVerificationRemote")
        .with("-Dzookeeper.jmx.log4j.disable=true", "-cp", CLASS_PATH)
        .with("-Dlogback.configurationFile=" + LOGGING, MAIN);
  }

  static Path home(Member member) {
    return member.folder().resolve("data/kbguard");
  }

  static Path source(Member member) {
    return member.folder().resolve("conf/zoo.cfg");
  }

  private static String entry(String host) {
    return "server.%d=%s:2888:3888:participant"
        .formatted(JoiningPod.ordinalIn(host).orElse(0), host);
  }

  /** Writes the addon's files, and returns its zoo.cfg. */
  static Path render(Member member) {
    Path list =
        Scratch.write(
            member.folder().resolve("conf/servers"),
            member.peers().stream().map(ZooKeeperDriver::entry).collect(Collectors.joining("\n")));
    return Scratch.write(
        source(member),
        """
        dataDir=%1$s/data
        dataLogDir=%1$s/log
        clientPort=2181
        clientPortAddress=%2$s
        tickTime=500
        initLimit=20
        syncLimit=10
        maxSessionTimeout=20000
        fastleader.maxNotificationInterval=1000
        snapCount=40
        preAllocSize=16
        forceSync=no
        standaloneEnabled=false
        reconfigEnabled=true
        skipACL=yes
        admin.enableServer=false
        4lw.commands.whitelist=srvr,mntr,conf
        dynamicConfigFile=%3$s
        """
            .formatted(member.folder(), member.host(), list));
  }
}
