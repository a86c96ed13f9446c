package io.kbguard.it.crash;

import io.kbguard.engines.etcd.client.EtcdClient;
import io.kbguard.engines.etcd.join.EtcdFiles;
import io.kbguard.engines.etcd.join.EtcdJoin;
import io.kbguard.engines.etcd.join.PeerAddresses;
import io.kbguard.ensemble.join.JoinProgress;
import io.kbguard.ensemble.join.JoinStep;
import io.kbguard.ensemble.join.JoiningPod;
import io.kbguard.ensemble.probe.Login;
import io.kbguard.it.harness.Daemon;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Result;
import io.kbguard.it.harness.Scratch;
import io.kbguard.it.harness.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** One real etcd on a loopback address of its own, started the way an addon's script starts it. */
final class EtcdMember implements AutoCloseable {
  private static final int CLIENT_PORT = Scratch.freePort();
  private static final int PEER_PORT = Scratch.freePort();

  final String name;
  final String address;
  private final Path volume = Scratch.folder("etcd");
  private Daemon process;

  EtcdMember(int ordinal) {
    name = "m-" + ordinal;
    address = "127.0.0." + (10 + ordinal);
  }

  Path file(String path) {
    return volume.resolve(path);
  }

  JoinStep step(List<EtcdMember> all, Optional<Login> login, JoinProgress progress) {
    JoiningPod pod =
        new JoiningPod(
            name,
            all.stream().filter(each -> each != this).map(each -> each.address).toList(),
            file("permit"));
    List<String> services = all.stream().map(each -> each.name + ":" + each.address).toList();
    EtcdFiles files =
        new EtcdFiles(
            file("data"),
            file("etcd.conf"),
            Optional.empty(),
            file("kbguard/peers.env"),
            List.of(file("backup")));
    return new EtcdJoin(
        new PeerAddresses(pod, "PEERS", services, "http", PEER_PORT),
        files,
        Optional.of(new EtcdClient(CLIENT_PORT, Optional.empty(), login)),
        progress);
  }

  /** Starts from the two files that the step has left. */
  void start() {
    String list = Scratch.read(file("kbguard/peers.env")).split("'")[1];
    String peerUrl = "http://" + address + ":" + PEER_PORT;
    process =
        Program.of(
                Tools.find("etcd"),
                "--name",
                name,
                "--data-dir",
                file("data"),
                "--strict-reconfig-check=false")
            .with("--listen-peer-urls", peerUrl, "--initial-advertise-peer-urls", peerUrl)
            .with("--listen-client-urls", clientUrl(), "--advertise-client-urls", clientUrl())
            .with("--initial-cluster", list.replaceAll(":([0-9.]+)", "=http://$1:" + PEER_PORT))
            .with("--initial-cluster-state", Scratch.read(file("etcd.conf")).split("'")[1])
            .start(file("log"));
  }

  /** Waits until this member itself has a key, and the cluster knows that it has started. */
  void awaitServing(String key) {
    process.awaitUntil(
        () ->
            ctl("get", "--consistency=s", key).out().contains(key)
                && Scratch.read(file("log")).contains("ready to serve client"));
  }

  void awaitQuorum() {
    process.awaitUntil(() -> ctl("endpoint", "health").succeeded());
  }

  Result ctl(Object... arguments) {
    return Program.of(Tools.find("etcdctl"), "--endpoints", clientUrl()).with(arguments).run();
  }

  /** Returns the lines of the member list that are about another member. */
  List<String> entriesOf(EtcdMember other) {
    return ctl("member", "list")
        .orFail()
        .out()
        .lines()
        .filter(line -> line.contains("//" + other.address + ":"))
        .toList();
  }

  void wipe() {
    close();
    Program.of("rm", "-rf", file("data"), file("etcd.conf"), file("kbguard"), file("log"))
        .run()
        .orFail();
  }

  private String clientUrl() {
    return "http://" + address + ":" + CLIENT_PORT;
  }

  @Override
  public void close() {
    if (process != null) {
      process.close();
    }
  }
}
