package io.kbguard.it.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A Component of up to three etcd pods on loopback addresses. Each has the pods db-0 to db-2. */
final class EtcdPods implements AutoCloseable {
  static final List<String> KEYS = IntStream.range(10, 30).mapToObj(n -> "key" + n).toList();
  private static final int CLIENT_PORT = Scratch.freePort();
  private static final int PEER_PORT = Scratch.freePort();
  private static final AtomicInteger SUBNETS = new AtomicInteger();

  final int clientPort;
  final int peerPort;
  private final Path hosts = Scratch.folder("dns").resolve("hosts");
  private final Map<String, String> names = new HashMap<>();
  private final List<EtcdPod> pods;
  private int replicas = 3;

  EtcdPods() {
    this("127.12." + SUBNETS.incrementAndGet() + ".", CLIENT_PORT, PEER_PORT);
  }

  EtcdPods(String subnet, int clientPort, int peerPort) {
    this.clientPort = clientPort;
    this.peerPort = peerPort;
    pods =
        IntStream.range(0, 3)
            .mapToObj(n -> new EtcdPod(this, "db-" + n, subnet + (n + 1)))
            .toList();
    pods.forEach(pod -> resolve(pod, pod.address));
  }

  EtcdPod pod(int ordinal) {
    return pods.get(ordinal);
  }

  List<EtcdPod> all() {
    return pods.subList(0, replicas);
  }

  void setReplicas(int replicas) {
    this.replicas = replicas;
  }

  /** Makes a pod's name lead to an address, or to none if that is empty. */
  void resolve(EtcdPod pod, String address) {
    names.put(pod.name, address.isEmpty() ? "" : address + " " + pod.name + ".db.test\n");
    Scratch.write(hosts, String.join("", names.values()));
  }

  /** The same, for an address whose reverse record names a pod of another namespace. */
  void resolveToOtherNamespace(EtcdPod pod, String address) {
    resolve(pod, address + " " + pod.name + ".db.other.svc.test");
  }

  Program environment(Program program) {
    return program
        .env(
            "PEERS",
            all().stream().map(pod -> pod.name + ".db.test").collect(Collectors.joining(",")))
        .env(
            "PEER_ENDPOINT",
            all().stream()
                .map(pod -> pod.name + ":" + pod.address)
                .collect(Collectors.joining(",")))
        .env("KBGUARD_JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts);
  }

  /** Starts a cluster, and waits until each member serves. */
  void found(int founders) {
    replicas = founders;
    all().forEach(EtcdPod::start);
    all().forEach(EtcdPod::keys);
  }

  void writeKeys() {
    KEYS.forEach(key -> pod(0).insist("put", key, "1"));
  }

  /** Adds the next pod through its step, and promotes it as memberJoin would. */
  void grow() {
    EtcdPod added = pod(replicas++);
    added.replace();
    promote(added);
  }

  void promote(EtcdPod pod) {
    pod(0).insist("member", "promote", idOf(pod));
    pod.keys();
  }

  String idOf(EtcdPod pod) {
    return members().stream()
        .filter(line -> line.contains("//" + pod.address + ":"))
        .findFirst()
        .orElseThrow()
        .split(",")[0]
        .strip();
  }

  List<String> members() {
    pod(0).keys();
    return pod(0).ctl("member", "list").orFail().out().lines().toList();
  }

  /** Requires that each pod is a voter, and serves exactly the keys that were written. */
  void assertWhole() {
    all().forEach(pod -> assertThat(pod.keys()).as(pod.name).isEqualTo(KEYS));
    assertThat(members()).hasSize(replicas).allMatch(line -> line.endsWith(", false"));
  }

  @Override
  public void close() {
    pods.forEach(EtcdPod::stop);
  }
}
