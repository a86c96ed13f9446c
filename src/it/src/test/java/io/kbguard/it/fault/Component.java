package io.kbguard.it.fault;

import io.kbguard.ensemble.join.JoiningPod;
import io.kbguard.it.harness.Program;
import io.kbguard.it.harness.Scratch;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The pods of one cluster, with their names, addresses and volumes. */
final class Component {
  static final int MOST_PODS = 5;

  private static final AtomicInteger SUBNETS = new AtomicInteger();

  private final Driver driver;
  private final HostsFile hosts;
  private final String domain;
  private final Consumer<String> journal;
  private final Path folder = Scratch.folder("component");
  private final Map<Integer, String> addresses = new HashMap<>();
  private final Map<Integer, PodProcess> pods = new ConcurrentHashMap<>();
  private int replicas;

  Component(Driver driver, HostsFile hosts, String domain, Consumer<String> journal) {
    this.driver = driver;
    this.hosts = hosts;
    this.domain = domain;
    this.journal = journal;
    int subnet = SUBNETS.getAndIncrement();
    for (int pod = 0; pod < MOST_PODS; pod++) {
      addresses.put(pod, "127.%d.%d.%d".formatted(1 + subnet / 256, subnet % 256, pod + 1));
      resolve(pod, addresses.get(pod));
    }
  }

  List<Integer> ordinals() {
    return IntStream.range(0, replicas).boxed().toList();
  }

  void setReplicas(int replicas) {
    this.replicas = replicas;
  }

  String host(int pod) {
    return "db-" + pod + "." + domain;
  }

  Member member(int pod) {
    return member(pod, ordinals());
  }

  private Member member(int pod, List<Integer> peers) {
    return new Member(
        pod,
        host(pod),
        addresses.get(pod),
        peers.stream().map(this::host).toList(),
        folder.resolve("db-" + pod));
  }

  Optional<PodProcess> pod(int pod) {
    return Optional.ofNullable(pods.get(pod));
  }

  /** Creates the pod, unless it exists. */
  void start(int pod) {
    pods.computeIfAbsent(pod, absent -> create(member(pod)));
  }

  /** Creates pods that know only each other, and have a permit. */
  void found(List<Integer> founders) {
    String names =
        founders.stream().map(pod -> member(pod).name()).collect(Collectors.joining(","));
    for (int pod : founders) {
      Scratch.write(member(pod).permit(), names);
      pods.put(pod, create(member(pod, founders)));
    }
  }

  void endPermit(int pod) {
    Scratch.write(member(pod).permit(), "");
  }

  private PodProcess create(Member member) {
    driver.volumes().forEach(volume -> member.folder().resolve(volume).toFile().mkdirs());
    resolve(member.ordinal(), member.address());
    return new PodProcess(driver, member, journal);
  }

  void kill(List<Integer> ordinals) throws InterruptedException {
    for (int pod : ordinals) {
      PodProcess process = pods.remove(pod);
      if (process != null) {
        process.kill();
      }
    }
  }

  void killAll() throws InterruptedException {
    kill(List.copyOf(pods.keySet()));
  }

  /** Gives every pod's step a person's word that one pod has the real data. */
  void choose(int chosen) {
    for (int pod : ordinals()) {
      Scratch.write(member(pod).permit(), JoiningPod.CHOSEN + member(chosen).name());
    }
  }

  /** Makes a pod's name lead to an address, until the pod is next created. */
  void resolve(int pod, String address) {
    hosts.resolve(host(pod), address);
  }

  void swapAddresses(int one, int other) {
    addresses.put(one, addresses.put(other, addresses.get(one)));
  }

  /** Copies the volumes as they are at one instant. */
  void backUp(int pod) {
    pod(pod).ifPresent(PodProcess::freeze);
    driver.volumes().forEach(volume -> copy(pod, volume, volume + ".copy"));
    pod(pod).ifPresent(PodProcess::thaw);
  }

  void rollBack(int pod, String volume) {
    copy(pod, volume + ".copy", volume);
  }

  void wipe(int pod, String volume) {
    Program.of("rm", "-rf", member(pod).folder().resolve(volume)).run().orFail();
  }

  private void copy(int pod, String from, String to) {
    wipe(pod, to);
    Program.of("cp", "-a", "--sparse=always", from, to).in(member(pod).folder()).run().orFail();
  }

  /** Returns the last lines of each server's output. */
  String logs() {
    return Program.of("sh", "-c", "tail -n 25 */server.log").in(folder).run().out();
  }

  void delete() {
    Program.of("rm", "-rf", folder).run().orFail();
  }
}
