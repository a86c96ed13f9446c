package io.kbguard.it.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** One pod of {@link EtcdPods}: a volume, the real {@code kbguard join}, and a real etcd. */
final class EtcdPod {
  /** Does what the addon's script does, with a Service for each pod. */
  private static final String START =
      """
      state=$(sed -n "s/^initial-cluster-state: '\\(.*\\)'/\\1/p" etcd.conf)
      for each in ${PEER_ENDPOINT//,/ }; do list+=,${each%:*}=http://${each#*:}:$PEER_PORT; done
      self=(--name "$NAME" --data-dir data --initial-cluster "${list#,}"
            --initial-advertise-peer-urls "http://$ADDRESS:$PEER_PORT")
      if [ -d backup ] && [ ! -e data ]; then "$ETCDCTL" snapshot restore backup/* "${self[@]}"; rm -r backup; fi
      exec "$@" "${self[@]}" --initial-cluster-state "${state:-new}"
      """;

  final String name;
  final String address;
  private final EtcdPods component;
  private final Path volume = Scratch.folder("volume");
  private Daemon server;
  private Daemon step;

  EtcdPod(EtcdPods component, String name, String address) {
    this.component = component;
    this.name = name;
    this.address = address;
  }

  Path file(String path) {
    return volume.resolve(path);
  }

  /** Runs a shell command in the volume. */
  String shell(String command) {
    return Program.of("sh", "-ec", command).in(volume).run().orFail().out();
  }

  Program step() {
    return component
        .environment(Program.of(Tools.KBGUARD, "join", "--engine=etcd", "--peers-var=PEERS"))
        .with("--pod", name, "--home", file("kbguard"), "--config-file", file("etcd.conf"))
        .with("--data-dir", file("data"), "--staged-backup", file("backup"))
        .with("--client-port", component.clientPort, "--peer-port", component.peerPort)
        .with("--permit", file("permit"), "--termination-log", file("termination-log"));
  }

  /** Starts a new pod's step, and does not wait. */
  EtcdPod beginStep() {
    stop();
    step = step().start(Scratch.folder("step").resolve("log"));
    return this;
  }

  /** Returns the step's output once it waits or has ended. */
  String verdict() {
    await().atMost(Duration.ofMinutes(3)).until(() -> step.log().contains("kbguard join: "));
    return step.log();
  }

  /** Waits for the step's end, starts etcd, and returns the step's output. */
  String finishStep() {
    await().atMost(Duration.ofMinutes(3)).until(() -> ProcessHandle.of(step.pid()).isEmpty());
    assertThat(step.log()).contains("etcd member " + name);
    start();
    return step.log();
  }

  String replace() {
    return beginStep().finishStep();
  }

  void start() {
    server =
        component
            .environment(Program.of("bash", "-c", START, "start", Tools.find("etcd")))
            .with("--listen-peer-urls", "http://" + address + ":" + component.peerPort)
            .with("--listen-client-urls", clientUrl(), "--advertise-client-urls", clientUrl())
            .with("--strict-reconfig-check=false", "--snapshot-count=15")
            .env("BASH_ENV", file("kbguard/peers.env"))
            .env("ETCDCTL", Tools.find("etcdctl"))
            .env("PEER_PORT", component.peerPort)
            .env("NAME", name)
            .env("ADDRESS", address)
            .in(volume)
            .start(Scratch.folder("etcd").resolve("log"));
  }

  /** Empties the volume, and starts a cluster of one that has a key of its own. */
  void stray() {
    wipe();
    Scratch.write(file("kbguard/peers.env"), "PEER_ENDPOINT=" + name + ":" + address);
    start();
    server.awaitUntil(() -> ctl("put", "foreign", "1").succeeded());
  }

  void wipe() {
    stop();
    shell("rm -rf data kbguard etcd.conf");
  }

  void stop() {
    for (Daemon each : Arrays.asList(step, server)) {
      if (each != null) {
        each.kill();
      }
    }
  }

  /** Returns the keys, once this member serves. If its etcd exits first, the test fails. */
  List<String> keys() {
    Result[] last = new Result[1];
    server.awaitUntil(() -> (last[0] = ctl("get", "", "--prefix", "--keys-only")).succeeded());
    return last[0].out().lines().filter(line -> !line.isEmpty()).toList();
  }

  /** Repeats a command until it succeeds. */
  void insist(Object... arguments) {
    server.awaitUntil(() -> ctl(arguments).succeeded());
  }

  Result ctl(Object... arguments) {
    return Program.of(Tools.find("etcdctl"), "--endpoints", clientUrl()).with(arguments).run();
  }

  List<String> setAside() {
    return Arrays.stream(volume.toFile().list()).filter(each -> each.contains(".aside-")).toList();
  }

  private String clientUrl() {
    return "http://" + address + ":" + component.clientPort;
  }
}
